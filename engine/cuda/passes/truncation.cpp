#include <algorithm>
#include <concepts>

#include <weft/engine/cuda/passes/truncation.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/parts/account.hpp>

namespace weft::detail::cuda {
namespace {

/// Each thread has some sixteen logits of a row, if a block can have that many threads.
Grid truncation_grid(index_t rows, index_t length) {
  return {std::min(rows, most_blocks),
          std::max(power_for(ceil_div(length, 16), largest_block), warp_size)};
}

index_t block_sums_bytes(index_t rows, index_t length) {
  return rows * ceil_div(length, long_inversion_block) * index_t{sizeof(double)};
}

template <std::floating_point T>
void submit_truncation(const Truncation<T>& work, const void* kernel, const Cuda& executor) {
  Submission submission(stream_of(executor));
  typename TruncationBody<T>::Arguments arguments{work};
  if (work.kept != nullptr) {
    submission.use(work.kept, true);
  } else {
    submission.use(work.drawn, true);
    submission.use(work.uniforms, false);
    arguments.sums =
        reinterpret_cast<double*>(submission.scratch(block_sums_bytes(work.rows, work.length)));
  }
  submission.use(work.logits, false);
  for (const double* array : work.arrays) {
    if (array != nullptr) submission.use(array, false);
  }
  Grid grid = truncation_grid(work.rows, work.length);
  grid.shared_bytes = sizeof(TruncationMemory<T>);
  submission.launch(kernel, grid, &arguments);
  submission.finish();
}

}  // namespace

void queue_truncation(const Truncation<float>& work, const void* kernel, const Cuda& executor) {
  submit_truncation(work, kernel, executor);
}

void queue_truncation(const Truncation<double>& work, const void* kernel, const Cuda& executor) {
  submit_truncation(work, kernel, executor);
}

Plan describe_truncation(const char* name, index_t rows, index_t length, bool draws) {
  const Grid grid = truncation_grid(rows, length);
  return parts::plan_of_pass(
      name, 1, static_cast<int>(std::min<index_t>(grid.blocks * grid.threads, 1 << 30)),
      draws ? block_sums_bytes(rows, length) : 0);
}

}  // namespace weft::detail::cuda
