// Reductions and scans over threads that work together. CUB's take the number of threads as a
// template argument, where a launch of weft's chooses it, and they do not run on the emulator.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>

#include <weft/kernels/cuda/thread.hpp>

namespace weft::detail::cuda {

/// The shared memory, at its start, through which each thread passes a value to other warps.
inline constexpr int exchange_bytes = 2 * sizeof(Word);

/// The `value` of the thread in the same warp whose id differs in `bit`.
template <std::copyable T, gpu_thread Thread>
WEFT_INLINE T shuffled(const Thread& thread, T value, int bit) {
  std::uint32_t words[(sizeof(T) + 3) / 4]{};
  std::memcpy(words, &value, sizeof value);
  WEFT_UNROLL
  for (std::uint32_t& word : words) word = thread.shuffle(word, bit);
  std::memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// Merges the totals of the lanes whose numbers differ in the bits from `first` up to `end`.
template <std::copyable T, gpu_thread Thread, std::invocable<T, T> Merge>
WEFT_INLINE T combined_in_warp(const Thread& thread, int first, int end, T total,
                               const Merge& merge) {
  WEFT_NO_UNROLL
  for (int bit = first; bit < end; bit *= 2) total = merge(total, shuffled(thread, total, bit));
  return total;
}

/// `combined` for a team of `warps` whole warps.
template <std::copyable T, gpu_thread Thread, std::invocable<T, T> Merge>
WEFT_INLINE T combined_by_warps(const Thread& thread, unsigned warps, T total,
                                [[maybe_unused]] bool is_for_all, const Merge& merge) {
  if constexpr (sizeof(T) <= sizeof(Word)) {
    WEFT_UNROLL
    for (int i = 0; i != 5; ++i) total = merge(total, shuffled(thread, total, 1 << i));
  } else {
    total = combined_in_warp(thread, 1, warp_size, total, merge);
  }
  if (warps == 1) return total;
  // Each lane takes the total of one warp, so that shuffles can merge those too.
  auto* const totals = reinterpret_cast<T*>(thread.shared());
  const auto id = static_cast<unsigned>(pinned(thread.id()));
  const unsigned warp = id / warp_size;
  if (id % warp_size == 0) totals[warp] = total;
  thread.barrier();
  total = totals[warp ^ (id & (warps - 1))];
  thread.barrier();
  if constexpr (sizeof(T) <= sizeof(Word)) {
    WEFT_UNROLL
    for (int i = 0; i != 5; ++i) {
      total = merge(total, shuffled(thread, total, 1 << i));
      if (warps == 2U << i) break;
    }
    return total;
  } else {
    if (!is_for_all && (warp & (warps - 1)) != 0) return total;
    return combined_in_warp(thread, 1, static_cast<int>(warps), total, merge);
  }
}

/// Merges the totals of the threads whose ids differ only in `team`. The first of them gets the
/// result, and the others too if it `is_for_all`. The order follows from `team` alone, and so do
/// the bits of a sum.
template <std::copyable T, gpu_thread Thread, std::invocable<T, T> Merge>
WEFT_INLINE T combined(const Thread& thread, IdField team, T total, bool is_for_all,
                       const Merge& merge) {
  static_assert(sizeof(T) <= exchange_bytes);
  if (team.shift == 0 && team.count >= warp_size) {
    return combined_by_warps(thread, static_cast<unsigned>(team.count) / warp_size, total,
                             is_for_all, merge);
  }
  const int first = 1 << pinned(team.shift);
  const int end = first * team.count;
  total = combined_in_warp(thread, first, least(end, warp_size), total, merge);
  const int step = first < warp_size ? warp_size : first;
  if (end <= step) return total;
  auto* const totals = reinterpret_cast<T*>(thread.shared());
  const int id = pinned(thread.id());
  totals[id] = total;
  thread.barrier();
  const int lowest = id & ~(end - step);
  if (is_for_all || lowest == id) {
    total = totals[lowest];
    WEFT_NO_UNROLL
    for (int other = step; other != end; other += step)
      total = merge(total, totals[lowest + other]);
  }
  thread.barrier();
  return total;
}

/// What a scan over a team's threads gives each of them.
template <std::copyable T>
struct Scanned {
  T before;  ///< Over those with lower ids.
  T total;
};

/// The threads that work on one line: a whole block, or else one thread by itself.
template <gpu_thread Thread>
struct Team {
  const Thread& thread;
  bool is_block;

  [[nodiscard]] WEFT_INLINE int id() const { return is_block ? thread.id() : 0; }
  [[nodiscard]] WEFT_INLINE int size() const { return is_block ? thread.threads() : 1; }

  WEFT_INLINE void barrier() const {
    if (is_block) thread.barrier();
  }

  /// Adds up the threads' values in the order of their ids. `T{}` adds nothing.
  template <std::copyable T>
  [[nodiscard]] WEFT_INLINE Scanned<T> scan(T value) const {
    static_assert(sizeof(T) <= exchange_bytes);
    Scanned<T> in_warp{T{}, value};
    if (!is_block) return in_warp;
    WEFT_NO_UNROLL
    for (int bit = 1; bit != warp_size; bit *= 2) {
      const T other = shuffled(thread, in_warp.total, bit);
      if ((id() & bit) != 0) {
        in_warp = {other + in_warp.before, other + in_warp.total};
      } else {
        in_warp.total = in_warp.total + other;
      }
    }
    auto* totals = reinterpret_cast<T*>(thread.shared());
    if (id() % warp_size == 0) totals[id() / warp_size] = in_warp.total;
    thread.barrier();
    Scanned<T> result{};
    WEFT_NO_UNROLL
    for (int warp = 0; warp != size() / warp_size; ++warp) {
      if (warp == id() / warp_size) result.before = result.total + in_warp.before;
      result.total = result.total + totals[warp];
    }
    thread.barrier();
    return result;
  }
};

}  // namespace weft::detail::cuda
