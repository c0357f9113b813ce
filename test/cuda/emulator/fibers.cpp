#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include <ucontext.h>

#include "fibers.hpp"

namespace weft::test {

using detail::cuda::warp_size;

namespace {

constexpr std::size_t stack_bytes = std::size_t{1} << 17U;

enum class State : std::uint8_t { ready, at_shuffle, at_barrier, done };

struct Fiber {
  Fiber() { getcontext(&context); }

  std::unique_ptr<std::byte[]> stack = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  ucontext_t context{};
  State state = State::ready;
  int barriers = 0;
  std::uint32_t offered = 0;
  std::uint32_t received = 0;
  int bit = 0;
};

Fiber& fiber(int id) {
  static std::vector<Fiber> fibers(detail::cuda::largest_block);
  return fibers.at(static_cast<std::size_t>(id));
}

/// The numbers from `first` up to `last`, in another order each time.
std::vector<index_t> shuffled(index_t first, index_t last) {
  static std::mt19937 engine(1);
  std::vector<index_t> order(static_cast<std::size_t>(last - first));
  std::iota(order.begin(), order.end(), first);
  std::ranges::shuffle(order, engine);
  return order;
}

}  // namespace

class Block {
 public:
  Block(const HostKernel& kernel, const void* arguments, const detail::cuda::Grid& grid,
        index_t number, int removed_barrier)
      : kernel_(kernel),
        arguments_(arguments),
        grid_(grid),
        number_(number),
        removed_barrier_(removed_barrier),
        shared_(static_cast<std::size_t>(grid.shared_bytes), std::byte{0xff}) {}

  bool run() {
    running = this;
    for (int id = 0; id != grid_.threads; ++id) start(id);
    while (true) {
      for (const index_t warp : shuffled(0, detail::ceil_div(grid_.threads, warp_size))) {
        if (!run_warp(static_cast<int>(warp) * warp_size)) return false;
      }
      if (!agree(0, grid_.threads)) return false;
      if (fiber(0).state == State::done) return true;
    }
  }

 private:
  friend FiberThread;

  static void enter(int id) {
    running->kernel_.run(running->arguments_, FiberThread(*running, id));
    fiber(id).state = State::done;
  }

  void start(int id) {
    Fiber& each = fiber(id);
    each.barriers = 0;
    each.context.uc_stack = {each.stack.get(), 0, stack_bytes};
    each.context.uc_link = &scheduler_;
    makecontext(&each.context, reinterpret_cast<void (*)()>(&enter), 1, id);
  }

  static bool agree(int first, int last) {
    for (int id = first; id != last; ++id) {
      if (fiber(id).state != fiber(first).state) return false;
    }
    return true;
  }

  /// Runs the warp that starts at thread `first` up to its next barrier.
  bool run_warp(int first) {
    const int last = std::min(first + warp_size, grid_.threads);
    while (true) {
      for (const index_t id : shuffled(first, last)) {
        swapcontext(&scheduler_, &fiber(static_cast<int>(id)).context);
      }
      if (!agree(first, last)) return false;
      if (fiber(first).state != State::at_shuffle) return true;
      for (int id = first; id != last; ++id) {
        const int other = id ^ fiber(id).bit;
        if (other < first || other >= last) return false;
        fiber(id).received = fiber(other).offered;
      }
    }
  }

  void pause(int id, State state) {
    fiber(id).state = state;
    swapcontext(&fiber(id).context, &scheduler_);
  }

  static inline Block* running = nullptr;

  const HostKernel& kernel_;
  const void* arguments_;
  detail::cuda::Grid grid_;
  index_t number_;
  int removed_barrier_;
  std::vector<std::byte> shared_;
  ucontext_t scheduler_{};
};

int FiberThread::threads() const { return block_->grid_.threads; }
index_t FiberThread::block() const { return block_->number_; }
index_t FiberThread::blocks() const { return block_->grid_.blocks; }
std::byte* FiberThread::shared() const { return block_->shared_.data(); }

void FiberThread::barrier() const {
  if (fiber(id_).barriers++ != block_->removed_barrier_) block_->pause(id_, State::at_barrier);
}

std::uint32_t FiberThread::shuffle(std::uint32_t value, int bit) const {
  fiber(id_).offered = value;
  fiber(id_).bit = bit;
  block_->pause(id_, State::at_shuffle);
  return fiber(id_).received;
}

bool run_grid(const HostKernel& kernel, const void* arguments, const detail::cuda::Grid& grid,
              const RunnerSettings& settings) {
  const index_t front = std::min(settings.blocks_at_each_end, grid.blocks);
  const index_t count = std::min(2 * front, grid.blocks);
  return std::ranges::all_of(shuffled(0, count), [&](index_t i) {
    const index_t number = i < front ? i : grid.blocks - count + i;
    return Block(kernel, arguments, grid, number, settings.removed_barrier).run();
  });
}

}  // namespace weft::test
