// A site is the type of a node together with the axes that its slots stand for. Subtrees that have
// the same site share their code, and the guard finds out which of them also have the same values.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/engine/nest/axes.hpp>
#include <weft/engine/nodes/composed.hpp>
#include <weft/engine/nodes/permuted.hpp>
#include <weft/engine/nodes/shared.hpp>

namespace weft::detail::nest {

enum class SiteKind : std::uint8_t {
  constant,
  array,      ///< Elements in memory.
  offsets,    ///< Each element is its own offset or address.
  operation,  ///< It is applied to the values of its children.
  pass,       ///< It has the values of its child.
  fold,
  store,
  statement,  ///< Its children are stores.
};

/// What the outline of a nest needs to know of a site, apart from its children.
struct SiteFacts {
  SiteKind kind = SiteKind::pass;
  Binding binding = 0;
  Binding folded = 0;  ///< The axes that a fold reduces.
  int words = 0;       ///< What it takes in a record.
  int widest = 4;      ///< The bytes in the widest lanes that it works on.
  int narrowest = 8;
  int work = 0;  ///< Roughly, its instructions for one register.
  /// Whether law 5 forbids repeating it under a broadcast.
  bool is_costly = false;
  /// Whether it is worth not repeating all the same, as a division is.
  bool is_slow = false;
  bool is_let = false;
  bool is_sibling = false;  ///< Whether it is one of several results of a `grad`.
  bool is_check = false;
  /// Whether its result depends on the order of its terms.
  bool rounds = false;
  /// Whether, besides, it is a sum or a product.
  bool is_sum = false;
  /// Whether it takes its terms again if a partial leaves its range.
  bool may_repeat = false;
  bool has_positions = false;  ///< Whether it gives the position of a term.
  bool holds_function = false;
  bool is_scalar = false;
  bool draws = false;    ///< Whether its offsets are those of random words.
  bool repeats = false;  ///< Whether it has its child's values several times.
  /// Whether a dynamic extent of 1 may make it the same all along its last axis.
  bool may_be_column = false;
};

/// A tree with more nodes than this, counting each use of a subtree, is left to the planner.
inline constexpr int most_nodes = 1500;

template <class... S>
struct Sites {};

template <class... Child>
constexpr auto numbers_of(Sites<Child...> /*children*/) {
  return std::make_integer_sequence<int, sizeof...(Child)>{};
}

inline namespace WEFT_PACK_NAMESPACE {

/// A site has `facts`, and `child<I>(node)` for each of its `Children`. If it holds data, it also
/// has `same(a, b)`, and `write(node, words)` or an `origin` and a `stride`. This base gives the
/// rest.
template <class N, Binding B, class... ChildSites>
struct BasicSite {
  using Node = N;
  using Children = Sites<ChildSites...>;
  static constexpr Binding binding = B;
  static constexpr int width = width_of(B);
  static constexpr bool is_known = (ChildSites::is_known && ...);
  static constexpr int nodes = std::min((1 + ... + ChildSites::nodes), most_nodes + 1);

  template <std::size_t I>
  static WEFT_HOST_INLINE const auto& child(const N& node) {
    return child_at<I>(children(node));
  }

  /// Whether two nodes hold the same data, their children aside.
  static WEFT_HOST_INLINE bool same(const N& /*a*/, const N& /*b*/) { return true; }
};

/// Unless sites.hpp has a kind of node, a statement with one is left to the planner.
template <class N, Binding B>
struct Site : BasicSite<N, B> {
  static constexpr bool is_known = false;
};

/// The first node from `N` down that does more than name or rearrange its child, with its binding.
template <tree_node N, Binding B>
struct Unwrapped {
  using Node = N;
  static constexpr Binding binding = B & varying_slots<shape_of_t<N>>;
};

template <tree_node Child, Binding B>
struct Unwrapped<Shared<Child>, B> : Unwrapped<Child, B> {};

template <class Recipe, Binding B>
struct Unwrapped<Composed<Recipe>, B> : Unwrapped<typename Recipe::type, B> {};

template <element T, tree_node Child, Binding B>
struct Unwrapped<Map<T, Relabel, Child>, B> : Unwrapped<Child, B> {};

/// The binding of the source of a permutation whose result has the binding `result`.
constexpr Binding binding_under(const IndexMap& map, Binding result) {
  Binding source = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    const AxisMap& index = map[static_cast<std::size_t>(slot)];
    if (index.step != 0) source |= in_slot(axis_at(result, static_cast<int>(index.slot)), slot);
  }
  return source;
}

template <tree_node Child, any_shape S, AxisOrder Order, Binding B>
struct Unwrapped<Permuted<Child, S, Order>, B>
    : Unwrapped<Child, binding_under(Permuted<Child, S, Order>::map, B)> {};

/// The site of `N` where its slots stand for the axes in `B`.
template <tree_node N, Binding B>
using site_t = Site<typename Unwrapped<N, B>::Node, Unwrapped<N, B>::binding>;

/// The `Node` below the wrappers around it.
template <class Node, class Wrapped>
WEFT_HOST_INLINE const Node& unwrapped(const Wrapped& node) {
  if constexpr (std::same_as<Node, Wrapped>) {
    return node;  // NOLINT(bugprone-return-const-ref-from-parameter): part of the tree.
  } else {
    return unwrapped<Node>(only_child(node));
  }
}

/// The node of child `I` of the site `S`, whose own site is `Child`.
template <class S, class Child, std::size_t I>
WEFT_HOST_INLINE const typename Child::Node& child_node(const typename S::Node& node) {
  return unwrapped<typename Child::Node>(S::template child<I>(node));
}

template <class S, class Children = typename S::Children>
struct Subtrees;

template <class S, class... Child>
struct Subtrees<S, Sites<Child...>> {
  using Node = typename S::Node;

  /// Whether two subtrees have the same values, since they hold the same data throughout.
  static bool are_same(const Node& a, const Node& b) {
    return &a == &b || (S::same(a, b) && below(a, b, std::index_sequence_for<Child...>{}));
  }

 private:
  template <std::size_t... I>
  static WEFT_HOST_INLINE bool below([[maybe_unused]] const Node& a, [[maybe_unused]] const Node& b,
                                     std::index_sequence<I...> /*children*/) {
    return (Subtrees<Child>::are_same(child_node<S, Child, I>(a), child_node<S, Child, I>(b)) &&
            ...);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::nest
