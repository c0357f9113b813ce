// How a node holds its children.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <boost/hana/basic_tuple.hpp>

#include <weft/engine/tree/shared_value.hpp>
#include <weft/kernels/config.hpp>

/// The usual copies, moves and destructor, always inlined. A tree that is used where it is built
/// can be optimised away, but only if no call is given the address of any part of it.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a class.
#define WEFT_INLINED_LIFETIME(Class)              \
  WEFT_HOST_INLINE Class(const Class&) = default; \
  WEFT_HOST_INLINE Class(Class&&) = default;      \
  Class& operator=(const Class&) = default;       \
  Class& operator=(Class&&) = default;            \
  WEFT_HOST_INLINE ~Class() = default
// NOLINTEND(bugprone-macro-parentheses)

namespace weft::detail {

namespace hana = boost::hana;

template <std::size_t I, class Node>
struct InlinedChild {
  WEFT_HOST_INLINE explicit InlinedChild(const Node& original) : node(original) {}
  WEFT_HOST_INLINE explicit InlinedChild(Node&& original) : node(static_cast<Node&&>(original)) {}
  WEFT_INLINED_LIFETIME(InlinedChild);

  Node node;
};

/// In place of a `hana::basic_tuple`, whose members a compiler inlines only as it sees fit.
template <class Indices, class... Nodes>
struct InlinedChildren;

template <std::size_t... I, class... Nodes>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one element.
struct InlinedChildren<std::index_sequence<I...>, Nodes...> : InlinedChild<I, Nodes>... {
  template <class... Given>
    requires(std::same_as<std::remove_cvref_t<Given>, Nodes> && ...)
  WEFT_HOST_INLINE explicit InlinedChildren(Given&&... nodes)
      : InlinedChild<I, Nodes>(static_cast<Given&&>(nodes))... {}
  WEFT_INLINED_LIFETIME(InlinedChildren);
};

template <class... Nodes>
using inlined_children_t = InlinedChildren<std::index_sequence_for<Nodes...>, Nodes...>;

/// Children on the heap, which all the copies of their node share.
template <class... Nodes>
struct BoxedChildren : SharedValue<inlined_children_t<Nodes...>> {
  template <class... Given>
    requires(std::same_as<std::remove_cvref_t<Given>, Nodes> && ...)
  WEFT_HOST_INLINE explicit BoxedChildren(Given&&... nodes)
      : SharedValue<inlined_children_t<Nodes...>>(std::in_place, static_cast<Given&&>(nodes)...) {}
  BoxedChildren() = default;
};

/// The most bytes of children inside a node. Each operator copies or moves its operands, so without
/// a limit the time to build a tree, and to compile that, would grow with the square of its size.
inline constexpr std::size_t most_inlined_bytes = 400;

/// How a node holds children of these types.
template <class... Nodes>
using children_of_t = std::conditional_t<(0 + ... + sizeof(Nodes)) <= most_inlined_bytes,
                                         inlined_children_t<Nodes...>, BoxedChildren<Nodes...>>;

/// Either of the two as a tuple.
template <class Indices, class... Nodes>
WEFT_HOST_INLINE const auto& unboxed(const InlinedChildren<Indices, Nodes...>& children) {
  return children;  // NOLINT(bugprone-return-const-ref-from-parameter): part of the tree.
}

template <class... Nodes>
WEFT_HOST_INLINE const auto& unboxed(const BoxedChildren<Nodes...>& children) {
  return children.get();
}

/// The children of a leaf.
inline constexpr hana::basic_tuple<> no_children{};

/// For `decltype`: the `hana::basic_tuple` with the same elements as either kind of tuple.
template <class... Nodes>
hana::basic_tuple<Nodes...> as_basic_tuple(const hana::basic_tuple<Nodes...>&);
template <class Indices, class... Nodes>
hana::basic_tuple<Nodes...> as_basic_tuple(const InlinedChildren<Indices, Nodes...>&);

/// Child `I` of a tuple.
template <std::size_t I, class Node>
WEFT_HOST_INLINE const Node& child_at(const InlinedChild<I, Node>& children) {
  return children.node;
}

}  // namespace weft::detail

/// This makes them a Hana `Foldable`.
template <std::size_t... I, class... Nodes>
struct boost::hana::unpack_impl<
    weft::detail::InlinedChildren<std::index_sequence<I...>, Nodes...>> {
  template <class Children, class Function>
  static decltype(auto) apply(const Children& children, const Function& function) {
    return function(weft::detail::child_at<I>(children)...);
  }
};
