#include <algorithm>

#include <weft/engine/cuda/passes/scan.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/parts/account.hpp>

namespace weft::detail::cuda {
namespace {

/// The elements that one thread takes. A line is not cut if there are enough lines side by side.
index_t chunk_of(const ScanExtents& extents) {
  constexpr index_t usual = 32;
  const bool are_enough =
      extents.inner >= warp_size && extents.outer * extents.inner >= few_blocks * block_size;
  return are_enough || extents.length <= 2 * usual ? extents.length : usual;
}

/// The totals of the chunks, as lines of their own.
ScanExtents totals_of(const ScanExtents& extents) {
  return {extents.outer, ceil_div(extents.length, chunk_of(extents)), extents.inner};
}

void queue_scan(Submission& submission, const void* from, void* to, const ScanExtents& extents,
                index_t total_bytes, const ScanKernels& kernels) {
  const ScanExtents totals = totals_of(extents);
  ScanArguments arguments{.from = from,
                          .length = extents.length,
                          .chunk = chunk_of(extents),
                          .chunks = Divider(totals.length),
                          .inner = Divider(extents.inner),
                          .tasks = totals.size()};
  const Grid grid{std::min(ceil_div(totals.size(), block_size), most_blocks)};
  if (totals.length != 1) {
    arguments.totals = submission.scratch(totals.size() * total_bytes);
    submission.launch(kernels.for_elements, grid, &arguments);
    queue_scan(submission, arguments.totals, arguments.totals, totals, total_bytes,
               {kernels.for_totals, kernels.for_totals});
  }
  arguments.to = to;
  submission.launch(kernels.for_elements, grid, &arguments);
}

}  // namespace

void scan(const void* from, void* to, const ScanExtents& extents, index_t total_bytes,
          const ScanKernels& kernels, const Cuda& executor) {
  Submission submission(stream_of(executor));
  submission.use(to, true);
  submission.use(from, false);
  queue_scan(submission, from, to, extents, total_bytes, kernels);
  submission.finish();
}

Plan describe_scan(const char* name, ScanExtents extents, index_t total_bytes) {
  const index_t tasks = totals_of(extents).size();
  Plan plan = parts::plan_of_pass(name, 1, static_cast<int>(std::min<index_t>(tasks, 1 << 30)));
  for (extents = totals_of(extents); extents.length != 1; extents = totals_of(extents)) {
    plan.kernels += 2;
    plan.scratch_bytes += extents.size() * total_bytes;
  }
  return plan;
}

}  // namespace weft::detail::cuda
