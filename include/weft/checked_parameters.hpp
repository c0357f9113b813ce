// Parameters that must keep a rule, as nodes. Scalars are checked at once, and data when it is
// evaluated.
#pragma once

#include <concepts>
#include <limits>

#include <boost/hana/unpack.hpp>

#include <weft/apply.hpp>
#include <weft/engine/diagnostics/bad_parameter.hpp>
#include <weft/engine/nodes/checked.hpp>
#include <weft/kernels/ops/parameter_rules.hpp>

namespace weft::detail {

/// A parameter as a node of `T` that is cheap to use several times.
template <element T, value P>
auto parameter_as(const P& parameter) {
  if constexpr (scalar<P>) {
    return Scalar<T>{static_cast<T>(parameter)};
  } else {
    return operand_as<T>(reusable(parameter), "");
  }
}

inline namespace WEFT_PACK_NAMESPACE {

/// The element of `node` that is broadcast to `place`.
template <tree_node N>
auto element_at(const N& node, const Place& place) {
  typename N::value_type result{};
  evaluate_element(flat_stage<typename N::value_type>(node), place, &result);
  return result;
}

template <element T>
T element_at(const Scalar<T>& node, const Place& /*place*/) {
  return node.value;
}

}  // namespace WEFT_PACK_NAMESPACE

/// Calls `fail(place, values...)` for the first elements that break `Rule`.
template <class Rule, class Fail, tree_node... Nodes>
struct ParameterReport {
  Map<bool, Rule, Nodes...> is_bad;
  Fail fail;

  WEFT_PER_TARGET void operator()() const {
    const auto tree = lowerable(is_bad);
    const auto place = first_set(flat_stage<bool>(tree));
    if (!place) return;
    hana::unpack(children(tree),
                 [&](const auto&... nodes) { fail(*place, element_at(nodes, *place)...); });
  }
};

/// `first`, on condition that it and `others` keep `Rule`. If they do not, `fail` throws.
template <class Rule, class Fail, tree_node First, tree_node... Others>
auto checked_by(Fail fail, const First& first, const Others&... others) {
  using T = typename First::value_type;
  if constexpr ((std::same_as<First, Scalar<T>> && ... && std::same_as<Others, Scalar<T>>)) {
    if (any_lane(Rule{}(Pack<T, 1>(first.value), Pack<T, 1>(others.value)...))) {
      fail(Place{}, first.value, others.value...);
    }
    return first;
  } else {
    using Check = Map<T, CheckParameters<Rule>, Scalar<bool>, First, Others...>;
    using Report = ParameterReport<Rule, Fail, First, Others...>;
    return Checked(Check({}, Scalar<bool>{true}, first, others...),
                   Report{Map<bool, Rule, First, Others...>({}, first, others...), fail});
  }
}

/// The nearest value that `T` has.
template <integer T>
constexpr Scalar<T> clamped_to(WideInteger value) {
  using Limits = std::numeric_limits<T>;
  if (value < Limits::min()) return {Limits::min()};
  return {value > Limits::max() ? Limits::max() : static_cast<T>(value)};
}

}  // namespace weft::detail
