// The Kullback-Leibler divergence and the cross entropy between two distributions of one family.
#pragma once

#include <type_traits>

#include <weft/distributions.hpp>
#include <weft/gamma_family.hpp>

namespace weft {
namespace detail {

/// What is taken of two distributions. The first is the second less the entropy.
enum class Measure : std::uint8_t { kl, cross_entropy };

/// What the measure is the expectation of, from an outcome's log-probability under each side. It is
/// -inf or NaN where the first side rules the outcome out.
template <Measure M, expression LogP, expression LogQ>
auto surprise(const LogP& log_p, const LogQ& log_q) {
  if constexpr (M == Measure::kl) {
    return log_p - log_q;
  } else {
    return reusable(where(isinf(log_p), log_p, 0)) - log_q;
  }
}

/// The type in which both distributions are normalised and compared.
template <class P, class Q>
using joint_t = std::common_type_t<typename P::value_type, typename Q::value_type>;

struct Divergence {
  template <Measure M, probs_or_logits P, probs_or_logits Q>
    requires traced_node<decltype(P::node)> || traced_node<decltype(Q::node)>
  static auto between(const Categorical<P>& p, const Categorical<Q>& q) {
    return traced_divergence(std::integral_constant<Measure, M>{}, p.rows_, q.rows_);
  }

  template <Measure M, probs_or_logits P, probs_or_logits Q>
  static auto between(const Categorical<P>& p, const Categorical<Q>& q) {
    using T = joint_t<P, Q>;
    const auto first = p.rows_.template in<T>();
    const auto second = q.rows_.template in<T>();
    check_same_categories(first.rows.shape().extents(), second.rows.shape().extents(), name<M>);
    const auto terms = broadcast_shapes(name<M>, first.rows.shape(), second.rows.shape());
    // The normalisers are the same for a whole row, so they are added afterwards, in double.
    const auto log_p = reusable(first.small_logs());
    const auto log_q = second.small_logs();
    const auto terms_with = [&](const auto& logs) { return first.total(surprise<M>(log_p, logs)); };
    // Logits that are read once are cheaper to shift in the loop of the sum than to store.
    const auto total = apply_operation<Expectation>(first.expectation(either_of<Choice::of_plan>(
        log_q.size() == terms.size(), terms_with(log_q), terms_with(reusable(log_q)))));
    if constexpr (M == Measure::kl) {
      return drop_slots<last_axis>(as_type<T>(
          apply_operation<AtLeastZero>(total + (second.log_total() - first.log_total()))));
    } else {
      return drop_slots<last_axis>(as_type<T>(total + second.log_total()));
    }
  }

  template <Measure M, probs_or_logits P, probs_or_logits Q>
  static auto between(const Bernoulli<P>& p, const Bernoulli<Q>& q) {
    broadcast_shapes(name<M>, p.x_.shape(), q.x_.shape());
    return apply_operation<AtLeastZero>(apply_operation<Expectation>(
        bernoulli_term<M, true>(p, q) + bernoulli_term<M, false>(p, q)));
  }

  template <Measure M, class... P, class... Q>
  static auto between(const Normal<P...>& p, const Normal<Q...>& q) {
    broadcast_shapes(name<M>, p.shape_, q.shape_);
    const auto spread = apply_operation<HalfSquaredScore>(p.stddev_, 0, q.stddev_);
    const auto shift = q.half_squared_score(p.mean_);
    const auto log_q = q.template log_stddev<typename Normal<P...>::value_type>();
    if constexpr (M == Measure::kl) {
      // The shift comes last, since the other terms cancel where the two spreads are alike.
      return apply_operation<AtLeastZero>((spread - 0.5) -
                                          apply_operation<LogRatio>(p.stddev_, q.stddev_, log_q)) +
             shift;
    } else {
      return spread + shift + (log_q + q.log_root_two_pi);
    }
  }

  template <Measure M, class... P, class... Q>
  static auto between(const Gamma<P...>& p, const Gamma<Q...>& q) {
    broadcast_shapes(name<M>, p.shape_, q.shape_);
    return from_wide<M>(p, q,
                        gamma_divergence(widened(p.concentration_), widened(q.concentration_),
                                         widened(q.rate_) / widened(p.rate_)));
  }

  template <Measure M, class... P, class... Q>
  static auto between(const Beta<P...>& p, const Beta<Q...>& q) {
    broadcast_shapes(name<M>, p.shape_, q.shape_);
    const auto n = p.total();
    const auto m = q.total();
    return from_wide<M>(p, q,
                        gamma_divergence(widened(p.a_), widened(q.a_), m / n) +
                            gamma_divergence(widened(p.b_), widened(q.b_), m / n) -
                            above_tangent(n, m));
  }

  template <Measure M, tree_node P, tree_node Q>
  static auto between(const Dirichlet<P>& p, const Dirichlet<Q>& q) {
    check_same_categories(p.rows_.shape().extents(), q.rows_.shape().extents(), name<M>);
    broadcast_shapes(name<M>, p.rows_.shape(), q.rows_.shape());
    const auto n = p.total();
    const auto m = q.total();
    // Equal rows in different layouts may round their sums differently, and must still give 0. To
    // take such sums as equal costs only the square of their relative difference.
    const auto is_same = abs(m - n) <= 0x1p-48 * n;
    const auto terms =
        gamma_divergence(widened(p.rows_), widened(q.rows_), where(is_same, 1, m / n));
    return from_wide<M>(
        p, q,
        drop_slots<last_axis>(total_of<last_axis>(terms) - where(is_same, 0, above_tangent(n, m))));
  }

