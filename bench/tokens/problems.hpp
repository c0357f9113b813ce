// A language model's sampler as it is used: a temperature, perhaps top-k, and top-p.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/problem.hpp"

namespace bench {

/// The last `rows` rows of the file that `WEFT_BENCH_LOGITS` names; without one, normal values.
void fill_logits(float* z, index_t rows, index_t vocabulary);

/// What weft draws for each of `rows` rows from the seed.
std::vector<double> uniforms_of(std::uint64_t seed, index_t rows);

/// One token from each row. Every call starts from the same seed. With `K` of 0 there is no top-k.
template <index_t Rows, index_t K>
struct Tokens : Problem {
  static constexpr auto name = K != 0 ? (Rows == 1 ? "tokens/top_k_p_one" : "tokens/top_k_p")
                                      : (Rows == 1 ? "tokens/top_p_one" : "tokens/top_p");
  static constexpr index_t vocabulary = 50'257;
  static constexpr std::uint64_t seed = 42;
  static constexpr float temperature = 0.8F;
  static constexpr float p = 0.9F;
  using Problem::Problem;
  const float* z = logits();
  std::vector<double> uniforms = uniforms_of(seed, Rows);
  index_t* out = output<index_t>(
      Rows, [this](index_t row) { return static_cast<double>(token(row)); }, {0, 0});

  [[nodiscard]] Shapes shapes() const override { return {{Rows, vocabulary}, {Rows}}; }
  [[nodiscard]] index_t draws() const override { return Rows; }

  [[nodiscard]] std::string implausibility() const override {
    for (index_t row = 0; row != Rows; ++row) {
      if (out[row] < 0 || out[row] >= vocabulary || at(row, out[row]) < least_kept(row))
        return "row " + std::to_string(row) + " has a token that is not kept";
    }
    return "";
  }

 private:
  const float* logits() {
    float* const values = input(Rows * vocabulary, [](float x) { return 3 * x; });
    fill_logits(values, Rows, vocabulary);
    return values;
  }

  [[nodiscard]] double at(index_t row, index_t i) const {
    return z[row * vocabulary + i] / temperature;
  }

  [[nodiscard]] double least_kept(index_t row) const {
    std::vector<double> sorted;
    for (index_t i = 0; i != vocabulary; ++i) sorted.push_back(at(row, i));
    std::ranges::sort(sorted, std::greater{});
    if (K != 0) sorted.resize(K);
    double rest = 0;
    for (const double x : sorted) rest += p * std::exp(x);
    return *std::ranges::find_if(sorted, [&](double x) { return (rest -= std::exp(x)) <= 0; });
  }

  [[nodiscard]] index_t token(index_t row) const {
    const double least = least_kept(row);
    const auto weight = [&](index_t i) { return at(row, i) < least ? 0 : std::exp(at(row, i)); };
    double rest = 0;
    for (index_t i = 0; i != vocabulary; ++i) rest += weight(i);
    rest *= uniforms[static_cast<std::size_t>(row)];
    index_t found = 0;
    while (found + 1 != vocabulary && (rest -= weight(found)) >= 0) ++found;
    return found;
  }
};

}  // namespace bench
