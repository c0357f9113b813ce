// From a tree that a function has built on its variables to the steps that record it, and what the
// functions with rules of their own call when they meet such a tree.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/detail/grad/arrays.hpp>
#include <weft/detail/grad/categorical.hpp>
#include <weft/detail/grad/elementwise.hpp>
#include <weft/evaluation.hpp>
#include <weft/gather.hpp>

namespace weft::detail::reverse {

/// The step for `node`, or else its plain tree if no gradient can pass through it.
template <tree_node N>
auto recorded(const N& node);

/// The plain tree of any node.
template <tree_node N>
auto plain(const N& node) {
  return value_of(recorded(node));
}

/// A node through which no gradient passes, over other children.
template <tree_node N>
struct Rebuilt : Rule {
  N node;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    return parts::with_operands(node, x...);
  }

  template <int I, tree_node... X>
  static constexpr Way way = Way::unknown;
};

// The rule of each kind of node.

template <tree_node N>
Rebuilt<N> rule_of(const N& node) {
  return {{}, node};
}

template <element T, class Operation, tree_node... Children>
Elementwise<T, Operation> rule_of(const Map<T, Operation, Children...>& node) {
  return {{}, node.operation};
}

template <class Reducer, unsigned Slots, tree_node Child>
Reduction<Reducer, Slots> rule_of(const Reduced<Reducer, Slots, Child>& /*node*/) {
  return {};
}

template <tree_node Child, any_shape S, AxisOrder Order>
Permutation<Order, S::rank> rule_of(const Permuted<Child, S, Order>& /*node*/) {
  return {};
}

template <tree_node Child, any_shape S, Picks How>
Reindex<S, How> rule_of(const Reindexed<Child, S, How>& node) {
  return {{}, {slot_extents(node), node.map}};
}

template <std::size_t Slot, any_shape S, tree_node... Sources>
Join<Slot, S> rule_of(const Joined<Slot, S, Sources...>& node) {
  return {{}, node.segments, node.shape};
}

template <array_pass Pass, element T, any_shape S, tree_node... Children>
ArrayPass<Pass, T, S> rule_of(const Computed<Pass, T, S, Children...>& node) {
  return {{}, node.pass, node.shape};
}

// What reports a failed check evaluates its operands again, so it needs their plain trees.

template <class Test, class Fail, tree_node... Nodes>
auto plain_report(const ParameterReport<Test, Fail, Nodes...>& report) {
  return hana::unpack(children(report.is_bad), [&](const Nodes&... node) {
    return ParameterReport<Test, Fail, decltype(plain(node))...>{mapped<bool, Test>(plain(node)...),
                                                                 report.fail};
  });
}

template <tree_node Rows>
auto plain_report(const RowReport<Rows>& report) {
  return RowReport<decltype(plain(report.rows))>{plain(report.rows), report.rule};
}

template <tree_node Indices>
auto plain_report(const IndexReport<Indices>& report) {
  return IndexReport<decltype(plain(report.indices))>{plain(report.indices), report.axis};
}

/// The step for `rule` on the children of `node`.
template <std::derived_from<Rule> R, tree_node N>
auto on_children(const R& rule, const N& node) {
  return hana::unpack(children(node),
                      [&rule](const auto&... child) { return stepped(rule, recorded(child)...); });
}

template <tree_node N>
auto step_for(const N& node) {
  return on_children(rule_of(node), node);
}

template <tree_node Child>
auto step_for(const Shared<Child>& node) {
  return recorded(only_child(node));
}

template <class Recipe>
auto step_for(const Composed<Recipe>& node) {
  return recorded(only_child(node));
}

template <element T, class Operation, tree_node... Children, class Report>
auto step_for(const Checked<Map<T, Operation, Children...>, Report>& node) {
  using Own = Checking<T, Operation, decltype(plain_report(node.report))>;
  return on_children(Own{{}, plain_report(node.report)}, only_child(node));
}

