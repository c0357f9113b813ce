// Distributions. Like softmax they are compositions, which row fusion makes one kernel.
#pragma once

#include <utility>

#include <weft/multinomial.hpp>
#include <weft/rearrange.hpp>
#include <weft/truncation.hpp>

namespace weft {
namespace detail {

/// The one way in to what a distribution keeps to itself.
struct Divergence;

/// A scalar or an expression as an expression that is cheap to use several times.
template <value X>
auto outcome(const X& x) {
  return reusable(wrap_node(node_of(x)));
}

/// Throws in the name of `log_prob` unless `x` broadcasts with the batch. A clash of static extents
/// is left for the first operation on both to report.
template <any_shape S, value X>
void check_outcome_shape(const S& batch, const X& x) {
  if constexpr (expression<X>) {
    if constexpr (broadcasts_with<S, typename X::shape_type>) {
      broadcast_shapes("log_prob", batch, x.shape());
    }
  }
}

/// Whether the last static extents of two shapes may be equal.
template <any_shape A, any_shape B>
constexpr bool may_have_same_categories() {
  const index_t a = A::static_extents.back();
  const index_t b = B::static_extents.back();
  return a == b || a == dyn || b == dyn;
}

/// The parameter of a `Bernoulli`, checked.
template <probs_or_logits P>
auto checked_chance(const P& parameter) {
  if constexpr (P::has_logits) {
    const auto logit = as_type<typename P::value_type>(wrap_node(parameter.node));
    return wrap_node(checked_by<LogitRule>(throw_bad_logit, node_of(logit)));
  } else {
    return wrap_node(checked_by<ProbabilityRule>(throw_bad_probability, parameter.node));
  }
}

/// The second of two parameters as a node; or else the one compile error, and a scalar to stand in.
template <std::floating_point T, value A, value B>
auto parameter_beside(const A& /*first*/, const B& second) {
  if constexpr (shapes_broadcast<shape_t<A>, shape_t<B>>) {
    return parameter_as<T>(second);
  } else {
    static_assert(shapes_broadcast<shape_t<A>, shape_t<B>>, "weft: cannot broadcast these shapes");
    return Scalar<T>{1};
  }
}

/// The `mean` of a `Normal`, checked.
template <tree_node Node>
auto checked_location(const Node& mean) {
  return wrap_node(checked_by<LocationRule>(throw_mean_not_finite, mean));
}

/// A parameter that must be positive and finite, as a concentration must, checked. `name` starts
/// its error.
template <tree_node Node>
auto checked_positive(const Node& parameter, const char* name) {
  return wrap_node(checked_by<ConcentrationRule>(NotPositive{name}, parameter));
}

/// The type of such a parameter.
template <tree_node Node>
using positive_t = decltype(checked_positive(std::declval<Node>(), ""));

}  // namespace detail

/// A distribution over the indices of the last axis; the other axes are its batch. Evaluation
/// throws `ValueError` for weights that `multinomial` would refuse, for a logit that is NaN or
/// +inf, and for a row of only -inf.
template <detail::probs_or_logits P>
class Categorical {
 public:
  /// The floating type of its results.
  using value_type = typename P::value_type;

  /// From `probs(weights)` or `logits(z)`.
  explicit Categorical(const P& parameter)
      : rows_(detail::checked_rows(parameter, "Categorical")) {}

  /// Does not compile: the parameter is `probs(x)` or `logits(x)`.
  template <detail::value E>
  explicit Categorical(const E& x) : Categorical(detail::unmarked_parameter(x)) {}

  /// The probabilities, which sum to 1 along the last axis.
  [[nodiscard]] auto probs() const {
    if constexpr (is_traced) {
      return traced_probs(rows_);
    } else {
      const auto weights = rows_.weights();
      return detail::reusable(weights * narrow(1 / detail::total_of<detail::last_axis>(weights)));
    }
  }

  /// Their logarithms, which keep their digits where a probability underflows or is nearly 1.
  [[nodiscard]] auto logits() const {
    if constexpr (is_traced) {
      return traced_logits(rows_);
    } else {
      return detail::reusable(rows_.logs() - narrow(rows_.log_total()));
    }
  }

  /// The log-probability of each of `x`, which broadcasts with the batch; -inf for what is not one
  /// of the categories.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    const auto given = detail::outcome(x);
    const auto index = detail::as_type<index_t>(given);
    const index_t categories = rows_.rows.shape()[-1];
    const auto is_category = index >= 0 && index < categories && index == given;
    const auto table = logits();
    const auto lines = detail::drop_slots<detail::last_axis>(detail::wrap_node(
        detail::Lines<detail::last_slot, detail::node_t<decltype(table)>>(detail::node_of(table))));
    const auto found = detail::gather_lines<value_type>(
        detail::node_of(lines), detail::node_of(where(is_category, index, 0)),
        {"log_prob", table.rank - 1, categories});
    return where(is_category, found, -detail::plus_infinity);
  }

  /// The entropy of each row, in nats.
  [[nodiscard]] auto entropy() const {
    if constexpr (is_traced) {
      return traced_entropy(rows_);
    } else {
      return detail::drop_slots<detail::last_axis>(
          narrow(rows_.log_total() - rows_.expectation(rows_.total(rows_.small_logs()))));
    }
  }

  /// One category from each row, as `index_t`. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const {
    if constexpr (P::has_logits && detail::cutoffs_in<decltype(P::node)> != 0) {
      return detail::drop_slots<detail::last_axis>(
          detail::draw_truncated(gen, detail::bare_node(detail::node_of(rows_.rows))));
    } else {
      return detail::drop_slots<detail::last_axis>(
          detail::draw_independently(gen, rows_.weights(), dim<1>));
    }
  }

 private:
  friend detail::Divergence;

  static constexpr bool is_traced = detail::traced_node<decltype(P::node)>;

  template <expression E>
  static auto narrow(const E& e) {
    return detail::as_type<value_type>(e);
  }

  decltype(detail::checked_rows(std::declval<P>(), "")) rows_;
};

