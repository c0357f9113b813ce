// The record of a function that is being differentiated, and the walk back through it.
//
// A step is one operation whose result depends on a variable. It has a rule, its operands, and its
// value: the plain tree that the function would have built. An operand is another step, or else a
// plain tree, which is a constant.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/detail/grad/cotangent.hpp>

namespace weft::detail::reverse {

/// What a gradient finds on its way to an operand.
enum class Way : std::uint8_t {
  open,
  flat,  ///< The derivative is 0.
  // The operation has no derivative.
  user_function,
  user_reduction,
  rejection_sampler,
  unknown,
};

/// The base of a rule. `rule(values...)` gives the node for its result, and
/// `rule.pull(By<I>{}, g, result, values...)` the `Cotangent` of operand `I`.
struct Rule {
  template <int I, tree_node... Values>
  static constexpr Way way = Way::open;
};

/// Argument `I`.
template <int I, class First, class... Rest>
const auto& nth([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (I == 0) {
    return first;  // NOLINT(bugprone-return-const-ref-from-parameter): part of a step.
  } else {
    return nth<I - 1>(rest...);
  }
}

template <std::derived_from<Rule> R, tree_node... Operands>
struct Step;

template <class N>
inline constexpr bool is_step = false;
template <class R, tree_node... Operands>
inline constexpr bool is_step<Step<R, Operands...>> = true;

/// The plain tree of an operand.
template <tree_node N>
const auto& value_of(const N& operand) {
  if constexpr (is_step<N>) {
    return operand.record.get().value;
  } else {
    return operand;  // NOLINT(bugprone-return-const-ref-from-parameter): part of a step.
  }
}

template <tree_node N>
using value_node_t = std::remove_cvref_t<decltype(value_of(std::declval<const N&>()))>;

template <class R, tree_node... Operands>
using result_t = std::invoke_result_t<const R&, const value_node_t<Operands>&...>;

/// To the function it is a leaf, so each part of a tree is recorded once.
template <std::derived_from<Rule> R, tree_node... Operands>
struct Step {
  using Value = decltype(reused(std::declval<result_t<R, Operands...>>()));
  using value_type = typename Value::value_type;
  static constexpr Residence residence = Value::residence;

  struct Record {
    explicit Record(const R& own, const Operands&... given)
        : rule(own), operands(given...), value(reused(own(value_of(given)...))) {}

    R rule;
    inlined_children_t<Operands...> operands;
    Value value;
  };

  SharedValue<Record> record;
  shape_of_t<Value> shape;

  explicit Step(const R& rule, const Operands&... operands)
      : record(std::in_place, rule, operands...), shape(record.get().value.shape) {}
};

/// A constant that derivatives may read too is held once.
template <tree_node N>
auto as_operand(const N& node) {
  if constexpr (!is_step<N> && floating<typename N::value_type>) {
    return reused(node);
  } else {
    return node;
  }
}

/// The step for `rule`; or only its value, if no gradient can pass through that.
template <std::derived_from<Rule> R, tree_node... Operands>
auto stepped(const R& rule, const Operands&... operands) {
  if constexpr ((is_step<Operands> || ...) &&
                floating<typename result_t<R, Operands...>::value_type>) {
    return Step<R, decltype(as_operand(operands))...>(rule, as_operand(operands)...);
  } else {
    return rule(value_of(operands)...);
  }
}

/// The rule of a variable, whose type `Key` names: an operand of the function, or the `v` of a
/// `let`. The gradients of all its uses are added before they go on.
template <class Key>
struct Variable : Rule {
  template <tree_node N>
  N operator()(const N& values) const {
    return values;
  }
};

/// The rule of a `let`, whose operands are what its variable stands for, and its body.
template <class Key>
struct Scope : Rule {
  template <tree_node Bound, tree_node Body>
  Body operator()(const Bound& /*bound*/, const Body& body) const {
    return body;
  }
};

// A walk gives the terms that it has found for each variable, as a tree of these four.

struct NoTerms {};

template <class Key, tree_node G>
struct Term {
  G values;
};

template <class A, class B>
struct BothTerms {
  A first;
  B second;
};

template <class Key, class Terms>
struct TermsBesides {
  Terms terms;
};

template <class A, class B>
auto joined(A first, B second) {
  if constexpr (std::same_as<A, NoTerms>) {
    return second;
  } else if constexpr (std::same_as<B, NoTerms>) {
    return first;
  } else {
    return BothTerms<A, B>{std::move(first), std::move(second)};
  }
}

template <class A, class B, class... Rest>
auto joined(A first, B second, Rest... rest) {
  return joined(joined(std::move(first), std::move(second)), std::move(rest)...);
}

/// How many of `Terms` are for the variable `Key`.
template <class Key, class Terms>
inline constexpr int term_count = 0;
template <class Key, tree_node G>
inline constexpr int term_count<Key, Term<Key, G>> = 1;
template <class Key, class A, class B>
inline constexpr int term_count<Key, BothTerms<A, B>> = term_count<Key, A> + term_count<Key, B>;
template <class Key, class Hidden, class Terms>
inline constexpr int term_count<Key, TermsBesides<Hidden, Terms>> =
    std::same_as<Key, Hidden> ? 0 : term_count<Key, Terms>;

/// How many are for any variable.
template <class Terms>
inline constexpr int all_terms = 0;
template <class Key, tree_node G>
inline constexpr int all_terms<Term<Key, G>> = 1;
template <class A, class B>
inline constexpr int all_terms<BothTerms<A, B>> = all_terms<A> + all_terms<B>;
template <class Hidden, class Terms>
inline constexpr int all_terms<TermsBesides<Hidden, Terms>> =
    all_terms<Terms> - term_count<Hidden, Terms>;

/// The sum of the terms for `Key`, of which there is at least one.
template <class Key, class Terms>
auto sum_of(const Terms& all) {
  if constexpr (requires { all.values; }) {
    return all.values;
  } else if constexpr (requires { all.terms; }) {
    return sum_of<Key>(all.terms);
  } else if constexpr (term_count<Key, decltype(all.first)> == 0) {
    return sum_of<Key>(all.second);
  } else if constexpr (term_count<Key, decltype(all.second)> == 0) {
    return sum_of<Key>(all.first);
  } else {
    return added(sum_of<Key>(all.first), sum_of<Key>(all.second));
  }
}

/// The walk from one step down.
template <class S, class Places = void>
struct Walk {
  static constexpr Way obstacle = Way::open;
};

template <class R, tree_node... Operands>
struct Walk<Step<R, Operands...>>
    : Walk<Step<R, Operands...>, std::make_integer_sequence<int, sizeof...(Operands)>> {};

template <class G>
concept any_cotangent = std::derived_from<G, Cotangent<decltype(G::values)>>;

/// The terms that `g` at `operand` gives.
template <tree_node N, any_cotangent G>
auto terms_of([[maybe_unused]] const N& operand, [[maybe_unused]] const G& g) {
  if constexpr (is_step<N>) {
    return Walk<N>::from(operand.record.get(), g);
  } else {
    return NoTerms{};
  }
}

template <class R, tree_node... Operands, int... I>
struct Walk<Step<R, Operands...>, std::integer_sequence<int, I...>> {
  using Record = typename Step<R, Operands...>::Record;

  template <int Place, tree_node Operand>
  static constexpr Way way_to =
      is_step<Operand> ? R::template way<Place, value_node_t<Operands>...> : Way::flat;

  /// An operation without a derivative that the walk would meet, if there is one.
  static constexpr Way obstacle = [] {
    for (const Way way :
         {(way_to<I, Operands> == Way::open ? Walk<Operands>::obstacle : way_to<I, Operands>)...}) {
      if (way > Way::flat) return way;
    }
    return Way::open;
  }();

  template <tree_node G>
  static auto from(const Record& record, const Cotangent<G>& g) {
    if constexpr ((0 + ... + (way_to<I, Operands> == Way::open)) > 1) {
      const auto shared = g.with(reused(g.values));
      return joined(through<I, Operands>(record, shared)...);
    } else {
      return joined(NoTerms{}, through<I, Operands>(record, g)...);
    }
  }

 private:
  template <int Place, tree_node Operand, tree_node G>
  static auto through([[maybe_unused]] const Record& record,
                      [[maybe_unused]] const Cotangent<G>& g) {
    if constexpr (way_to<Place, Operand> == Way::open) {
      return terms_of(child_at<Place>(record.operands),
                      record.rule.pull(By<Place>{}, g, record.value,
                                       value_of(child_at<I>(record.operands))...));
    } else {
      return NoTerms{};
    }
  }
};

template <class Key, tree_node N>
struct Walk<Step<Variable<Key>, N>> {
  static constexpr Way obstacle = Way::open;

  template <any_cotangent G>
  static auto from(const typename Step<Variable<Key>, N>::Record& record, const G& g) {
    auto values = settled(g, record.value.shape);
    return Term<Key, decltype(values)>{std::move(values)};
  }
};

template <class Key, tree_node Bound, tree_node Body>
struct Walk<Step<Scope<Key>, Bound, Body>> {
  static constexpr Way obstacle =
      Walk<Body>::obstacle != Way::open ? Walk<Body>::obstacle : Walk<Bound>::obstacle;

  template <tree_node G>
  static auto from(const typename Step<Scope<Key>, Bound, Body>::Record& record,
                   const Cotangent<G>& g) {
    auto inner = terms_of(child_at<1>(record.operands), g);
    if constexpr (term_count<Key, decltype(inner)> == 0) {
      return inner;
    } else {
      const Bound& bound = child_at<0>(record.operands);
      auto outer = terms_of(bound, Cotangent{sum_of<Key>(inner), slot_extents(bound)});
      return joined(TermsBesides<Key, decltype(inner)>{std::move(inner)}, std::move(outer));
    }
  }
};

}  // namespace weft::detail::reverse

namespace weft::detail {

template <class R, tree_node... Operands>
inline constexpr bool is_traced<reverse::Step<R, Operands...>> = true;
template <class R, tree_node... Operands>
inline constexpr bool has_parts<reverse::Step<R, Operands...>> = true;

}  // namespace weft::detail
