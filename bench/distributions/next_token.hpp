// The workload of a language model's sampler. Its reference needs weft's uniform values.
#pragma once

#include <cmath>
#include <cstdint>

#include "distributions/problems.hpp"
#include "harness/weft.hpp"

namespace bench {

/// One token from each row of logits, at a temperature. Every call starts from the same seed.
struct NextToken : Problem {
  static constexpr auto name = "distributions/next_token";
  static constexpr std::uint64_t seed = 42;
  static constexpr float temperature = 0.8F;
  using Problem::Problem;
  index_t rows = sized(64, 4);
  index_t k = sized(50'257, 4096);
  const float* z = input(rows * k);
  // Rounding can move a draw to the next token.
  index_t* out = output<index_t>(
      rows, [this](index_t row) { return static_cast<double>(token(row)); }, {1, 0});

 private:
  [[nodiscard]] index_t token(index_t row) const {
    const auto weight = [&](index_t i) { return std::exp(double{z[row * k + i] / temperature}); };
    double total = 0;
    for (index_t i = 0; i != k; ++i) total += weight(i);
    weft::Generator gen(seed);
    double rest = total * weft::uniform<double>(gen, weft::shape(rows))(row).item();
    index_t found = 0;
    while (found + 1 != k && (rest -= weight(found)) >= 0) ++found;
    return found;
  }
};

}  // namespace bench
