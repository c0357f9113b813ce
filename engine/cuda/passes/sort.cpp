#include <algorithm>
#include <atomic>
#include <limits>
#include <string>
#include <utility>

#include <weft/engine/cuda/passes/sort.cuh>
#include <weft/engine/cuda/runtime/error.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/parts/account.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail {
namespace cuda {
namespace {

std::atomic<LineSort> chosen_line_sort{nullptr};

/// The other library's sort, if there is one and it suits: it takes several launches for each line.
LineSort line_sort_for(const Ordering& ordering) {
  const bool suits = ordering.lines.length >= 1 << (ordering.line_count() == 1 ? 16 : 20) &&
                     (ordering.is_quantile() || ordering.count > ordering.lines.length / 8);
  return suits ? chosen_line_sort.load() : nullptr;
}

index_t key_bytes_of(const Ordering& ordering) { return ordering.type.bytes == 8 ? 8 : 4; }
index_t pair_bytes_of(const Ordering& ordering) {
  return key_bytes_of(ordering) + index_t{sizeof(LinePosition)};
}

/// One thread for each task. No GPU has the memory for more tasks than a grid has threads.
Grid grid_for_tasks(index_t tasks) { return {ceil_div(tasks, block_size)}; }

class OrderingQueue {
 public:
  OrderingQueue(const Ordering& ordering, const OrderingKernels& kernels, cudaStream_t stream)
      : ordering_(ordering), kernels_(kernels), stream_(stream), submission_(stream) {}

  void run() {
    for (const void* result :
         {ordering_.values, ordering_.quantiles, void_of(ordering_.positions)}) {
      if (result != nullptr) submission_.use(result, true);
    }
    KeyPairs pairs;
    if (ordering_.lines.length != 0) {
      submission_.use(ordering_.from, false);
      pairs = new_pairs();
      launch_on_elements(kernels_.keys, pairs, ordering_.lines.length);
      const LineSort other = line_sort_for(ordering_);
      pairs = other != nullptr ? sorted_by(other, pairs) : sorted(pairs);
      keep_operand();
    }
    launch_on_elements(kernels_.results, pairs, ordering_.count);
    submission_.finish();
  }

 private:
  static void* void_of(index_t* positions) { return positions; }

  KeyPairs new_pairs() {
    const index_t count = ordering_.lines.size();
    const index_t key_bytes = round_up(count * key_bytes_of(ordering_), 256);
    std::byte* const memory =
        submission_.scratch(key_bytes + count * index_t{sizeof(LinePosition)});
    return {memory, reinterpret_cast<LinePosition*>(memory + key_bytes)};
  }

  /// Zeros and NaNs are fetched from the operand, so a sort in place needs a copy.
  void keep_operand() {
    if (ordering_.from != ordering_.values || ordering_.type.kind != ElementType::Kind::floating)
      return;
    const index_t bytes = ordering_.lines.size() * ordering_.type.bytes;
    std::byte* const copy = submission_.scratch(bytes);
    submission_.copy(copy, ordering_.from, bytes);
    ordering_.from = copy;
  }

  void launch_on_elements(const void* kernel, KeyPairs pairs, index_t length) {
    const OrderingArguments arguments{ordering_, pairs, Divider(length),
                                      Divider(ordering_.lines.inner),
                                      ordering_.line_count() * length};
    submission_.launch(kernel, grid_for_tasks(arguments.tasks), &arguments);
  }

  KeyPairs sorted(KeyPairs pairs) {
    const index_t length = ordering_.lines.length;
    const int run = power_for(length, sort_tile);
    const index_t runs = ceil_div(length, run);
    const TileSortArguments arguments{pairs, length, log_of(run), Divider(runs),
                                      runs * ordering_.line_count()};
    const Grid grid{ceil_div(arguments.run_count * run, sort_tile), block_size,
                    sort_tile * pair_bytes_of(ordering_)};
    submission_.launch(kernels_.tiles, grid, &arguments);
    return runs == 1 ? pairs : merged(pairs);
  }

  KeyPairs merged(KeyPairs pairs) {
    const index_t length = ordering_.lines.length;
    const index_t wanted = ordering_.is_quantile() ? length : ordering_.count;
    KeyPairs spare = new_pairs();
    for (index_t run = sort_tile; run < length; run *= 2) {
      const index_t steps = ceil_div(std::min(2 * run, wanted), merge_step);
      const index_t merges = ceil_div(length, 2 * run);
      const MergeArguments arguments{.from = pairs,
                                     .to = spare,
                                     .length = length,
                                     .run = run,
                                     .wanted = wanted,
                                     .steps = Divider(steps),
                                     .merges = Divider(merges),
                                     .tasks = steps * merges * ordering_.line_count()};
      submission_.launch(kernels_.merges, grid_for_tasks(arguments.tasks), &arguments);
      std::swap(pairs, spare);
    }
    return pairs;
  }

  KeyPairs sorted_by(LineSort sort, KeyPairs pairs) {
    const index_t length = ordering_.lines.length;
    const KeyPairs result = new_pairs();
    std::size_t bytes = 0;
    const auto call = [&](void* room, index_t line) {
      const auto part = [&](KeyPairs all) {
        return KeyPairs{static_cast<std::byte*>(all.keys) + line * length * key_bytes_of(ordering_),
                        all.positions + line * length};
      };
      check(sort(room, bytes, part(pairs), part(result), length, 8 * ordering_.type.bytes, stream_),
            "cub::DeviceRadixSort::SortPairs");
    };
    call(nullptr, 0);
    void* const room = submission_.scratch(static_cast<index_t>(bytes));
    for (index_t line = 0; line != ordering_.line_count(); ++line) call(room, line);
    return result;
  }

  Ordering ordering_;
  const OrderingKernels& kernels_;
  cudaStream_t stream_;
  Submission submission_;
};

}  // namespace

LineSort exchange_line_sort(LineSort sort) noexcept { return chosen_line_sort.exchange(sort); }

void order(const Ordering& ordering, const OrderingKernels& kernels, const Cuda& executor) {
  if (ordering.lines.length > std::numeric_limits<LinePosition>::max()) {
    throw ShapeError("the GPU sorts lines of fewer than 2^32 elements, and these have " +
                     std::to_string(ordering.lines.length));
  }
  OrderingQueue(ordering, kernels, stream_of(executor)).run();
}

}  // namespace cuda

Plan describe_ordering(const char* name, const Ordering& ordering, const Cuda& /*executor*/) {
  const bool is_own = cuda::line_sort_for(ordering) == nullptr;
  const index_t size = ordering.lines.size();
  const index_t copies = ordering.lines.length > cuda::sort_tile ? 2 : 1;
  Plan plan = parts::plan_of_pass(std::string(name) + (is_own ? " by merging" : " by CUB"), 1,
                                  static_cast<int>(std::clamp<index_t>(size, 1, 1 << 30)),
                                  copies * size * cuda::pair_bytes_of(ordering));
  plan.kernels += size == 0 ? 0 : 2;
  for (index_t run = cuda::sort_tile; is_own && run < ordering.lines.length; run *= 2)
    ++plan.kernels;
  return plan;
}

}  // namespace weft::detail
