// Weights as `probs` or `logits`, and the check of a row of either.
#pragma once

#include <limits>
#include <utility>

#include <weft/checked_parameters.hpp>
#include <weft/engine/diagnostics/bad_distribution.hpp>
#include <weft/engine/nodes/line_mapped.hpp>
#include <weft/kernels/ops/probability.hpp>
#include <weft/operators.hpp>
#include <weft/reductions.hpp>

namespace weft {
namespace detail {

inline constexpr double plus_infinity = std::numeric_limits<double>::infinity();

/// What `probs` and `logits` give: their values, and which of the two they are. The values are
/// floats, except that logits stay 64-bit integers until their row's largest has been subtracted.
template <tree_node Node, bool AreLogits>
struct Parameter {
  using value_type = floating_t<typename Node::value_type>;
  using shape_type = shape_of_t<Node>;
  static constexpr bool has_logits = AreLogits;
  Node node;
};

template <class P>
inline constexpr bool is_parameter = false;
template <tree_node Node, bool AreLogits>
inline constexpr bool is_parameter<Parameter<Node, AreLogits>> = true;

/// `probs(...)` or `logits(...)`.
template <class P>
concept probs_or_logits = is_parameter<P>;

template <bool AreLogits, value E>
auto make_parameter(const E& x) {
  using Given = promoted_t<E>;
  using T =
      std::conditional_t<AreLogits && wide_integers<E>, canonical_t<Given>, floating_t<Given>>;
  const auto node = parameter_as<T>(x);
  return Parameter<std::remove_const_t<decltype(node)>, AreLogits>{node};
}

/// Gives the compile error for a parameter that is not marked as either.
template <value E>
auto unmarked_parameter(const E& x) {
  static_assert(never<E>, "weft: say what the parameter holds, with probs(p) or logits(z)");
  return make_parameter<false>(x);
}

/// Throws for the first of `rows` that breaks `rule`.
template <tree_node Rows>
struct RowReport {
  Rows rows;
  RowRule rule;

  WEFT_PER_TARGET void operator()() const {
    report_bad_row(flat_stage<typename Rows::value_type>(lowerable(rows)), rule);
  }
};

/// Whether `S` has an axis of categories; if not, this gives the one compile error.
template <any_shape S>
constexpr bool has_categories() {
  static_assert(S::rank > 0, "weft: the categories lie along the last axis, so rank 0 has none");
  return S::rank > 0;
}

/// The largest of each row, which carries the check of the whole row: NaN, +inf and a row of zero
/// weights all show in it. `condition` is whatever else the rule asks.
template <expression E, expression... Condition>
auto checked_largest(const E& rows, const RowRule& rule, const Condition&... condition) {
  check_row_length(rows.shape().extents(), rule);
  const auto largest = reusable(fold_slots<LargestWeight<lane_type_t<E>>, last_axis>(rows));
  const auto is_usable =
      largest > (rule.has_logits ? -plus_infinity : 0) && largest < plus_infinity;
  const auto checking = combine_operands<typename E::value_type>(
      Require{}, Scalar<bool>{true}, node_of(largest), node_of((is_usable && ... && condition)));
  return reusable(wrap_node(Checked(node_of(checking), RowReport<node_t<E>>{node_of(rows), rule})));
}

/// For each row, whether no weight is negative.
template <expression E>
auto is_never_negative(const E& weights) {
  return fold_slots<Extreme<lane_type_t<E>, false>, last_axis>(weights) >= 0;
}

/// Rows of weights or logits that have been checked, and the largest of each. What is derived from
/// them is relative to that largest, so that its sum is in range.
template <bool AreLogits, expression Rows, expression Largest>
struct CheckedRows {
  using value_type = typename Rows::value_type;
  Rows rows;
  Largest largest;

  /// What logarithms are multiplied by beside `large_weights()`. They then cannot overflow, and the
  /// product of the two is a quarter of its true value, which cannot either.
  static constexpr value_type log_scale = 1 / (4 * unit_weight<value_type>);

