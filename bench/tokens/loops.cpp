// This file has -ffast-math, and so glibc's vector `exp`.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "tokens/loops.hpp"

namespace bench::loops {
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
    if (each.value < least) continue;
    rest -= each.value;
    if (rest < 0) return each.token;
  }
  return candidates.back().token;
}

/// The least weight of the fewest largest that reach `mass`. It sorts ever more of them.
float least_of_nucleus(std::vector<Candidate> candidates, double mass) {
  auto next = candidates.begin();
  for (std::ptrdiff_t count = 64;; count *= 4) {
    const auto sorted = next + std::min(count, candidates.end() - next);
    std::partial_sort(next, sorted, candidates.end(), by_value);
    for (; next != sorted; ++next) {
      mass -= next->value;
      if (mass <= 0 || next + 1 == candidates.end()) return next->value;
    }
  }
}

}  // namespace

// The temperature changes no order, so only the `k` largest are divided by it.
int token_by_top_k_and_p(std::span<const float> z, float temperature, int k, float p,
                         double uniform) {
  thread_local std::vector<Candidate> all;
  all.resize(z.size());
  Candidate* const first = all.data();
  for (std::size_t i = 0; i != z.size(); ++i) first[i] = {z[i], static_cast<int>(i)};
  std::partial_sort(first, first + k, first + z.size(), by_value);
  const std::span top(first, first + k);
  const float largest = top[0].value;
  double rest = 0;
  for (Candidate& each : top) rest += each.value = std::exp((each.value - largest) / temperature);
  rest *= p;
  const float least =
      std::ranges::find_if(top, [&](Candidate x) { return (rest -= x.value) <= 0; })->value;
  std::ranges::sort(top, {}, &Candidate::token);
  return draw(top, least, uniform);
}

// Weights that could not together make up the share `1 - p` are never sorted.
int token_by_top_p(std::span<const float> z, float temperature, float p, double uniform) {
  thread_local std::vector<float> buffer;
  buffer.resize(z.size());
  float* const weights = buffer.data();
  float largest = z[0];
  for (const float x : z) largest = std::max(largest, x);
  float total = 0;
  for (std::size_t i = 0; i != z.size(); ++i)
    total += weights[i] = std::exp((z[i] - largest) / temperature);
  std::vector<Candidate> candidates;
  const float bound = total * (1 - p) / static_cast<float>(z.size());
  for (std::size_t i = 0; i != z.size(); ++i) {
    if (weights[i] >= bound) candidates.push_back({weights[i], static_cast<int>(i)});
  }
  return draw(candidates, least_of_nucleus(candidates, double{total} * p), uniform);
}

}  // namespace bench::loops
