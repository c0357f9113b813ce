// Runs a kernel's body on the host, with a fiber for each of a block's threads.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/engine/cuda/runtime/grid.hpp>

namespace weft::test {

class Block;

/// What the body is given in place of a GPU's thread.
class FiberThread {
 public:
  FiberThread(Block& block, int id) : block_(&block), id_(id) {}

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] int threads() const;
  [[nodiscard]] index_t block() const;
  [[nodiscard]] index_t blocks() const;
  [[nodiscard]] std::byte* shared() const;
  void barrier() const;
  [[nodiscard]] std::uint32_t shuffle(std::uint32_t value, int bit) const;

 private:
  Block* block_;
  int id_;
};

/// What stands for a `__global__` function.
struct HostKernel {
  void (*run)(const void* arguments, const FiberThread& thread);
  std::size_t argument_bytes;
  int most_threads = detail::cuda::block_size;
};

/// Faults to plant, and ways to keep a huge launch short.
struct RunnerSettings {
  /// The barrier of each block, counted from 0, at which no thread waits; -1 for none.
  int removed_barrier = -1;
  /// Only so many blocks at each end of a grid are run.
  index_t blocks_at_each_end = detail::cuda::most_blocks;
};

/// Runs every block. Blocks, warps and threads take turns in a shuffled order, and each runs as far
/// as it may, so a missing barrier changes the result. Returns false if the threads of a block
/// disagree on a barrier, or those of a warp on a shuffle.
bool run_grid(const HostKernel& kernel, const void* arguments, const detail::cuda::Grid& grid,
              const RunnerSettings& settings);

}  // namespace weft::test