  template <Measure M, tree_node P, tree_node Q>
  static auto between(const Poisson<P>& p, const Poisson<Q>& q) {
    static_assert(M == Measure::kl, "weft: a Poisson has no entropy or cross_entropy");
    broadcast_shapes(name<M>, p.rate_.shape(), q.rate_.shape());
    return from_wide<Measure::kl>(p, q,
                                  apply_operation<Deviance>(widened(p.rate_), widened(q.rate_), 1));
  }

 private:
  template <Measure M>
  static constexpr const char* name = M == Measure::kl ? "kl_divergence" : "cross_entropy";

  /// The measure in the gamma family, from the divergence in `double`.
  template <Measure M, class P, class Q, expression Wide>
  static auto from_wide(const P& p, const Q& /*q*/, const Wide& divergence) {
    if constexpr (M == Measure::kl) {
      return as_type<joint_t<P, Q>>(apply_operation<AtLeastZero>(divergence));
    } else {
      return as_type<joint_t<P, Q>>(p.wide_entropy() + divergence);
    }
  }

  template <Measure M, bool Outcome, probs_or_logits P, probs_or_logits Q>
  static auto bernoulli_term(const Bernoulli<P>& p, const Bernoulli<Q>& q) {
    using T = joint_t<P, Q>;
    return p.template term<Outcome>(
        surprise<M>(p.template log_chance<Outcome, T>(), q.template log_chance<Outcome, T>()));
  }
};

template <class P, class Q>
inline constexpr bool is_one_family = false;
template <probs_or_logits P, probs_or_logits Q>
inline constexpr bool is_one_family<Categorical<P>, Categorical<Q>> = true;
template <probs_or_logits P, probs_or_logits Q>
inline constexpr bool is_one_family<Bernoulli<P>, Bernoulli<Q>> = true;
template <class... P, class... Q>
inline constexpr bool is_one_family<Normal<P...>, Normal<Q...>> = true;
template <class... P, class... Q>
inline constexpr bool is_one_family<Gamma<P...>, Gamma<Q...>> = true;
template <class... P, class... Q>
inline constexpr bool is_one_family<Beta<P...>, Beta<Q...>> = true;
template <tree_node P, tree_node Q>
inline constexpr bool is_one_family<Dirichlet<P>, Dirichlet<Q>> = true;
template <tree_node P, tree_node Q>
inline constexpr bool is_one_family<Poisson<P>, Poisson<Q>> = true;

template <class P, class Q>
inline constexpr bool categories_agree = true;
template <probs_or_logits P, probs_or_logits Q>
inline constexpr bool categories_agree<Categorical<P>, Categorical<Q>> =
    may_have_same_categories<typename P::shape_type, typename Q::shape_type>();
template <tree_node P, tree_node Q>
inline constexpr bool categories_agree<Dirichlet<P>, Dirichlet<Q>> =
    may_have_same_categories<shape_of_t<P>, shape_of_t<Q>>();

/// One of weft's distributions.
template <class D>
concept distribution = is_one_family<D, D>;

/// Some expression in the shape of a distribution's batch.
template <distribution D>
auto over_batch(const D& d) {
  if constexpr (requires { d.entropy(); }) {
    return d.entropy();
  } else {
    return d.log_prob(0);
  }
}

/// The measure, or else the one compile error.
template <Measure M, distribution P, distribution Q>
auto measure(const P& p, const Q& q) {
  constexpr bool batches_agree = broadcastable<decltype(over_batch(p)), decltype(over_batch(q))>;
  if constexpr (!is_one_family<P, Q>) {
    static_assert(never<P>, "weft: the two distributions must be of one family");
    return over_batch(p);
  } else if constexpr (!categories_agree<P, Q>) {
    static_assert(never<P>, "weft: the numbers of categories differ");
    return over_batch(p);
  } else if constexpr (!batches_agree) {
    static_assert(never<P>, "weft: cannot broadcast the batches of these distributions");
    return over_batch(p);
  } else {
    return Divergence::between<M>(p, q);
  }
}

}  // namespace detail

/// The divergence of `q` from `p`, in nats: lazy, never negative, and +inf where `q` rules out what
/// `p` does not. Batches broadcast; unequal numbers of categories are a `ShapeError`.
template <detail::distribution P, detail::distribution Q>
auto kl_divergence(const P& p, const Q& q) {
  return detail::measure<detail::Measure::kl>(p, q);
}

/// The expectation under `p` of `-q.log_prob`, which is `p.entropy() + kl_divergence(p, q)`.
template <detail::distribution P, detail::distribution Q>
auto cross_entropy(const P& p, const Q& q) {
  return detail::measure<detail::Measure::cross_entropy>(p, q);
}

}  // namespace weft
