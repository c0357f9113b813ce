// The size of a launch, and its limits.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/kernels/cuda/thread.hpp>

namespace weft::detail::cuda {

/// The shared memory that any kernel may have without asking.
inline constexpr index_t most_shared_bytes = 49152;

/// This many blocks keep any GPU busy, and fewer than `few_blocks` leave a large one idle. They are
/// the same for every device, so that a sum has the same bits on all.
inline constexpr index_t enough_blocks = 1024;
inline constexpr index_t few_blocks = 256;

/// The least power of two that is at least `count`, but no more than `most`.
inline int power_for(index_t count, int most) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min<index_t>(count, most))));
}

inline int log_of(int power) { return std::countr_zero(static_cast<unsigned>(power)); }

/// How many blocks there are, and what each has.
struct Grid {
  index_t blocks = 1;
  int threads = block_size;
  index_t shared_bytes = 0;
};

/// The most blocks in a grid. Each takes several units of work if there are more.
inline constexpr index_t most_blocks = (index_t{1} << 31U) - 1;

}  // namespace weft::detail::cuda