template <detail::value E>
Categorical(const E& x) -> Categorical<decltype(detail::unmarked_parameter(x))>;

/// A distribution over 0 and 1 for each element of its parameter. A probability outside [0, 1] or
/// a NaN is a `ValueError`; a logit may be infinite.
template <detail::probs_or_logits P>
class Bernoulli {
 public:
  /// The floating type of its results.
  using value_type = typename P::value_type;

  /// From `probs(p)` or `logits(z)`, of an expression or a scalar.
  explicit Bernoulli(const P& parameter) : x_(detail::checked_chance(parameter)) {}

  /// Does not compile: the parameter is `probs(x)` or `logits(x)`.
  template <detail::value E>
  explicit Bernoulli(const E& x) : Bernoulli(detail::unmarked_parameter(x)) {}

  /// The log-probability of each of `x`, which broadcasts with the batch; -inf unless it is 0 or 1.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    detail::check_outcome_shape(x_.shape(), x);
    const auto given = detail::outcome(x);
    return where(given == 1, log_chance<true>(),
                 where(given == 0, log_chance<false>(), -detail::plus_infinity));
  }

  /// The entropy, in nats.
  [[nodiscard]] auto entropy() const {
    return 0 - (term<true>(log_chance<true>()) + term<false>(log_chance<false>()));
  }

  /// One `bool` for each element of the batch. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const {
    if constexpr (P::has_logits) {
      // In float, the chance of 0 would vanish at a logit of 17.
      return bernoulli(gen, sigmoid(detail::as_type<double>(x_)));
    } else {
      return bernoulli(gen, x_);
    }
  }

 private:
  friend detail::Divergence;

  /// `x` times the chance of an outcome, in the type of `x`.
  template <bool Outcome, expression X>
  [[nodiscard]] auto term(const X& x) const {
    using T = typename X::value_type;
    const auto given = detail::as_type<T>(x_);
    const auto weight = [&] {
      if constexpr (P::has_logits) {
        return detail::apply_operation<detail::WeightOfOdds>(given * (Outcome ? 1 : -1));
      } else if constexpr (Outcome) {
        return given * detail::unit_weight<T>;
      } else {
        return (1 - given) * detail::unit_weight<T>;
      }
    }();
    return detail::apply_operation<detail::WeightedTerm>(weight, x);
  }

  template <bool Outcome, std::floating_point T = value_type>
  [[nodiscard]] auto log_chance() const {
    const auto given = detail::as_type<T>(x_);
    if constexpr (P::has_logits) {
      return 0 - softplus(given * (Outcome ? -1 : 1));
    } else if constexpr (Outcome) {
      return log(given);
    } else {
      return log1p(0 - given);
    }
  }

  decltype(detail::checked_chance(std::declval<P>())) x_;
};

template <detail::value E>
Bernoulli(const E& x) -> Bernoulli<decltype(detail::unmarked_parameter(x))>;

/// A normal distribution for each element of its broadcast parameters, either of which may be a
/// scalar. It is a `ValueError` unless both are finite and `stddev` is positive.
template <std::floating_point T, detail::tree_node Mean, detail::tree_node Stddev>
class Normal {
 public:
  /// The floating type of its results.
  using value_type = T;

  /// Throws `ShapeError` if the two do not broadcast.
  template <detail::value M, detail::value S>
  Normal(const M& mean, const S& stddev)
      : mean_(detail::checked_location(detail::parameter_as<T>(mean))),
        stddev_(
            detail::checked_positive(detail::parameter_beside<T>(mean, stddev), "Normal: stddev")),
        shape_(detail::broadcast_shapes("Normal", mean_.shape(), stddev_.shape())) {}

  /// The logarithm of the density at each of `x`, which broadcasts with the batch.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    detail::check_outcome_shape(shape_, x);
    const auto score = half_squared_score(x);
    return -score - (log_stddev<typename decltype(score)::value_type>() + log_root_two_pi);
  }

  /// The differential entropy, in nats.
  [[nodiscard]] auto entropy() const {
    // The mean adds only its shape and its check.
    return log(stddev_) + (0.5 + log_root_two_pi) + 0 * mean_;
  }

  /// One value for each element of the batch. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const { return normal<T>(gen, mean_, stddev_, shape_); }

 private:
  friend detail::Divergence;

  static constexpr double log_root_two_pi = 0.91893853320467274178;

  template <detail::floating U>
  [[nodiscard]] auto log_stddev() const {
    return log(detail::as_type<std::common_type_t<T, detail::computed_t<U>>>(stddev_));
  }

  template <detail::value X>
  [[nodiscard]] auto half_squared_score(const X& x) const {
    return detail::apply_operation<detail::HalfSquaredScore>(x, mean_, stddev_);
  }

  decltype(detail::checked_location(std::declval<Mean>())) mean_;
  detail::positive_t<Stddev> stddev_;
  detail::broadcast_t<detail::shape_of_t<Mean>, detail::shape_of_t<Stddev>> shape_;
};

template <detail::value M, detail::value S, class T = detail::floating_t<detail::promoted_t<M, S>>>
Normal(const M& mean, const S& stddev)
    -> Normal<T, decltype(detail::parameter_as<T>(mean)),
              decltype(detail::parameter_beside<T>(mean, stddev))>;

}  // namespace weft
