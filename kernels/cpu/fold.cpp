#include <algorithm>
#include <span>

#include <weft/kernels/cpu/copy.hpp>
#include <weft/kernels/cpu/fold.hpp>

namespace weft::detail {
namespace {

using Axis = FoldBox::Axis;

/// Walks the planes of a box. Of a plane's two axes, one is reduced and the other kept.
struct PlaneFolder {
  const FoldKernel& kernel;
  index_t value_bytes;

  [[nodiscard]] FoldPlane moved(FoldPlane plane, const Axis& axis, index_t index) const {
    plane.values += index * axis.values * value_bytes;
    plane.results += index * axis.totals * kernel.result.bytes;
    if (kernel.has_extra) plane.extras += index * axis.totals * kernel.extra.bytes;
    plane.position += index * axis.positions;
    return plane;
  }

  void fold_axes(const FoldPlane& origin, std::span<const Axis> axes) const {
    if (axes.size() == 2) {
      fold_plane(origin, axes[0], axes[1]);
      return;
    }
    for (index_t i = 0; i != axes[0].extent; ++i) {
      fold_axes(moved(origin, axes[0], i), axes.subspan(1));
    }
  }

  void fold_plane(FoldPlane plane, const Axis& rows, const Axis& columns) const {
    const bool is_along = columns.totals == 0;
    const Axis& kept = is_along ? rows : columns;
    plane.pitch = rows.values;
    plane.rows = rows.extent;
    plane.columns = columns.extent;
    plane.position_step = is_along ? columns.positions : rows.positions;
    const auto run = is_along ? kernel.along : kernel.across;
    if (kept.totals == 1 || kept.extent == 1) {
      run(plane);
      return;
    }

    // Kernels take consecutive totals, so these are gathered, a piece at a time.
    constexpr index_t piece = 256;
    std::array<Word, piece> results;
    std::array<Word, piece> extras;
    for (index_t first = 0; first < kept.extent; first += piece) {
      const FoldPlane scattered = moved(plane, kept, first);
      FoldPlane gathered = scattered;
      gathered.results = reinterpret_cast<std::byte*>(results.data());
      gathered.extras = reinterpret_cast<std::byte*>(extras.data());
      const index_t count = std::min(piece, kept.extent - first);
      (is_along ? gathered.rows : gathered.columns) = count;
      copy_totals(gathered, scattered, {count, 1, kept.totals});
      run(gathered);
      copy_totals(scattered, gathered, {count, kept.totals, 1});
    }
  }

  void copy_totals(const FoldPlane& to, const FoldPlane& from, Box::Axis axis) const {
    Box box;
    box.add(axis);
    box.copy(to.results, from.results, kernel.result.bytes);
    if (kernel.has_extra) box.copy(to.extras, from.extras, kernel.extra.bytes);
  }
};

}  // namespace

void FoldBox::add(Axis axis) {
  if (axis.extent == 1) return;
  if (rank_ != 0) {
    const Axis& outer = axes_[rank_ - 1];
    if (outer.values == axis.values * axis.extent && outer.totals == axis.totals * axis.extent &&
        outer.positions == axis.positions * axis.extent) {
      axis.extent *= axes_[--rank_].extent;
    }
  }
  axes_[rank_++] = axis;
}

void FoldBox::fold(const FoldKernel& kernel, FoldPlane origin, int value_bytes, std::byte* spare) {
  if (spare != nullptr && rank_ > 1 && axes_[rank_ - 1].extent < kernel.lanes) {
    turn(origin, value_bytes, spare);
  }
  if (rank_ == 0 || axes_[rank_ - 1].values != 1) axes_[rank_++] = {};
  choose_row_axis();
  PlaneFolder{kernel, value_bytes}.fold_axes(origin, std::span(axes_).first(rank_));
}

/// Copies the values so that the longest axis is the innermost.
void FoldBox::turn(FoldPlane& origin, int value_bytes, std::byte* spare) {
  const std::span axes = std::span(axes_).first(rank_);
  const auto longest = std::ranges::max_element(axes, {}, &Axis::extent);
  std::rotate(longest, longest + 1, axes.end());
  index_t stride = 1;
  for (const Axis& axis : axes) stride *= axis.extent;
  Box box;
  for (Axis& axis : axes) {
    stride /= axis.extent;
    box.add({axis.extent, stride, axis.values});
    axis.values = stride;
  }
  box.copy(spare, origin.values, value_bytes);
  origin.values = spare;
}

/// Puts next to the innermost axis one that is kept if that is reduced, and the other way round.
void FoldBox::choose_row_axis() {
  const Axis columns = axes_[--rank_];
  Axis rows;
  for (std::size_t axis = rank_; axis-- != 0;) {
    if ((axes_[axis].totals == 0) == (columns.totals == 0)) continue;
    rows = axes_[axis];
    --rank_;
    for (std::size_t later = axis; later != rank_; ++later) axes_[later] = axes_[later + 1];
    break;
  }
  axes_[rank_++] = rows;
  axes_[rank_++] = columns;
}

void reset_totals(const FoldKernel& kernel, const FoldPlane& plane, index_t count) {
  fill_elements(plane.results, static_cast<const std::byte*>(kernel.empty_result),
                kernel.result.bytes, count);
  if (!kernel.has_extra) return;
  fill_elements(plane.extras, static_cast<const std::byte*>(kernel.empty_extra), kernel.extra.bytes,
                count);
}

}  // namespace weft::detail
