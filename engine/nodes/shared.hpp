// The node for a subtree that is used several times, and for a `let`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include <weft/engine/nodes/map.hpp>
#include <weft/engine/nodes/permuted.hpp>
#include <weft/engine/nodes/reduced.hpp>
#include <weft/engine/nodes/reindexed.hpp>
#include <weft/engine/tree/shared_value.hpp>

namespace weft::detail {

/// A subtree of up to this many bytes is quicker to copy than to allocate.
inline constexpr std::size_t most_copied_bytes = 128;

template <class N>
inline constexpr bool is_shared = false;

/// The bytes in the subtree of `N`, boxed children too, down to its shared nodes.
template <tree_node N, class Children = children_t<N>>
inline constexpr std::size_t subtree_bytes = sizeof(N);
template <tree_node N, tree_node... Children>
  requires(!is_shared<N>)
inline constexpr std::size_t subtree_bytes<N, hana::basic_tuple<Children...>> =
    std::max(sizeof(N), (std::size_t{0} + ... + subtree_bytes<Children>));

/// A node that a tree uses several times. It is held once, however many copies of this one the tree
/// has, unless it is small. A `let` is always held once, and is also computed once.
template <tree_node Child, bool IsLet = false>
struct Shared {
  using value_type = typename Child::value_type;
  static constexpr Residence residence = Child::residence;
  static constexpr bool is_copied = !IsLet && subtree_bytes<Child> <= most_copied_bytes;
  shape_of_t<Child> shape;
  std::conditional_t<is_copied, inlined_children_t<Child>, BoxedChildren<Child>> children;

  WEFT_INLINED_LIFETIME(Shared);
  template <forwarded<Child> N>
  WEFT_HOST_INLINE explicit Shared(N&& node)
      : shape(node.shape), children(static_cast<N&&>(node)) {}

  /// Only a shape, for the node that an `Either` does not take.
  explicit Shared(const shape_of_t<Child>& extents)
    requires(!is_copied)
      : shape(extents) {}

  /// A `let` is never rewritten: it may have readers in other trees, and all get one value.
  template <tree_node Other>
    requires(!IsLet)
  [[nodiscard]] Shared<Other> with_children(const Other& other) const {
    return Shared<Other>(other);
  }
};

template <tree_node Child, bool IsLet>
inline constexpr bool is_shared<Shared<Child, IsLet>> = true;

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Child, bool IsLet>
struct Producer<Shared<Child, IsLet>> : ForwardingProducer<Child> {
  static WEFT_HOST_INLINE FlatNode flat_node(const Shared<Child, IsLet>& node) {
    FlatNode own = flat_input(only_child(node));
    if (own.kind == FlatNode::Kind::stage) {
      own.kind = IsLet ? FlatNode::Kind::shared : FlatNode::Kind::reused;
    }
    return own;
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// Whether `N` always lowers to a stage of its own, and never passes on the values of a child. A
/// `let` is identified by the address of its stage's node, so two of them must not share one.
template <class N>
inline constexpr bool is_own_stage = false;
template <element T, class Operation, tree_node... Children>
inline constexpr bool is_own_stage<Map<T, Operation, Children...>> =
    !std::same_as<Operation, Relabel>;
template <tree_node Child, any_shape S, Picks How>
inline constexpr bool is_own_stage<Reindexed<Child, S, How>> = true;
template <tree_node Child, any_shape S, AxisOrder Order>
inline constexpr bool is_own_stage<Permuted<Child, S, Order>> = true;
template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr bool is_own_stage<Reduced<Reducer, Slots, Child>> = true;

/// The `let` of `source`. What is not a stage of its own, such as a tensor, gets one that copies
/// it.
template <tree_node N>
auto let_node(const N& source) {
  if constexpr (is_own_stage<N>) {
    return Shared<N, true>(source);
  } else {
    using S = shape_of_t<N>;
    return let_node(Permuted<N, S, packed_order(axes_besides(0, S::rank))>(source));
  }
}

}  // namespace weft::detail
