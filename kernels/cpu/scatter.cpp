#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/kernels/cpu/scatter.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

constexpr std::size_t innermost_scatter_axis = max_rank - 1;

/// Calls `kernel` for each index of all but the last two axes.
bool walk_scatter(const Scatter& scatter, ScatterKernel kernel, ScatterArrays at,
                  std::size_t slot = 0) {
  while (slot != max_rank - 2 && scatter.axes[slot].extent == 1) ++slot;
  if (slot == max_rank - 2) return kernel(scatter, at);
  bool in_range = true;
  for (index_t i = 0; i != scatter.axes[slot].extent; ++i) {
    in_range &= walk_scatter(scatter, kernel, at.advanced(scatter.axes[slot], i), slot + 1);
  }
  return in_range;
}

bool walk_scatter(const Scatter& scatter, ScatterKernel kernel) {
  return walk_scatter(scatter, kernel, scatter.first);
}

/// Moves the axes of extent 1 to the front, so that the kernel gets the two that matter.
void drop_unit_axes(Scatter& scatter) {
  const auto is_unit = [](const ScatterAxis& axis) { return axis.extent == 1; };
  std::ranges::fill(std::ranges::remove_if(scatter.axes.rbegin(), scatter.axes.rend(), is_unit),
                    ScatterAxis{});
}

/// The most values that one element adds up without bins. Its rounding error grows with them.
constexpr index_t most_without_bins = 4096;

/// Whether some element may get more than that. Positions share tallies, so this errs towards yes.
bool may_be_crowded(Scatter scatter, ScatterKernel tally) {
  std::array<index_t, std::size_t{1} << scatter_tally_bits> tallies{};
  scatter.first.to = reinterpret_cast<std::byte*>(tallies.data());
  for (ScatterAxis& axis : scatter.axes) {
    const bool is_other_lines = axis.counts_lines() && axis.positions == 0;
    axis = {.extent = is_other_lines ? 1 : axis.extent, .positions = axis.positions};
  }
  drop_unit_axes(scatter);
  walk_scatter(scatter, tally);
  return std::ranges::max(tallies) > most_without_bins;
}

/// Whether a floating sum takes bins, which keep it from stalling: where copying whole lines costs
/// little, and wherever they are needed. They change the rounding, so threads have no say in this.
bool takes_bins(const Scatter& scatter, ScatterKernel tally) {
  const index_t length = scatter.length();
  if (length > longest_plain_scatter && length / 16 >= scatter.line_extent) return true;
  if (length <= most_without_bins) return false;
  const bool is_quicker_than_tallying = scatter.lines() == 1 && length >= scatter.line_extent;
  return is_quicker_than_tallying || may_be_crowded(scatter, tally);
}

/// Whether it is quicker to save the destination than to read the positions twice.
bool is_worth_backup(const Scatter& scatter) {
  return scatter.lines() == 1 &&
         scatter.length() > std::max(longest_plain_scatter, scatter.line_extent);
}

/// `scatter` with dense scratch for its destination. Lines that lie side by side still do.
Scatter aimed_at(std::byte* scratch, index_t element_bytes, Scatter scatter) {
  scatter.first.to = scratch;
  index_t stride = element_bytes;
  const auto take = [&stride](index_t extent) { return std::exchange(stride, stride * extent); };
  if (scatter.axes.back().counts_lines()) scatter.axes.back().to = take(scatter.axes.back().extent);
  scatter.line_stride = take(scatter.line_extent);
  for (std::size_t slot = innermost_scatter_axis; slot-- != 0;) {
    if (scatter.axes[slot].counts_lines()) scatter.axes[slot].to = take(scatter.axes[slot].extent);
  }
  return scatter;
}

/// The scatter that copies what `from` writes to where `to` does: those elements alone, or else all
/// of their lines.
Scatter copy_of_lines(Scatter to, const Scatter& from) {
  to.first.values = from.first.to;
  to.value_line_stride = from.line_stride;
  for (std::size_t slot = 0; slot != max_rank; ++slot) to.axes[slot].values = from.axes[slot].to;
  if (to.length() <= to.line_extent) return to;
  static constexpr std::int64_t zero = 0;
  to.first.positions = reinterpret_cast<const std::byte*>(&zero);
  ScatterAxis along{to.line_extent, to.line_stride, 0, from.line_stride};
  for (std::size_t slot = max_rank; slot-- != 0;) {
    ScatterAxis& axis = to.axes[slot];
    axis.positions = 0;
    if (!axis.counts_lines()) axis = std::exchange(along, {});
  }
  drop_unit_axes(to);
  return to;
}

}  // namespace

