// The gamma, beta, Dirichlet and Poisson distributions. All but their samples is computed in
// `double`, and rounded at the end.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>
#include <utility>

#include <weft/detail/gamma_terms.hpp>
#include <weft/distributions.hpp>
#include <weft/normalization.hpp>
#include <weft/rejection_sampling.hpp>

namespace weft {
namespace detail {

/// The type of the log-probability of `X` under parameters of `T`: `T`, unless `X` is an expression
/// of `double`.
template <std::floating_point T, value X>
using log_prob_t =
    std::conditional_t<expression<X> && std::same_as<promoted_t<X>, double>, double, T>;

/// An outcome as `widened` gives it, once it is known to broadcast with the batch; or else the one
/// compile error, and a scalar to stand in.
template <any_shape S, value X>
auto widened_outcome(const S& batch, const X& x) {
  if constexpr (broadcasts_with<S, shape_t<X>>) {
    check_outcome_shape(batch, x);
    return widened(x);
  } else {
    static_assert(broadcasts_with<S, shape_t<X>>, "weft: cannot broadcast x with the batch");
    return widened(0);
  }
}

/// Draws, kept among the positive normal numbers. One that was rounded to 0 or infinity would have
/// no finite log-density.
template <expression E>
auto positive_and_finite(const E& draws) {
  using Limits = std::numeric_limits<typename E::value_type>;
  return clamp(draws, Limits::min(), Limits::max());
}

/// The `rate` of a `Poisson`, checked.
template <tree_node Node>
auto checked_poisson_rate(const Node& rate) {
  using T = typename Node::value_type;
  return wrap_node(checked_by<EventRateRule>(throw_bad_poisson_rate, rate,
                                             Scalar<T>{std::numeric_limits<T>::max()}));
}

/// The concentrations of a `Dirichlet` as a node of floats; or else the one compile error, and a
/// row to stand in.
template <value A>
auto concentration_rows(const A& concentration) {
  auto node = parameter_as<floating_t<promoted_t<A>>>(concentration);
  if constexpr (has_categories<shape_t<A>>()) {
    return node;
  } else {
    return node_of(wrap_node(node)(newaxis));
  }
}

/// How far from 1 the sum of a point on the simplex may be, if its elements have the type `T`.
template <element T>
constexpr double simplex_tolerance() {
  if constexpr (half<T>) {
    return static_cast<float>(std::numeric_limits<T>::epsilon());
  } else {
    return 1e-4;
  }
}

}  // namespace detail

/// A gamma distribution for each element of its broadcast parameters, either of which may be a
/// scalar. Its mean is `concentration / rate`. It is a `ValueError` unless both are positive and
/// finite.
template <std::floating_point T, detail::tree_node Concentration, detail::tree_node Rate>
class Gamma {
 public:
  /// The floating type of its results.
  using value_type = T;

  /// Throws `ShapeError` if the two do not broadcast.
  template <detail::value A, detail::value R>
  Gamma(const A& concentration, const R& rate)
      : concentration_(detail::checked_positive(detail::parameter_as<T>(concentration),
                                                "Gamma: concentration")),
        rate_(detail::checked_positive(detail::parameter_beside<T>(concentration, rate),
                                       "Gamma: rate")),
        shape_(detail::broadcast_shapes("Gamma", concentration_.shape(), rate_.shape())) {}

  /// The logarithm of the density at each of `x`, which broadcasts with the batch: its limit at 0,
  /// and -inf below.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    const auto rate = detail::widened(rate_);
    const auto rest = detail::gamma_log_density(detail::widened(concentration_), rate,
                                                detail::widened_outcome(shape_, x));
    return detail::as_type<detail::log_prob_t<T, X>>(rest + log(rate));
  }

  /// The differential entropy, in nats.
  [[nodiscard]] auto entropy() const { return detail::as_type<T>(wide_entropy()); }

