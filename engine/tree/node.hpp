// What every node of a tree has. Each kind of node has a file in engine/nodes.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/engine/shape/shape.hpp>
#include <weft/engine/tree/children.hpp>
#include <weft/engine/tree/residence.hpp>

namespace weft::detail {

/// Any node of a tree. It also has a `residence` and, unless it is a leaf, `children`.
template <class N>
concept tree_node =
    element<typename N::value_type> && any_shape<std::remove_const_t<decltype(N::shape)>>;

/// What a forwarding reference to a node deduces.
template <class N>
concept tree_node_reference = tree_node<std::remove_cvref_t<N>>;

/// A forwarding reference to a `Node`.
template <class N, class Node>
concept forwarded = std::same_as<std::remove_cvref_t<N>, Node>;

/// The `Shape` type of a node.
template <tree_node N>
using shape_of_t = std::remove_const_t<decltype(N::shape)>;

/// The children of a node, as a Hana tuple. Every pass over a tree descends through this.
template <tree_node N>
WEFT_HOST_INLINE const auto& children(const N& node) {
  if constexpr (requires { node.children; }) {
    return unboxed(node.children);
  } else {
    return no_children;
  }
}

/// Their types, as those of a `hana::basic_tuple`.
template <tree_node N>
using children_t = decltype(as_basic_tuple(children(std::declval<const N&>())));

/// The child of a node that has one.
template <tree_node N>
WEFT_HOST_INLINE const auto& only_child(const N& node) {
  return child_at<0>(children(node));
}

template <class N, class Children>
inline constexpr bool has_with_children = false;
template <class N, class... Children>
inline constexpr bool has_with_children<N, hana::basic_tuple<Children...>> =
    requires(const N& node, const Children&... others) { node.with_children(others...); };

/// A node whose `with_children` gives the same node over other children, of the same shapes and
/// element types. A pass that rewrites a tree leaves any other node, and all below it, as it is.
template <class N>
concept rewritable = tree_node<N> && has_with_children<N, children_t<N>>;

/// Whether `N` is elements in memory.
template <class N>
inline constexpr bool is_stored = false;

template <class Children>
inline constexpr bool any_has_parts = false;

/// Whether the subtree of `N` has a node that cannot be lowered. engine/parts turns its statement
/// into others that can.
template <class N>
inline constexpr bool has_parts = any_has_parts<children_t<N>>;

template <class... Children>
inline constexpr bool any_has_parts<hana::basic_tuple<Children...>> = (has_parts<Children> || ...);

template <class Children>
inline constexpr bool any_is_traced = false;

template <class N>
inline constexpr bool is_traced = any_is_traced<children_t<N>>;

template <class... Children>
inline constexpr bool any_is_traced<hana::basic_tuple<Children...>> = (is_traced<Children> || ...);

/// A tree that depends on an operand of a function that is being differentiated. It is never
/// evaluated, but only rewritten. It counts as having parts, which spares other trees the test.
template <class N>
concept traced_node = has_parts<N> && is_traced<N>;

/// What the values of a node are made from. A summary, such as `sqrt(sum(x) / n)`, is made from
/// reductions and scalars alone.
enum class Origin : std::uint8_t { scalars, summary, arrays };

template <class Children>
inline constexpr Origin joint_origin = Origin::arrays;

/// Unless its kind says otherwise, a leaf is an array, and any other node has the greatest `Origin`
/// among its children, in the order of that enum.
template <tree_node N>
inline constexpr Origin origin_of = joint_origin<children_t<N>>;

template <tree_node First, tree_node... Others>
inline constexpr Origin joint_origin<hana::basic_tuple<First, Others...>> = [] {
  Origin origin = origin_of<First>;
  ((origin = origin_of<Others> > origin ? origin_of<Others> : origin), ...);
  return origin;
}();

}  // namespace weft::detail
