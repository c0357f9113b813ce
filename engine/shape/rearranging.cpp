#include <algorithm>
#include <string>

#include <weft/engine/shape/axis_sets.hpp>
#include <weft/engine/shape/rearranging.hpp>

namespace weft::detail {
namespace {

std::string named_axis(Extents extents, std::size_t axis) {
  return "axis " + std::to_string(axis) + " of shape " + shape_text(extents);
}

[[noreturn]] void refuse_reshape(Extents extents, Extents target, const std::string& reason) {
  throw ShapeError("cannot reshape " + shape_text(extents) + " to " + shape_text(target) + ": " +
                   reason);
}

/// The last axes of an array that one stride walks through.
struct EvenRun {
  index_t size = 1;
  index_t stride = 1;
};

/// Takes the longest such run off the first `rank` axes.
EvenRun take_even_run(Extents extents, Extents strides, std::size_t& rank) {
  EvenRun run;
  for (; rank != 0; --rank) {
    if (extents[rank - 1] == 1) continue;
    if (run.size == 1) run.stride = strides[rank - 1];
    if (strides[rank - 1] != run.stride * run.size) break;
    run.size *= extents[rank - 1];
  }
  return run;
}

}  // namespace

Reindexing flipping(Extents extents, unsigned slots) {
  Reindexing how{.extents = in_slots(extents, 1)};
  how.map = identity_map(how.extents);
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (has_slot(slots, slot) && how.extents[slot] > 1)
      how.map[slot] = {how.extents[slot] - 1, -1, slot};
  }
  return how;
}

Reindexing diagonal_map(Extents extents, index_t k) {
  const index_t row = k < 0 ? -std::max(k, -extents[0]) : 0;
  const index_t column = k > 0 ? std::min(k, extents[1]) : 0;
  const index_t length = std::min(extents[0] - row, extents[1] - column);
  const std::size_t first = first_slot(extents.size());
  Reindexing how;
  how.extents.fill(1);
  for (std::size_t axis = 2; axis != extents.size(); ++axis) {
    how.extents[first + axis - 1] = extents[axis];
    if (extents[axis] > 1) how.map[first + axis] = {0, 1, first + axis - 1};
  }
  how.extents.back() = length;
  if (length == 0) return how;
  const AxisMap along = length > 1 ? AxisMap{0, 1, max_rank - 1} : AxisMap{};
  how.map[first] = {row, along.step, along.slot};
  how.map[first + 1] = {column, along.step, along.slot};
  return how;
}

void check_squeezable(Extents extents, unsigned slots) {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (has_axis(slots, axis, extents.size()) && extents[axis] != 1)
      throw ShapeError("squeeze: the extent of " + named_axis(extents, axis) + " is not 1");
  }
}

void resolve_reshape(Extents extents, std::span<index_t> target) {
  PerAxis asked{};
  std::ranges::copy(target, asked.begin());
  const auto refuse = [&](const std::string& reason) {
    refuse_reshape(extents, Extents(asked).first(target.size()), reason);
  };
  if (std::ranges::count(target, -1) > 1) refuse("only one extent may be -1");
  const auto open = std::ranges::find(target, -1);
  if (open != target.end()) *open = 1;
  if (!are_valid_extents(target)) refuse("an extent is negative, or the size overflows");

  const index_t size = element_count(extents);
  if (open != target.end()) {
    if (element_count(target) == 0) refuse("-1 beside 0 could be any extent");
    *open = size / element_count(target);
  }
  if (element_count(target) != size) refuse("it has " + std::to_string(size) + " elements");
}

bool reshape_strides(Extents extents, Extents strides, Extents target, std::span<index_t> result) {
  const bool is_empty = element_count(extents) == 0;
  std::size_t rank = extents.size();
  EvenRun left;
  for (std::size_t axis = target.size(); axis-- != 0;) {
    const index_t extent = std::max<index_t>(target[axis], 1);
    if (!is_empty && extent > 1 && left.size == 1) left = take_even_run(extents, strides, rank);
    if (!is_empty && left.size % extent != 0) return false;
    result[axis] = left.stride;
    left = {left.size / extent, left.stride * extent};
  }
  return true;
}

void throw_needs_copy(Extents extents, Extents strides, Extents target) {
  refuse_reshape(extents, target,
                 "with strides " + shape_text(strides) +
                     " it is not contiguous where axes would merge; eval it first");
}

index_t repeated_extent(const char* operation, Extents extents, std::size_t axis, index_t times) {
  index_t extent = 0;
  if (times >= 0 && !__builtin_mul_overflow(extents[axis], times, &extent)) return extent;
  const std::string text = std::string(operation) + ": the count " + std::to_string(times);
  if (times < 0) throw ValueError(text + " is negative");
  throw ShapeError(text + " makes the extent of " + named_axis(extents, axis) + " overflow");
}

index_t window_count(Extents extents, std::size_t axis, index_t size, index_t step) {
  if (step < 1) throw ValueError("windows: the step is " + std::to_string(step) + ", below 1");
  if (size < 0 || size > extents[axis]) {
    throw ValueError("windows: the size " + std::to_string(size) + " does not fit " +
                     named_axis(extents, axis));
  }
  return (extents[axis] - size) / step + 1;
}

}  // namespace weft::detail
