#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <weft/engine/schedule.hpp>
#include <weft/engine/storage.hpp>
#include <weft/kernels/cpu/sweep.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

/// Memory for one call: from the stack while that lasts, and then from the heap.
class Arena {
 public:
  std::byte* take(index_t bytes) {
    if (bytes > index_t{stack_bytes} - used_) return heap_.emplace_back(allocate(bytes)).data;
    return stack_.data() + std::exchange(used_, used_ + round_up(bytes, cache_line));
  }

 private:
  static constexpr std::size_t stack_bytes = 8192;
  alignas(cache_line) std::array<std::byte, stack_bytes> stack_;
  index_t used_ = 0;
  List<Buffer, 4> heap_;
};

/// Where part `part` of `parts` nearly equal parts of `total` begins.
index_t share_start(index_t total, int parts, int part) {
  return total / parts * part + std::min<index_t>(total % parts, part);
}

}  // namespace

ScheduledPass::ScheduledPass(Pass&& pass, int most_threads)
    : role(pass.role),
      threads(threads_for(pass.loop.work(), most_threads)),
      tiling(std::move(pass.loop), threads) {
  threads = static_cast<int>(std::min<index_t>(threads, tiling.tiles));
}

Schedule::Schedule(std::span<const Assignment> assignments, const Cpu& executor) {
  check_thread_count(executor.threads);
  Program program = plan_program(assignments);
  passes.reserve(program.passes.size());
  for (Pass& pass : program.passes) passes.emplace_back(std::move(pass), executor.threads);
  scratch = std::move(program.scratch);
}

void Schedule::run() const {
  Arena arena;
  List<std::byte*, 4> buffers;
  for (const index_t bytes : scratch) buffers.push_back(arena.take(bytes));
  index_t workspace_bytes = 0;
  for (const ScheduledPass& pass : passes) {
    workspace_bytes = std::max(workspace_bytes, pass.threads * Sweep::workspace_bytes(pass.tiling));
  }
  std::byte* const workspace = arena.take(workspace_bytes);

  for (const ScheduledPass& pass : passes) {
    const Tiling& tiling = pass.tiling;
    parallel_for(pass.threads, [&](int thread) {
      Sweep sweep(tiling, {buffers.data(), buffers.size()},
                  workspace + thread * Sweep::workspace_bytes(tiling));
      sweep.run(share_start(tiling.tiles, pass.threads, thread),
                share_start(tiling.tiles, pass.threads, thread + 1));
    });
  }
}

void check_thread_count(int threads) {
  if (threads < 0)
    throw ValueError("the number of threads is " + std::to_string(threads) +
                     "; it cannot be negative");
}

}  // namespace weft::detail
