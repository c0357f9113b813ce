// The gradient on its way from a result down to the operands, and how it undoes broadcasting.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <weft/detail/folds.hpp>
#include <weft/engine/nest/gradient_sites.hpp>
#include <weft/kernels/ops/chain_rule.hpp>

namespace weft::detail::reverse {

/// The type that the gradient by a node is computed in.
template <tree_node N>
using real_of_t = computed_t<typename N::value_type>;

using parts::varying;

template <tree_node N>
PerAxis slot_extents(const N& node) {
  return in_slots(node.shape.extents(), 1);
}

template <class N>
inline constexpr bool is_constant = std::same_as<N, Scalar<typename N::value_type>>;

/// More nodes than this are held once and computed by a stage of their own, if several read them.
inline constexpr int most_repeated_nodes = 7;

/// The nodes that each reader of `N` would compute for itself.
template <class N>
inline constexpr int repeated_nodes =
    is_stored<N> || is_shared<N> || is_constant<N> ? 1 : most_repeated_nodes + 1;
template <element T, class Operation, tree_node... Children>
  requires(Operation::cost == Cost::low)
inline constexpr int repeated_nodes<Map<T, Operation, Children...>> =
    (1 + ... + repeated_nodes<Children>);
template <tree_node Child, any_shape S, AxisOrder Order>
inline constexpr int repeated_nodes<Permuted<Child, S, Order>> = repeated_nodes<Child>;

/// `node` in a form that is cheap to read in several places.
template <tree_node N>
auto reused(const N& node) {
  if constexpr (repeated_nodes<N> > most_repeated_nodes) {
    return Shared<N>(node);
  } else {
    return node;
  }
}

/// The node for `Operation` on operands that it takes as they are.
template <element T, class Operation, tree_node... Operands>
Map<T, Operation, Operands...> mapped(const Operands&... operands) {
  return Map<T, Operation, Operands...>(Operation{}, operands...);
}

/// `node` as `T`. Here and below, arithmetic on constants is done at once.
template <std::floating_point T, tree_node N>
auto converted(const N& node) {
  if constexpr (std::same_as<typename N::value_type, T>) {
    return node;
  } else if constexpr (is_constant<N>) {
    return Scalar<T>{static_cast<T>(node.value)};
  } else if constexpr (std::same_as<real_of_t<N>, T>) {
    return mapped<T, Relabel>(node);
  } else {
    return mapped<T, Cast<T>>(node);
  }
}

template <std::same_as<float> T, tree_node N>
  requires std::same_as<typename N::value_type, float>
N converted(const Map<double, Cast<double>, N>& widened) {
  return only_child(widened);
}

/// The product of the chain rule; see `Chained`.
template <bool Selects = false, tree_node G, tree_node Slope>
auto chained(const G& gradient, const Slope& slope) {
  using T = typename G::value_type;
  if constexpr (is_constant<G> && is_constant<Slope>) {
    const bool is_cut = gradient.value == 0 || (Selects && slope.value == 0);
    return Scalar<T>{is_cut ? T{0} : gradient.value * slope.value};
  } else {
    return mapped<T, Chained<Selects>>(gradient, slope);
  }
}

template <tree_node G>
auto negated(const G& gradient) {
  if constexpr (is_constant<G>) {
    return G{-gradient.value};
  } else {
    return mapped<typename G::value_type, Negate>(gradient);
  }
}

/// The gradient by some node: `values`, broadcast to `extents`, and then summed along each axis
/// where the node has a dynamic extent of 1. Elementwise rules commute with that sum, so it is put
/// off until another rule or an operand needs it. `values` has no more axes than the node.
template <tree_node G>
struct Cotangent {
  G values;
  PerAxis extents;

  /// Other values for the same extents.
  template <tree_node Other>
  [[nodiscard]] Cotangent<Other> with(const Other& others) const {
    return {others, extents};
  }
};

template <tree_node G>
Cotangent(G, PerAxis) -> Cotangent<G>;

/// One whose type says that it has its node's shape, so that no sum is put off.
template <tree_node G>
struct Settled : Cotangent<G> {};

/// A `placing_pass`, for the gradient of the view that `select` gives.
template <std::copy_constructible Select>
struct Placing {
  static constexpr const char* name = "place";
  Select select;
};

template <class N>
inline constexpr bool is_placed = false;
template <placing_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr bool is_placed<Computed<Pass, T, S, Children...>> = true;

/// The sum of two settled gradients by one node. Those of its slices all go to one array.
template <tree_node A, tree_node B>
auto added(const A& a, const B& b) {
  if constexpr (is_placed<A>) {
    return a.with_children(added(child_at<0>(children(a)), b), child_at<1>(children(a)));
  } else if constexpr (is_placed<B>) {
    return added(b, a);
  } else if constexpr (is_constant<A> && is_constant<B>) {
    return A{a.value + b.value};
  } else {
    return mapped<typename A::value_type, Add>(a, b);
  }
}

/// How often broadcasting repeats each of a cotangent's values along `slots`.
template <tree_node G>
auto repeats_along(const Cotangent<G>& g, unsigned slots) {
  const PerAxis own = slot_extents(g.values);
  typename G::value_type repeats = 1;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (has_slot(slots, slot) && own[slot] == 1)
      repeats *= static_cast<typename G::value_type>(g.extents[slot]);
  }
  return repeats;
}

