#include <algorithm>
#include <string>

#include <weft/engine/shape/broadcast.hpp>
#include <weft/engine/shape/index_map.hpp>

namespace weft::detail {
namespace {

/// Builds a `Reindexing` one axis of the result at a time.
class Reindexer {
 public:
  Reindexer(Extents source, std::size_t rank) : source_(source), slot_(first_slot(rank)) {
    result_.extents.fill(1);
  }

  /// The next axis of the result takes `count` indices of the source's `axis`.
  void take(std::size_t axis, index_t start, index_t step, index_t count) {
    map_of(axis) = {count > 0 ? start : 0, count > 1 ? step : 0, count > 1 ? slot_ : 0};
    add(count);
  }

  void take_whole(std::size_t axis) { take(axis, 0, 1, source_[axis]); }
  void fix(std::size_t axis, index_t index) { map_of(axis) = {.start = index}; }

  /// The next axis of the result is none of the source's.
  void add(index_t extent) { result_.extents[slot_++] = extent; }

  [[nodiscard]] const Reindexing& result() const { return result_; }

 private:
  AxisMap& map_of(std::size_t axis) { return result_.map[first_slot(source_.size()) + axis]; }

  Extents source_;
  std::size_t slot_;
  Reindexing result_;
};

bool takes_an_axis(const Subscript& subscript) {
  return subscript.kind != Subscript::Kind::new_axis && subscript.kind != Subscript::Kind::ellipsis;
}

}  // namespace

IndexMap identity_map(const PerAxis& extents) {
  IndexMap map{};
  for (std::size_t slot = 0; slot != map.size(); ++slot) {
    if (extents[slot] > 1) map[slot] = {.step = 1, .slot = slot};
  }
  return map;
}

IndexMap compose(const IndexMap& inner, const IndexMap& outer) {
  IndexMap map{};
  for (std::size_t slot = 0; slot != map.size(); ++slot) {
    const AxisMap& first = inner[slot];
    const AxisMap& second = outer[first.slot];
    const index_t step = first.step * second.step;
    map[slot] = {first.start + first.step * second.start, step, step != 0 ? second.slot : 0};
  }
  return map;
}

Layout layout_under(const IndexMap& map, Extents extents, Extents strides) {
  Layout layout;
  if (element_count(extents) == 0) return layout;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    const AxisMap& index = map[first_slot(extents.size()) + axis];
    layout.offset += index.start * strides[axis];
    layout.strides[index.slot] += index.step * strides[axis];
  }
  return layout;
}

Reindexing slicing(Extents extents, std::span<const Subscript> subscripts, std::size_t rank) {
  Reindexer reindexer(extents, rank);
  const auto named = static_cast<std::size_t>(std::ranges::count_if(subscripts, takes_an_axis));
  std::size_t axis = 0;
  for (const Subscript& subscript : subscripts) {
    switch (subscript.kind) {
      case Subscript::Kind::index:
        reindexer.fix(axis, checked_index(subscript.start, axis, extents));
        break;
      case Subscript::Kind::all:
      case Subscript::Kind::range: {
        const Taken taken = taken_by(subscript, extents[axis]);
        reindexer.take(axis, taken.start, subscript.step, taken.count);
        break;
      }
      case Subscript::Kind::new_axis:
        reindexer.add(1);
        break;
      case Subscript::Kind::ellipsis:
        for (std::size_t i = named; i != extents.size(); ++i) reindexer.take_whole(axis++);
        break;
    }
    if (takes_an_axis(subscript)) ++axis;
  }
  while (axis != extents.size()) reindexer.take_whole(axis++);
  return reindexer.result();
}

Reindexing stretching(Extents extents, Extents target) {
  check_broadcast_to(extents, target, "broadcast_to");
  return {in_slots(target, 1), identity_map(in_slots(extents, 1))};
}

void throw_bad_index(index_t index, std::size_t axis, Extents extents) {
  throw IndexError("index " + std::to_string(index) + " is out of range for axis " +
                   std::to_string(axis) + " of shape " + shape_text(extents));
}

}  // namespace weft::detail