  /// One positive, finite value for each element of the batch. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const {
    return detail::positive_and_finite(weft::gamma<T>(gen, concentration_, shape_) / rate_);
  }

 private:
  friend detail::Divergence;

  [[nodiscard]] auto wide_entropy() const {
    return detail::gamma_entropy(detail::widened(concentration_)) - log(detail::widened(rate_));
  }

  detail::positive_t<Concentration> concentration_;
  detail::positive_t<Rate> rate_;
  detail::broadcast_t<detail::shape_of_t<Concentration>, detail::shape_of_t<Rate>> shape_;
};

template <detail::value A, detail::value R, class T = detail::floating_t<detail::promoted_t<A, R>>>
Gamma(const A& concentration, const R& rate)
    -> Gamma<T, decltype(detail::parameter_as<T>(concentration)),
             decltype(detail::parameter_beside<T>(concentration, rate))>;

/// A beta distribution for each element of its broadcast parameters, either of which may be a
/// scalar. Its mean is `a / (a + b)`. It is a `ValueError` unless both are positive and finite.
template <std::floating_point T, detail::tree_node First, detail::tree_node Second>
class Beta {
 public:
  /// The floating type of its results.
  using value_type = T;

  /// Throws `ShapeError` if the two do not broadcast.
  template <detail::value A, detail::value B>
  Beta(const A& a, const B& b)
      : a_(detail::checked_positive(detail::parameter_as<T>(a), "Beta: a")),
        b_(detail::checked_positive(detail::parameter_beside<T>(a, b), "Beta: b")),
        shape_(detail::broadcast_shapes("Beta", a_.shape(), b_.shape())) {}

  /// The logarithm of the density at each of `x`, which broadcasts with the batch: its limits at 0
  /// and 1, and -inf beyond them.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    const auto given = detail::widened_outcome(shape_, x);
    const auto n = total();
    return detail::as_type<detail::log_prob_t<T, X>>(
        detail::gamma_log_density(detail::widened(a_), n, given) +
        detail::gamma_log_density(detail::widened(b_), n, 1 - given) +
        detail::log_density_of_total(n, 2));
  }

  /// The differential entropy, in nats.
  [[nodiscard]] auto entropy() const { return detail::as_type<T>(wide_entropy()); }

  /// One value strictly between 0 and 1 for each element of the batch. It takes one stream of
  /// `gen`.
  [[nodiscard]] auto sample(Generator& gen) const { return weft::beta<T>(gen, a_, b_, shape_); }

 private:
  friend detail::Divergence;

  [[nodiscard]] auto total() const {
    return detail::reusable(detail::widened(a_) + detail::widened(b_));
  }

  [[nodiscard]] auto wide_entropy() const {
    return detail::gamma_entropy(detail::widened(a_)) + detail::gamma_entropy(detail::widened(b_)) -
           detail::entropy_of_total(total(), 2);
  }

  detail::positive_t<First> a_;
  detail::positive_t<Second> b_;
  detail::broadcast_t<detail::shape_of_t<First>, detail::shape_of_t<Second>> shape_;
};

template <detail::value A, detail::value B, class T = detail::floating_t<detail::promoted_t<A, B>>>
Beta(const A& a, const B& b)
    -> Beta<T, decltype(detail::parameter_as<T>(a)), decltype(detail::parameter_beside<T>(a, b))>;

/// A distribution over the probabilities of the categories along the last axis; the other axes are
/// its batch. It is a `ValueError` unless each concentration is positive and finite.
template <detail::tree_node Rows>
class Dirichlet {
 public:
  /// The floating type of its results.
  using value_type = typename Rows::value_type;

  /// Throws `ValueError` if there are rows but no categories.
  template <detail::value A>
  explicit Dirichlet(const A& concentration)
      : rows_(detail::checked_positive(detail::concentration_rows(concentration),
                                       "Dirichlet: concentration")) {
    detail::check_row_length(rows_.shape().extents(), {"Dirichlet"});
  }

