#include <algorithm>
#include <cstdint>

#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/cuda/scatter.cuh>

namespace weft::detail::cuda {
namespace {

using ScatterPhase = ScatterArguments::Phase;

/// The plan without the lines whose positions are those of another.
Scatter with_distinct_keys(Scatter plan) {
  for (ScatterAxis& axis : plan.axes) {
    if (axis.counts_lines() && axis.positions == 0) axis.extent = 1;
  }
  return plan;
}

ScatterArguments scatter_arguments(const Scatter& plan) {
  const auto address = [](const void* data) { return reinterpret_cast<std::intptr_t>(data); };
  ScatterArguments arguments;
  arguments.first = {address(plan.first.to), address(plan.first.positions),
                     address(plan.first.values), 0};
  arguments.line_stride = plan.line_stride;
  arguments.line_extent = plan.line_extent;
  arguments.lines = Divider(plan.lines());
  arguments.length = Divider(plan.length());
  arguments.lines_are_adjacent = plan.axes.back().counts_lines();
  index_t keys = plan.length();
  for (std::size_t slot = max_rank; slot-- != 0;) {
    const ScatterAxis& axis = plan.axes[slot];
    if (axis.extent == 1) continue;
    const bool has_keys = axis.counts_lines() && axis.positions != 0;
    ScatterAxes& own = axis.counts_lines() ? arguments.of_lines : arguments.of_values;
    own.extents[own.count] = Divider(axis.extent);
    own.strides[own.count++] = {axis.to, axis.positions, axis.values, has_keys ? keys : 0};
    if (has_keys) keys *= axis.extent;
  }
  return arguments;
}

/// The work of one scatter on its stream.
class ScatterQueue {
 public:
  ScatterQueue(const Scatter& plan, cudaStream_t stream, const void* entry)
      : submission(stream), arguments(scatter_arguments(plan)), entry_(entry) {
    submission.use(plan.first.to, true);
    submission.use(plan.first.positions, false);
    submission.use(plan.first.values, false);
  }

  /// Launches `each` threads for every line.
  void launch(ScatterPhase phase, index_t each) {
    arguments.phase = phase;
    arguments.tasks_in_line = Divider(each);
    const index_t blocks = ceil_div(arguments.lines.divisor() * each, block_size);
    submission.launch(entry_, {std::min(blocks, most_blocks)}, &arguments);
  }

  Submission submission;
  ScatterArguments arguments;

 private:
  const void* entry_;
};

}  // namespace

void ScatterLaunches::in_order() const {
  ScatterQueue queue(plan_, stream_, entry_);
  queue.launch(ScatterPhase::in_order, 1);
  queue.submission.finish();
}

void ScatterLaunches::by_bids() const {
  ScatterQueue queue(plan_, stream_, entry_);
  queue.arguments.scratch =
      queue.submission.scratch(plan_.lines() * plan_.line_extent * index_t{sizeof(index_t)});
  for (const ScatterPhase phase :
       {ScatterPhase::clear_bids, ScatterPhase::bid, ScatterPhase::write_if_highest}) {
    queue.launch(phase, plan_.length());
  }
  queue.submission.finish();
}

index_t ScatterLaunches::key_rows() const { return with_distinct_keys(plan_).lines(); }

void ScatterLaunches::write_keys(index_t* keys) const {
  ScatterQueue queue(with_distinct_keys(plan_), stream_, entry_);
  queue.submission.use(keys, true);
  queue.arguments.scratch = keys;
  queue.launch(ScatterPhase::write_keys, plan_.length());
  queue.submission.finish();
}

void ScatterLaunches::by_runs(const index_t* keys, const index_t* order) const {
  ScatterQueue queue(plan_, stream_, entry_);
  ScatterArguments& arguments = queue.arguments;
  queue.submission.use(keys, false);
  queue.submission.use(order, false);
  arguments.keys = keys;
  arguments.order = order;
  const index_t totals = ScatterArguments::totals_before(plan_.length(), scatter_levels + 1);
  if (totals != 0) {
    arguments.scratch = queue.submission.scratch(totals * plan_.lines() * index_t{sizeof(double)});
  }
  for (index_t groups = plan_.length() >> scatter_group_bits; groups != 0;
       groups >>= scatter_group_bits) {
    ++arguments.level;
    queue.launch(ScatterPhase::fold_groups, groups);
  }
  queue.launch(ScatterPhase::fold_runs, plan_.length());
  queue.submission.finish();
}

}  // namespace weft::detail::cuda
