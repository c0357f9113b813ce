// Token sampling by `std::partial_sort` and loops, tuned by hand. This file has -ffast-math, and so
// glibc's vector `exp`. Threads share the rows.
#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "harness/entry.hpp"
#include "harness/parallel.hpp"
#include "tokens/problems.hpp"

namespace bench {
namespace {

struct Candidate {
  float value;
  int token;
};

constexpr auto by_value = [](Candidate a, Candidate b) { return a.value > b.value; };

/// Draws from weighted candidates in the order of their tokens, as weft does, for the same result.
int draw(std::span<const Candidate> candidates, float least, double uniform) {
  double rest = 0;
  for (const Candidate each : candidates) rest += each.value < least ? 0 : each.value;
  rest *= uniform;
  for (const Candidate each : candidates) {
    if (each.value >= least && (rest -= each.value) < 0) return each.token;
  }
  return candidates.back().token;
}

/// The least weight of the fewest largest that reach `mass`. It sorts ever more of them.
float least_of_nucleus(std::vector<Candidate> candidates, double mass) {
  auto next = candidates.begin();
  for (index_t count = 64;; count *= 4) {
    const auto sorted = next + std::min(count, candidates.end() - next);
    std::partial_sort(next, sorted, candidates.end(), by_value);
    for (; next != sorted; ++next) {
      if ((mass -= next->value) <= 0 || next + 1 == candidates.end()) return next->value;
    }
  }
}

/// The temperature changes no order, so only the `K` largest are divided by it.
template <class P, index_t K>
int by_top_k(const float* z, double uniform) {
  thread_local std::vector<Candidate> all(P::vocabulary);
  Candidate* const first = all.data();
  for (int i = 0; i != P::vocabulary; ++i) first[i] = {z[i], i};
  std::partial_sort(first, first + K, first + P::vocabulary, by_value);
  const std::span top(first, K);
  const float largest = top[0].value;
  double rest = 0;
  for (Candidate& each : top) rest += each.value = std::exp((each.value - largest) / P::temperature);
  rest *= P::p;
  const float least =
      std::ranges::find_if(top, [&](Candidate x) { return (rest -= x.value) <= 0; })->value;
  std::ranges::sort(top, {}, &Candidate::token);
  return draw(top, least, uniform);
}

/// Weights that could not together make up the share `1 - p` are never sorted.
template <class P>
int by_top_p(const float* z, double uniform) {
  thread_local std::vector<float> buffer(P::vocabulary);
  float* const weights = buffer.data();
  float largest = z[0];
  for (int i = 0; i != P::vocabulary; ++i) largest = std::max(largest, z[i]);
  float total = 0;
  for (int i = 0; i != P::vocabulary; ++i)
    total += weights[i] = std::exp((z[i] - largest) / P::temperature);
  std::vector<Candidate> candidates;
  const float bound = total * (1 - P::p) / P::vocabulary;
  for (int i = 0; i != P::vocabulary; ++i) {
    if (weights[i] >= bound) candidates.push_back({weights[i], i});
  }
  return draw(candidates, least_of_nucleus(candidates, double{total} * P::p), uniform);
}

template <index_t Rows, index_t K>
auto tokens(const Tokens<Rows, K>& problem) {
  using P = Tokens<Rows, K>;
  const auto one_row = [&problem](index_t row) {
    const float* const z = problem.z + row * P::vocabulary;
    const double uniform = problem.uniforms[static_cast<std::size_t>(row)];
    problem.out[row] = K == 0 ? by_top_p<P>(z, uniform) : by_top_k<P, K>(z, uniform);
  };
  return [one_row] { Rows == 1 ? one_row(0) : for_each_row(Rows, one_row); };
}

const Entries entries(Contestant::loop, tokens<1, 50>, tokens<64, 50>, tokens<1, 0>, tokens<64, 0>);

}  // namespace
}  // namespace bench