  /// The same rows, to be computed in `T`.
  template <std::floating_point T>
  [[nodiscard]] auto in() const {
    return CheckedRows<AreLogits, decltype(as_type<T>(rows)), decltype(as_type<T>(largest))>{
        as_type<T>(rows), as_type<T>(largest)};
  }

  /// The weights, of which the largest is 1.
  [[nodiscard]] auto weights() const {
    if constexpr (AreLogits) {
      return reusable(apply_operation<ExpOfNonpositive>(rows - largest));
    } else {
      return reusable(rows / largest);
    }
  }

  /// The weights, of which the largest is `unit_weight`.
  [[nodiscard]] auto large_weights() const {
    if constexpr (AreLogits) {
      return apply_operation<WeightOfLogit>(rows - largest);
    } else {
      return reusable(apply_operation<WeightOfRatio>(rows, largest));
    }
  }

  /// The logarithms of `weights()`; -inf for a zero weight, but not for one that has underflowed.
  [[nodiscard]] auto logs() const {
    if constexpr (AreLogits) {
      return rows - largest;
    } else {
      return apply_operation<LogRatio>(rows, largest, log(largest));
    }
  }

  /// `logs()` times `log_scale`.
  [[nodiscard]] auto small_logs() const {
    if constexpr (AreLogits) {
      return apply_operation<ScaledDifference>(rows, largest, log_scale);
    } else {
      return logs() * log_scale;
    }
  }

  /// The sum of `weights()` less 1, in double.
  [[nodiscard]] auto others() const { return share_of_others<last_axis>(large_weights()); }

  /// The logarithm of the sum of `weights()`, in double.
  [[nodiscard]] auto log_total() const { return log1p(others()); }

  /// The weighted sum over each row of `x`, which has been multiplied by `log_scale`. A sum of
  /// doubles might overflow, so for them it is the mean.
  template <expression X>
  [[nodiscard]] auto total(const X& x) const {
    using Reducer = std::conditional_t<takes_mean, DoubleSum<true>, Sum<float>>;
    return fold_slots<Reducer, last_axis>(apply_operation<ExpectedTerm>(large_weights(), x));
  }

  /// Such a `total` as the expectation of the unscaled values, in double.
  template <expression Total>
  [[nodiscard]] auto expectation(const Total& weighted) const {
    return own_product(weighted / (1 + others()), 4 * (takes_mean ? count_of<last_axis>(rows) : 1));
  }

 private:
  static constexpr bool takes_mean = std::same_as<value_type, double>;
};

/// The values of a parameter as rows of floats.
template <expression E>
auto floating_rows(const E& given) {
  if constexpr (E::rank > 0 && wide_integers<E>) {
    return reusable(shift_invariant<last_axis>(given));
  } else {
    return given;
  }
}

/// The rows of `parameter`, whose errors bear the name `operation`.
template <probs_or_logits P>
auto checked_rows(const P& parameter, const char* operation) {
  const auto x = floating_rows(wrap_node(parameter.node));
  const auto with = [&x]<expression Largest>(const Largest& largest) {
    return CheckedRows<P::has_logits, std::remove_const_t<decltype(x)>, Largest>{x, largest};
  };
  if constexpr (!has_categories<typename P::shape_type>()) {
    return checked_rows(make_parameter<false>(x(newaxis)), operation);
  } else if constexpr (P::has_logits) {
    return with(checked_largest(x, {operation, true}));
  } else {
    return with(checked_largest(x, {operation}, is_never_negative(x)));
  }
}

}  // namespace detail

/// Marks the parameter of a distribution as probabilities. Those of a `Categorical` are weights,
/// which need not sum to 1.
template <detail::value E>
auto probs(const E& p) {
  return detail::make_parameter<false>(p);
}

/// Marks the parameter of a distribution as logits: the logarithms of a `Categorical`'s weights, or
/// of a `Bernoulli`'s odds.
template <detail::value E>
auto logits(const E& z) {
  return detail::make_parameter<true>(z);
}

}  // namespace weft
