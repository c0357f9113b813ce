// The node for an elementwise operation.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/engine/lower/lower.hpp>
#include <weft/engine/shape/broadcast.hpp>
#include <weft/engine/tree/shared_value.hpp>
#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

/// The operation of a `Map` that changes no value, but only the type: between `float` and a 16-bit
/// type, both of which are computed in `float`.
struct Relabel {
  static constexpr const char* name = "relabel";
  static constexpr Cost cost = Cost::low;
  static constexpr int slopes[]{1};
};

/// `Operation` on the broadcast elements of its children, giving `T`.
template <element T, class Operation, tree_node... Children>
struct Map {
  using value_type = T;
  static constexpr Residence residence = joint_residence({Children::residence...});
  broadcast_t<shape_of_t<Children>...> shape;
  [[no_unique_address]] std::conditional_t<std::is_empty_v<Operation>, Operation,
                                           SharedValue<Operation>> operation;
  children_of_t<Children...> children;

  WEFT_INLINED_LIFETIME(Map);
  template <class... Operands>
    requires(sizeof...(Operands) == sizeof...(Children))
  WEFT_HOST_INLINE explicit Map(Operation op, Operands&&... operands)
      : shape(broadcast_shapes(Operation::name, operands.shape...)),
        operation(std::move(op)),
        children(static_cast<Operands&&>(operands)...) {
    static_assert(are_together<Children::residence...>,
                  "weft: host and device data in one expression; use to_device() or to_host()");
  }

  /// For `with_children`. The state of an operation is shared, since its address identifies it.
  template <tree_node_reference... Operands>
    requires(sizeof...(Operands) == sizeof...(Children))
  WEFT_HOST_INLINE Map(const decltype(shape)& extents, decltype(operation) op,
                       Operands&&... operands)
      : shape(extents), operation(std::move(op)), children(static_cast<Operands&&>(operands)...) {}

  template <tree_node_reference... Others>
  [[nodiscard]] WEFT_HOST_INLINE auto with_children(Others&&... others) const {
    return Map<T, Operation, std::remove_cvref_t<Others>...>(shape, operation,
                                                             static_cast<Others&&>(others)...);
  }
};

/// Whether a `Map` is part of the formula of the stage in which it stands.
constexpr bool stays_inline(Position where, Cost cost, Origin origin) {
  if (where == Position::top) return true;
  return cost == Cost::low && (where == Position::summary || origin != Origin::summary);
}

/// Where the children of such a `Map` stand.
template <tree_node N>
inline constexpr Position position_below =
    origin_of<N> == Origin::summary ? Position::summary : Position::inner;

inline namespace WEFT_PACK_NAMESPACE {

template <element T, class Operation, tree_node... Children, Position Where>
  requires(stays_inline(Where, Operation::cost, origin_of<Map<T, Operation, Children...>>))
struct Lower<Map<T, Operation, Children...>, Where>
    : LowerChildren<Lower<Children, position_below<Map<T, Operation, Children...>>>...> {
  using Node = Map<T, Operation, Children...>;
  static constexpr Position below = position_below<Node>;
  using formula =
      Apply<canonical_t<computed_t<T>>, Operation, typename Lower<Children, below>::formula...>;
  static constexpr bool is_costly = Operation::cost == Cost::high;

  static WEFT_HOST_INLINE void flatten(const Node& node, FlatWriter& writer) {
    if constexpr (!std::is_empty_v<Operation>) {
      *writer.constants++ = reinterpret_cast<std::uintptr_t>(&node.operation.get());
    } else if constexpr (stateful<Operation>) {
      // An empty function gets 0 instead of its address, so that two uses of it can be merged into
      // one stage.
      *writer.constants++ = 0;
    }
    LowerChildren<Lower<Children, below>...>::flatten(node, writer);
  }
};

template <element T, tree_node Child, Position Where>
struct Lower<Map<T, Relabel, Child>, Where> : Lower<Child, Where> {
  static WEFT_HOST_INLINE void flatten(const Map<T, Relabel, Child>& node, FlatWriter& writer) {
    Lower<Child, Where>::flatten(only_child(node), writer);
  }
};

/// A relabelled node passes on the values of its child, unless that is stored: 16-bit floats in
/// memory need a stage that widens them.
template <element T, tree_node Child>
  requires(!is_stored<Child>)
struct Producer<Map<T, Relabel, Child>> : ForwardingProducer<Child> {
  static WEFT_HOST_INLINE FlatNode flat_node(const Map<T, Relabel, Child>& node) {
    return flat_input(only_child(node));
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
