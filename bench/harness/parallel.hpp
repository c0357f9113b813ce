// The hand-written threading that weft's peers are given.
#pragma once

#include <algorithm>
#include <concepts>

#include <omp.h>

#include "harness/problem.hpp"

namespace bench {

/// Flattened, so that no peer loses by an inner function that the compiler left out of line.
template <std::invocable<index_t, index_t> Body>
[[gnu::flatten, gnu::noinline]] void run_share(Body body, index_t first, index_t last) {
  body(first, last - first);
}

/// Calls `body(first, count)` once on each thread, for its share of `total` items. Shares start at
/// multiples of `grain`.
template <std::invocable<index_t, index_t> Body>
void for_each_share(index_t total, index_t grain, const Body& body) {
  const int threads = omp_get_max_threads();
  if (threads == 1) return run_share(body, 0, total);
  const index_t grains = (total + grain - 1) / grain;
  const auto start = [=](int thread) { return std::min(total, grains * thread / threads * grain); };
#pragma omp parallel for schedule(static, 1)
  for (int thread = 0; thread < threads; ++thread) {
    run_share(body, start(thread), start(thread + 1));
  }
}

/// Calls `body(first, count)` for blocks of at most `block` items.
template <std::invocable<index_t, index_t> Body>
void for_each_block(index_t total, index_t block, const Body& body) {
  for_each_share(total, block, [=](index_t first, index_t count) {
    const index_t last = first + count;
    for (index_t i = first; i < last; i += block) body(i, std::min(block, last - i));
  });
}

/// Calls `body(row)` for each row.
template <std::invocable<index_t> Body>
void for_each_row(index_t rows, const Body& body) {
  for_each_share(rows, 1, [=](index_t first, index_t count) {
    for (index_t row = first; row < first + count; ++row) body(row);
  });
}

/// The floats in a cache line: the grain at which threads share no line.
inline constexpr index_t line = 16;

}  // namespace bench
