// The body of the kernel of a scan. Each line is cut into chunks, and a thread takes one in order.
// One launch finds the total of each chunk; those are scanned in turn; and another launch starts
// each chunk from the total of all before it.
#pragma once

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/ops/scans.hpp>

namespace weft::detail::cuda {

struct ScanArguments {
  const void* from = nullptr;
  void* to = nullptr;      ///< Null in the launch that finds the totals.
  void* totals = nullptr;  ///< Laid out as the lines are, with one running value for each chunk.
  index_t length = 0;
  index_t chunk = 0;  ///< The elements in each chunk but the last of a line.
  Divider chunks;     ///< In one line.
  Divider inner;
  index_t tasks = 0;  ///< The chunks of all lines.
};

template <class Combine, element T>
struct ScanBody {
  using Arguments = ScanArguments;
  using Running = running_t<Combine, T>;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const ScanArguments& arguments, const Thread& thread) {
    for (index_t task = thread.block() * thread.threads() + thread.id(); task < arguments.tasks;
         task += thread.blocks() * thread.threads()) {
      scan_chunk(arguments, task);
    }
  }

 private:
  /// The loads that a thread has in flight. It must issue them before any store, since the result
  /// may be the operand.
  static constexpr int batch = 8;

  static WEFT_INLINE void scan_chunk(const ScanArguments& arguments, index_t task) {
    const index_t inner = arguments.inner.divisor();
    const index_t row = arguments.inner.quotient(task);
    const index_t plane = arguments.chunks.quotient(row);
    const index_t start = (row - plane * arguments.chunks.divisor()) * arguments.chunk;
    const index_t first = (plane * arguments.length + start) * inner + (task - row * inner);
    const index_t left = arguments.length - start;
    const index_t count = left < arguments.chunk ? left : arguments.chunk;
    const T* const from = static_cast<const T*>(arguments.from) + first;
    T* const to = arguments.to == nullptr ? nullptr : static_cast<T*>(arguments.to) + first;
    auto* const totals = static_cast<Running*>(arguments.totals);
    const bool is_carried = to != nullptr && start != 0;
    Pack<Running, 1> running(is_carried ? totals[task - inner] : Running{});
    for (index_t done = 0; done < count; done += batch) {
      T values[batch];
      WEFT_UNROLL
      for (int i = 0; i != batch; ++i)
        values[i] = done + i < count ? from[(done + i) * inner] : T{};
      WEFT_UNROLL
      for (int i = 0; i != batch; ++i) {
        if (done + i >= count) break;
        const auto value = convert<Running>(Pack<T, 1>(values[i]));
        running = is_carried || done + i != 0 ? Combine{}(running, value) : value;
        if (to != nullptr) to[(done + i) * inner] = convert<T>(running).part[0];
      }
    }
    if (to == nullptr) totals[task] = running.part[0];
  }
};

}  // namespace weft::detail::cuda
