#include <algorithm>
#include <cstdint>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/plan/graph.hpp>
#include <weft/kernels/cuda/scatter.hpp>

namespace weft::detail::cuda {
namespace {

using ScatterPhase = ScatterArguments::Phase;

/// One thread writes a line of up to this many indices, which needs no scratch.
constexpr index_t longest_line_in_order = 256;

ScatterArguments::Array array_of(const void* data, const PerAxis& strides, index_t bytes,
                                 std::size_t indexed) {
  ScatterArguments::Array array{
      reinterpret_cast<std::intptr_t>(data), {}, strides[indexed] * bytes};
  std::ranges::transform(strides, array.strides, [bytes](index_t n) { return n * bytes; });
  return array;
}

/// Scratch for one bid on each element of the destination.
ScatterArguments::Array bids_for(const Scatter& from, Submission& submission) {
  PerAxis extents = from.extents;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (from.to_strides[slot] == 0) extents[slot] = 1;
  }
  extents[from.indexed] = from.line_extent;
  return array_of(submission.scratch(byte_count(extents, sizeof(index_t))), slot_strides(extents),
                  sizeof(index_t), from.indexed);
}

/// Whether the destination is stretched over the indices, so that several lines write to one.
bool lines_collide(const Scatter& from) {
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (slot != from.indexed && from.extents[slot] != 1 && from.to_strides[slot] == 0) return true;
  }
  return false;
}

/// The arguments with which each thread takes whole lines.
ScatterArguments by_lines(const Scatter& from) {
  ScatterArguments arguments;
  arguments.bytes = static_cast<int>(from.bytes);
  arguments.length = Divider(from.extents[from.indexed]);
  arguments.tasks = 1;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    arguments.extents[slot] = Divider(slot == from.indexed ? 1 : from.extents[slot]);
    arguments.tasks *= arguments.extents[slot].divisor();
    if (arguments.tasks == 1) ++arguments.first_slot;
  }
  arguments.to = array_of(from.to, from.to_strides, from.bytes, from.indexed);
  arguments.to.along = from.line_stride * from.bytes;
  arguments.positions =
      array_of(from.positions, from.position_strides, sizeof(index_t), from.indexed);
  arguments.values = array_of(from.values, from.value_strides, from.bytes, from.indexed);
  return arguments;
}

}  // namespace

void scatter(const Scatter& plan, const Cuda& executor, const void* entry) {
  Submission submission(stream_of(executor));
  submission.use(plan.to, true);
  submission.use(plan.positions, false);
  submission.use(plan.values, false);
  const auto run = [&](const ScatterArguments& phase) {
    submission.launch(entry, {std::min(ceil_div(phase.tasks, block_size), most_blocks)}, &phase);
  };
  ScatterArguments device = by_lines(plan);
  if (device.length.divisor() <= longest_line_in_order && !lines_collide(plan)) {
    run(device);
  } else {
    device.bids = bids_for(plan, submission);
    device.order = array_of(nullptr, slot_strides(plan.extents), 1, plan.indexed);
    device.tasks *= device.length.divisor();
    for (const ScatterPhase phase :
         {ScatterPhase::clear_bids, ScatterPhase::bid, ScatterPhase::write_if_highest}) {
      device.phase = phase;
      run(device);
    }
  }
  submission.finish();
}

}  // namespace weft::detail::cuda