template <element T, std::size_t Slot, tree_node Source, tree_node I>
auto gather_step(const Lines<Slot, Source>& lines, const I& indices) {
  constexpr int rank = shape_of_t<Source>::rank;
  return stepped(Gathering<T, Slot, packed_order(axes_besides(0, rank)), rank>{},
                 recorded(only_child(lines)), recorded(indices));
}

template <element T, std::size_t Slot, tree_node Source, any_shape S, AxisOrder Order, tree_node I>
auto gather_step(const Permuted<Lines<Slot, Source>, S, Order>& lines, const I& indices) {
  return stepped(Gathering<T, Slot, Order, S::rank>{}, recorded(only_child(only_child(lines))),
                 recorded(indices));
}

template <floating T, element Held, tree_node L, tree_node I>
auto step_for(const Map<T, Gather<Held>, Scalar<index_t>, L, I>& node) {
  return gather_step<T>(child_at<1>(children(node)), child_at<2>(children(node)));
}

template <tree_node N>
auto recorded(const N& node) {
  if constexpr (is_step<N> || !traced_node<N>) {
    return node;
  } else {
    return step_for(node);
  }
}

/// The variable `Key`, which has these values.
template <class Key, tree_node N>
auto variable(const N& values) {
  return wrap_node(Step<Variable<Key>, N>({}, values));
}

}  // namespace weft::detail::reverse

namespace weft::detail {

template <class Function, expression... E>
auto trace(const Function& function, const E&... e) {
  return wrap_node(
      reverse::stepped(reverse::Call<Function>{{}, function}, reverse::recorded(node_of(e))...));
}

template <class Function, expression E, class... Parameters>
auto traced_composition(Function /*function*/, const E& e, const Parameters&... parameters) {
  return trace(reverse::Composition<Function, Parameters...>{{parameters...}}, e);
}

template <tree_node N, class... Subscripts>
auto traced_slice(const N& node, const Subscripts&... subscripts) {
  return reverse::stepped(reverse::Slicing<Subscripts...>{{}, {subscripts...}},
                          reverse::recorded(node));
}

/// The type of its body names the variable of a `let`. A body that gives no expression, such as a
/// tuple, has no step to end that variable's scope, so each use is recorded by itself.
template <expression E, class Body>
auto traced_let(const E& e, Body&& body) {
  using Key = std::remove_cvref_t<Body>;
  const auto bound = reverse::recorded(node_of(e));
  if constexpr (!reverse::is_step<std::remove_const_t<decltype(bound)>>) {
    return weft::let(wrap_node(bound), std::forward<Body>(body));
  } else if constexpr (const auto v = reverse::variable<Key>(reverse::value_of(bound));
                       expression<std::invoke_result_t<Body, decltype(v)&>>) {
    const auto result = reverse::recorded(node_of(std::forward<Body>(body)(v)));
    return wrap_node(reverse::stepped(reverse::Scope<Key>{}, bound, result));
  } else {
    const auto shared = wrap_node(bound);
    return std::forward<Body>(body)(shared);
  }
}

template <bool AreLogits, expression Rows, expression Largest>
auto traced_probs(const CheckedRows<AreLogits, Rows, Largest>& parameter) {
  return trace(reverse::Probs<AreLogits>{}, parameter.rows);
}

template <bool AreLogits, expression Rows, expression Largest>
auto traced_logits(const CheckedRows<AreLogits, Rows, Largest>& parameter) {
  return trace(reverse::LogProbs<AreLogits>{}, parameter.rows);
}

template <bool AreLogits, expression Rows, expression Largest>
auto traced_entropy(const CheckedRows<AreLogits, Rows, Largest>& parameter) {
  return trace(reverse::Entropy<AreLogits>{}, parameter.rows);
}

template <Measure M, bool PHasLogits, class... P, bool QHasLogits, class... Q>
auto traced_divergence(std::integral_constant<Measure, M> /*measure*/,
                       const CheckedRows<PHasLogits, P...>& p,
                       const CheckedRows<QHasLogits, Q...>& q) {
  return trace(reverse::Measured<M, PHasLogits, QHasLogits>{}, p.rows, q.rows);
}

}  // namespace weft::detail