  /// The logarithm of the density at each row of `x`, whose other axes broadcast with the batch. A
  /// row is first divided by its sum. It gives -inf if that is further than 1e-4 from 1, or if an
  /// element is negative. Another number of categories is a `ShapeError`.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    using S = detail::shape_of_t<Rows>;
    if constexpr (!detail::has_categories<detail::shape_t<X>>()) {
      return entropy();
    } else if constexpr (!detail::may_have_same_categories<S, typename X::shape_type>()) {
      static_assert(detail::never<X>, "weft: the numbers of categories differ");
      return entropy();
    } else {
      detail::check_same_categories(rows_.shape().extents(), x.shape().extents(), "log_prob");
      return detail::as_type<detail::log_prob_t<value_type, X>>(
          log_density(detail::widened_outcome(rows_.shape(), x),
                      detail::simplex_tolerance<typename X::value_type>()));
    }
  }

  /// The differential entropy of each row, in nats.
  [[nodiscard]] auto entropy() const { return detail::as_type<value_type>(wide_entropy()); }

  /// Positive probabilities in the shape of the concentrations. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const {
    // In float, the logarithms of large draws would have too few digits for their spread.
    const auto logs = detail::log_gamma_draws<double>(gen, rows_, rows_.shape());
    return detail::positive_and_finite(detail::as_type<value_type>(softmax(logs)));
  }

 private:
  friend detail::Divergence;

  template <expression E>
  static auto row_sums(const E& e) {
    return detail::total_of<detail::last_axis>(e);
  }

  [[nodiscard]] double count() const { return detail::count_of<detail::last_axis>(rows_); }

  [[nodiscard]] auto total() const { return detail::reusable(row_sums(detail::widened(rows_))); }

  template <expression X>
  [[nodiscard]] auto log_density(const X& x, double tolerance) const {
    const auto n = total();
    const auto mass = detail::reusable(row_sums(x));
    const auto terms =
        detail::reusable(row_sums(detail::gamma_log_density(detail::widened(rows_), n / mass, x)));
    // Terms of +inf and -inf, at a corner where the density has no limit, also give -inf.
    const auto is_inside = abs(mass - 1) <= tolerance && !isnan(terms);
    return detail::drop_slots<detail::last_axis>(
        where(is_inside || isnan(mass), terms + detail::log_density_of_total(n, count()),
              -detail::plus_infinity));
  }

  [[nodiscard]] auto wide_entropy() const {
    return detail::drop_slots<detail::last_axis>(
        row_sums(detail::gamma_entropy(detail::widened(rows_))) -
        detail::entropy_of_total(total(), count()));
  }

  detail::positive_t<Rows> rows_;
};

template <detail::value A>
Dirichlet(const A& concentration) -> Dirichlet<decltype(detail::concentration_rows(concentration))>;

/// A Poisson distribution for each element of `rate`, which may be a scalar. It is a `ValueError`
/// unless that is finite and at least 0.
template <detail::tree_node Rate>
class Poisson {
 public:
  /// The floating type of its results.
  using value_type = typename Rate::value_type;

  /// The rate is its mean.
  template <detail::value R>
  explicit Poisson(const R& rate)
      : rate_(detail::checked_poisson_rate(detail::parameter_as<value_type>(rate))) {}

  /// The log-probability of each of `x`, which broadcasts with the batch; -inf for what is not a
  /// count.
  template <detail::value X>
  [[nodiscard]] auto log_prob(const X& x) const {
    const auto k = detail::widened_outcome(rate_.shape(), x);
    const auto surprise = detail::apply_operation<detail::Deviance>(k, detail::widened(rate_), 1) +
                          detail::factorial_rest(k);
    return detail::as_type<detail::log_prob_t<value_type, X>>(
        where(k >= 0 && k - floor(k) == 0, 0 - surprise, -detail::plus_infinity));
  }

  /// One `index_t` for each element of the batch. It takes one stream of `gen`.
  [[nodiscard]] auto sample(Generator& gen) const {
    return weft::poisson(gen, rate_, rate_.shape());
  }

 private:
  friend detail::Divergence;

  decltype(detail::checked_poisson_rate(std::declval<Rate>())) rate_;
};

template <detail::value R, class T = detail::floating_t<detail::promoted_t<R>>>
Poisson(const R& rate) -> Poisson<decltype(detail::parameter_as<T>(rate))>;

}  // namespace weft
