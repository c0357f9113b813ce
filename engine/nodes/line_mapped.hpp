// A line stage maps each whole line of its operand's last axis to a line of another length, as a
// running sum or a sort does. Its loop runs over the other axes, so that rows fuse as they do with
// a reduction. Its consumers index the result, as a gather does.
#pragma once

#include <weft/engine/nodes/lines.hpp>

namespace weft::detail {

/// The slot of the last axis, whatever the rank.
inline constexpr std::size_t last_slot = max_rank - 1;
/// The set of slots, as bits, that holds only the last axis.
inline constexpr unsigned last_axis = 1U << last_slot;

template <any_shape S, index_t Last>
struct LastExtentRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : S::static_extents) {
      result.push_back(result.rank + 1 == S::rank ? Last : extent);
    }
    return result;
  }();
};

/// `shape` with another last extent. Throws `ShapeError` if that is negative or too large.
template <any_shape S, extent N>
auto with_last_extent(const S& shape, N last) {
  AxisArray<S> extents = shape.extents();
  extents.back() = to_extent(last);
  return shape_from_t<LastExtentRule<S, static_extent_of<N>>>(extents);
}

/// `Operation` on each line of `Child`. Only `map_lines` makes one.
template <line_operation Operation, tree_node Child>
struct LineMapped {
  using value_type = typename Operation::result_t;
  static constexpr Residence residence = Child::residence;
  shape_from_t<LastExtentRule<shape_of_t<Child>, dyn>> shape;
  index_t parameter;
  children_of_t<Child> children;

  LineMapped(const Child& source, index_t argument)
      : shape(with_last_extent(source.shape, Operation::result_length(source.shape[-1], argument))),
        parameter(argument),
        children(source) {}

  /// What `map_lines` gives for the same operation on another source.
  template <tree_node Other>
  [[nodiscard]] auto on_lines_of(const Other& other) const {
    return Lines<last_slot, LineMapped<Operation, Other>>({other, parameter});
  }
};

template <line_operation Operation, tree_node Child>
inline constexpr Origin origin_of<LineMapped<Operation, Child>> = Origin::arrays;

inline namespace WEFT_PACK_NAMESPACE {

/// The input and the constants of a line stage.
template <tree_node Child>
struct LowerLineOperand : LowerToLines<last_slot, Child> {
  template <line_operation Operation>
  static void flatten(const LineMapped<Operation, Child>& node, FlatWriter& writer) {
    // The first constant stands in for the stride of the operand's lines, which the planner sets.
    for (const index_t constant : {index_t{0}, only_child(node).shape[-1], node.parameter}) {
      *writer.constants++ = to_word(constant);
    }
    LowerToLines<last_slot, Child>::flatten(node, writer);
  }
};

template <line_operation Operation, tree_node Child>
struct Producer<LineMapped<Operation, Child>>
    : LowerStage<LineMapped<Operation, Child>, LineWork<Operation>, LowerLineOperand<Child>> {
  static constexpr StageType type = Producer::basic_type();

  static FlatNode flat_node(const LineMapped<Operation, Child>& node) {
    return flat_array<typename Operation::result_t>(FlatNode::Kind::stage, node.shape, &node,
                                                    nullptr, &type);
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// The addresses of the lines that `Operation` makes of those of `source`. Their elements are
/// consecutive.
template <line_operation Operation, tree_node N>
auto map_lines(const N& source, index_t parameter) {
  using Node = LineMapped<Operation, N>;
  return Lines<last_slot, Node>(Node(source, parameter));
}

}  // namespace weft::detail
