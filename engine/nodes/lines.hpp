// The node through which a gather indexes its source.
#pragma once

#include <cstddef>

#include <weft/engine/lower/lower.hpp>
#include <weft/engine/shape/axis_sets.hpp>

namespace weft::detail {

/// The address at which each line of `Child` begins. A line is the elements along the axis in
/// `Slot`, with all other indices fixed.
template <std::size_t Slot, tree_node Child>
struct Lines {
  using value_type = index_t;
  static constexpr Residence residence = Child::residence;
  collapsed_t<shape_of_t<Child>, 1U << Slot> shape;
  children_of_t<Child> children;

  explicit Lines(const Child& source)
      : shape(collapse<1U << Slot>(source.shape)), children(source) {}

  template <tree_node Other>
  [[nodiscard]] Lines<Slot, Other> with_children(const Other& other) const {
    return Lines<Slot, Other>(other);
  }
};

template <std::size_t Slot, tree_node Child>
inline constexpr Origin origin_of<Lines<Slot, Child>> = Origin::arrays;

inline namespace WEFT_PACK_NAMESPACE {

/// The one child of a node, as the addresses of its lines along `Slot`.
template <std::size_t Slot, tree_node Child>
struct LowerToLines : LowerChildren<AsInput<Child>> {
  using formula = Input<index_t>;
  static constexpr int node_count = 2;

  template <tree_node N>
  static WEFT_HOST_INLINE void flatten(const N& node, FlatWriter& writer) {
    *writer.nodes++ = flat_prefix(FlatNode::Kind::lines, Slot);
    AsInput<Child>::flatten(only_child(node), writer);
  }
};

template <std::size_t Slot, tree_node Child, Position Where>
struct Lower<Lines<Slot, Child>, Where> : LowerToLines<Slot, Child> {};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
