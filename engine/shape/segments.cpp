#include <algorithm>
#include <string>

#include <weft/engine/shape/segments.hpp>

namespace weft::detail {
namespace {

index_t floor_remainder(index_t a, index_t b) { return a % b < 0 ? a % b + b : a % b; }

[[noreturn]] void throw_bad_widths(Extents extents, std::size_t axis, Widths widths) {
  const std::string text = "pad: the widths (" + std::to_string(widths.before) + ", " +
                           std::to_string(widths.after) + ") for axis " + std::to_string(axis) +
                           " of shape " + shape_text(extents);
  if (widths.before < 0 || widths.after < 0) throw ValueError(text + " cannot be negative");
  throw ShapeError(text + " make its extent overflow");
}

/// The extent of an axis once it is padded.
index_t padded_extent(Extents extents, std::size_t axis, Widths widths) {
  index_t total = 0;
  if (widths.before < 0 || widths.after < 0 ||
      __builtin_add_overflow(widths.before, widths.after, &total) ||
      __builtin_add_overflow(total, extents[axis], &total)) {
    throw_bad_widths(extents, axis, widths);
  }
  return total;
}

/// `total` indices of an axis that repeats, from `phase` on. After its `extent` elements, the rest
/// of a period runs backwards.
Segments periodic_segments(index_t total, index_t extent, index_t period, index_t phase) {
  Segments segments;
  while (segments.extent() != total) {
    const bool is_forward = phase < extent;
    const index_t length =
        std::min((is_forward ? extent : period) - phase, total - segments.extent());
    segments.append(length, 0, is_forward ? phase : period - phase, is_forward ? 1 : -1);
    phase = (phase + length) % period;
  }
  return segments;
}

}  // namespace

void Segments::append(index_t length, std::size_t source, index_t start, index_t step) {
  index_t last = 0;
  if (__builtin_add_overflow(extent(), length, &last)) {
    throw ShapeError("the joined axis is too long: its extent overflows");
  }
  if (length == 0) return;
  if (list_.empty()) list_.reserve(3);
  list_.push_back({extent(), last, start, step, source});
}

Segment Segments::at(index_t index) const {
  const auto found = std::ranges::upper_bound(list_, index, {}, &Segment::last);
  return found == list_.end() ? Segment{} : *found;
}

Segments rolled_segments(index_t extent, index_t shift) {
  if (extent == 0) return {};
  return periodic_segments(extent, extent, extent,
                           (extent - floor_remainder(shift, extent)) % extent);
}

Segments repeated_segments(index_t extent, index_t times, bool repeats_whole) {
  Segments segments;
  for (index_t i = 0; i != (repeats_whole ? times : extent); ++i) {
    repeats_whole ? segments.append(extent, 0) : segments.append(times, 0, i, 0);
  }
  return segments;
}

Segments padded_segments(Extents extents, std::size_t axis, Widths widths) {
  padded_extent(extents, axis, widths);
  Segments segments;
  segments.append(widths.before, 1, 0, 0);
  segments.append(extents[axis], 0);
  segments.append(widths.after, 1, 0, 0);
  return segments;
}

Segments padded_segments(Extents extents, std::size_t axis, Widths widths, Pad mode) {
  const index_t total = padded_extent(extents, axis, widths);
  const index_t extent = extents[axis];
  if (extent == 0 && total != 0) {
    throw ShapeError("pad: axis " + std::to_string(axis) + " of shape " + shape_text(extents) +
                     " has no element to repeat; pad it with a value");
  }
  if (mode == Pad::edge || extent <= 1) {
    Segments segments;
    segments.append(widths.before, 0, 0, 0);
    segments.append(extent, 0);
    segments.append(widths.after, 0, extent - 1, 0);
    return segments;
  }
  const index_t period = mode == Pad::wrap ? extent : 2 * (extent - 1);
  return periodic_segments(total, extent, period, floor_remainder(-widths.before, period));
}

void check_width_count(Extents extents, std::size_t count) {
  if (count == extents.size()) return;
  throw ShapeError("pad: shape " + shape_text(extents) +
                   " takes a pair of widths for each axis, and has " + std::to_string(count));
}

void throw_nothing_to_join(const char* operation) {
  throw ValueError(std::string(operation) + ": the vector is empty, so the result has no shape");
}

void check_joinable(const char* operation, Extents first, Extents other, std::size_t number,
                    index_t axis) {
  for (std::size_t each = 0; each != first.size(); ++each) {
    if (static_cast<index_t>(each) == axis || first[each] == other[each]) continue;
    throw ShapeError(std::string(operation) + ": operand " + std::to_string(number) +
                     " has shape " + shape_text(other) + " and the first has " + shape_text(first) +
                     "; they differ along axis " + std::to_string(each));
  }
}

}  // namespace weft::detail