template <class Visit>
void ScatterRun::Blocks::each(const Scatter& scatter, int threads, const Visit& visit) const {
  const ScatterAxis& axis = scatter.axes[slot];
  parallel_for(threads, count(scatter), [&](Pieces& pieces) {
    while (const auto piece = pieces.take()) {
      for (index_t block = piece->first; block != piece->last; ++block) {
        Scatter part = scatter;
        part.first = scatter.first.advanced(axis, block * size);
        part.axes[slot].extent = std::min(size, axis.extent - block * size);
        visit(pieces.thread(), part);
      }
    }
  });
}

ScatterRun::ScatterRun(const Scatter& scatter, const ScatterKernels& kernels, int most_threads,
                       bool checks)
    : scatter_(scatter),
      kernels_(kernels),
      checks_(checks),
      threads_(
          threads_for(8 * static_cast<double>(scatter.lines() * scatter.length()), most_threads)),
      uses_bins_(kernels.direct == nullptr ||
                 (kernels.into_bins != nullptr && takes_bins(scatter, kernels.tally))),
      blocks_(blocks_of_lines()) {
  if (uses_bins_) {
    const ScatterAxis& axis = scatter.axes[blocks_.slot];
    const index_t lines = axis.counts_lines() ? scatter.lines() / axis.extent * blocks_.size : 1;
    bytes_for_each_ = round_up(lines * scatter.line_extent * kernels.bin_bytes, cache_line);
  } else if (checks && is_worth_backup(scatter)) {
    bytes_for_each_ = scatter.line_extent * kernels.element_bytes;
  }
}

/// There are enough for the threads, and their bins stay in cache if they can.
ScatterRun::Blocks ScatterRun::blocks_of_lines() const {
  const auto& axes = scatter_.axes;
  const auto* const axis = std::ranges::find_if(axes, &ScatterAxis::counts_lines);
  if (axis == axes.end()) return {innermost_scatter_axis, axes.back().extent};
  const auto slot = static_cast<std::size_t>(axis - axes.data());
  const bool is_innermost = slot == innermost_scatter_axis;
  index_t size = ceil_div(axis->extent, is_innermost || threads_ == 1 ? threads_ : 8 * threads_);
  if (uses_bins_) {
    constexpr index_t cached_bins = 1 << 16;
    size =
        std::min(size, cached_bins / (scatter_.lines() / axis->extent * scatter_.line_extent) + 1);
  }
  // Narrow strips of the last axis would share their cache lines.
  return {slot, is_innermost ? std::min(round_up(size, 64), axis->extent) : size};
}

int ScatterRun::busy_threads() const {
  return static_cast<int>(std::min<index_t>(threads_, blocks_.count(scatter_)));
}

bool ScatterRun::are_positions_in_range() const {
  Scatter reads = scatter_;
  for (ScatterAxis& axis : reads.axes) {
    axis = {.extent = axis.positions == 0 ? 1 : axis.extent, .positions = axis.positions};
  }
  drop_unit_axes(reads);
  const int threads = threads_for(2 * static_cast<double>(reads.length()), threads_);
  const auto* const longest = std::ranges::max_element(reads.axes, {}, &ScatterAxis::extent);
  const Blocks blocks{static_cast<std::size_t>(longest - reads.axes.data()),
                      ceil_div(longest->extent, threads)};
  std::atomic<bool> in_range = true;
  blocks.each(reads, threads, [&](int /*thread*/, const Scatter& part) {
    if (!walk_scatter(part, kernels_.check)) in_range = false;
  });
  return in_range;
}

bool ScatterRun::by_bins(const Scatter& part, std::byte* bins, bool checks) const {
  const Scatter binned = aimed_at(bins, kernels_.bin_bytes, part);
  walk_scatter(copy_of_lines(binned, part), kernels_.load_bins);
  if (!walk_scatter(binned, kernels_.into_bins) && checks) return false;
  walk_scatter(copy_of_lines(part, binned), kernels_.store_bins);
  return true;
}

bool ScatterRun::with_backup(std::byte* backup) const {
  const Scatter saved = aimed_at(backup, kernels_.element_bytes, scatter_);
  walk_scatter(copy_of_lines(saved, scatter_), kernels_.copy);
  if (walk_scatter(scatter_, kernels_.direct)) return true;
  walk_scatter(copy_of_lines(scatter_, saved), kernels_.copy);
  return false;
}

bool ScatterRun::operator()(std::byte* scratch) const {
  if (bytes_for_each_ != 0 && blocks_.count(scatter_) == 1) {
    return uses_bins_ ? by_bins(scatter_, scratch, checks_) : with_backup(scratch);
  }
  if (checks_ && !are_positions_in_range()) return false;
  blocks_.each(scatter_, busy_threads(), [&](int thread, const Scatter& part) {
    if (uses_bins_) {
      by_bins(part, scratch + thread * bytes_for_each_, false);
    } else {
      walk_scatter(part, kernels_.direct);
    }
  });
  return true;
}

}  // namespace weft::detail