/// `node` with no more than its last `Rank` axes.
template <int Rank, tree_node N>
auto with_last_axes(const N& node) {
  if constexpr (shape_of_t<N>::rank > Rank) {
    return with_axes<axes_besides(~all_slots(Rank), shape_of_t<N>::rank)>(node);
  } else {
    return node;
  }
}

/// The cotangent of an `Operand` that was broadcast to a node which varies in the slots `Varying`,
/// from `g` at that node.
template <tree_node Operand, unsigned Varying, tree_node G>
auto unbroadcast(const Cotangent<G>& g) {
  using T = typename G::value_type;
  constexpr unsigned slots = Varying & ~varying<Operand>;
  PerAxis extents = g.extents;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (has_slot(slots, slot)) extents[slot] = 1;
  }
  const auto sums = [&] {
    if constexpr (slots == 0) {
      return g.values;
    } else if constexpr ((slots & varying<G>) == 0) {
      return chained(Scalar<T>{repeats_along(g, slots)}, g.values);
    } else {
      return chained(Scalar<T>{repeats_along(g, slots)},
                     converted<T>(Reduced < SumOf<T>, slots & varying<G>, G > (g.values)));
    }
  }();
  return Cotangent{with_last_axes<shape_of_t<Operand>::rank>(converted<real_of_t<Operand>>(sums)),
                   extents};
}

/// The static extents of `S` in the axes of `G`, but 1 where those of `G` are.
template <any_shape G, any_shape S>
struct SettledRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : G::static_extents) {
      const std::size_t axis = result.rank + S::rank - G::rank;
      result.push_back(extent == 1 ? 1 : S::static_extents[axis]);
    }
    return result;
  }();
};

/// The gradient by a node of this shape, with no sum put off. Along each axis it has the node's
/// extent, or else a static 1.
template <tree_node G, any_shape S>
auto settled(const Cotangent<G>& g, const S& shape) {
  const PerAxis own = in_slots(shape.extents(), 1);
  unsigned slots = 0;
  for (std::size_t slot = 0; slot != max_rank; ++slot) slots |= own[slot] == 1 ? 1U << slot : 0U;
  if constexpr (is_constant<G>) {
    return chained(G{repeats_along(g, slots)}, g.values);
  } else if constexpr (is_static<S> && is_static<shape_of_t<G>>) {
    return g.values;
  } else {
    using Own = shape_from_t<SettledRule<shape_of_t<G>, S>>;
    AxisArray<Own> extents = from_slots<Own::rank>(own);
    for (std::size_t axis = 0; axis != extents.size(); ++axis) {
      if (Own::static_extents[axis] == 1) extents[axis] = 1;
    }
    return Unstretched<G, Own>(Own(Trusted{}, extents), repeats_along(g, slots), g.values);
  }
}

template <tree_node G, any_shape S>
G settled(const Settled<G>& g, const S& /*shape*/) {
  return g.values;
}

/// Settled `values` in the whole of their node's shape.
template <tree_node G, any_shape S>
auto expanded(const G& values, const S& shape) {
  if constexpr (std::same_as<shape_of_t<G>, S>) {
    return values;
  } else {
    return reindex_node<S, Picks::by_broadcast>(
        values, stretching(values.shape.extents(), shape.extents()));
  }
}

/// The gradient by `node`, as an expression of its shape.
template <tree_node G, tree_node N>
auto whole(const Cotangent<G>& g, const N& node) {
  return wrap_node(expanded(settled(g, node.shape), node.shape));
}

/// The cotangent that is `values`, which broadcast with `operand` and are summed to its shape.
template <expression E, tree_node Operand>
auto cotangent_of(const E& values, const Operand& operand) {
  const auto extents = broadcast_shapes("grad", values.shape(), operand.shape).extents();
  return unbroadcast<Operand, varying<node_t<E>>>(Cotangent{node_of(values), in_slots(extents, 1)});
}

/// `a * b` for expressions, but 0 where either is 0.
template <expression A, expression B>
auto weighted(const A& a, const B& b) {
  return apply_operation<Chained<true>>(a, b);
}

}  // namespace weft::detail::reverse
