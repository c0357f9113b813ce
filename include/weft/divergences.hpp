// The Kullback-Leibler divergence and the cross entropy between two distributions of one family.
#pragma once

#include <type_traits>

#include <weft/distributions.hpp>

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

/// Whether the last static extents of two shapes may be equal.
template <any_shape A, any_shape B>
constexpr bool may_have_same_categories() {
  const index_t a = A::static_extents.back();
  const index_t b = B::static_extents.back();
  return a == b || a == dyn || b == dyn;
}

struct Divergence {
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
      return drop_slots<last_axis>(
          as_type<T>(relu(total + (second.log_total() - first.log_total()))));
    } else {
      return drop_slots<last_axis>(as_type<T>(total + second.log_total()));
    }
  }

  template <Measure M, probs_or_logits P, probs_or_logits Q>
  static auto between(const Bernoulli<P>& p, const Bernoulli<Q>& q) {
    broadcast_shapes(name<M>, p.x_.shape(), q.x_.shape());
    return relu(apply_operation<Expectation>(bernoulli_term<M, true>(p, q) +
                                             bernoulli_term<M, false>(p, q)));
  }

  template <Measure M, class... P, class... Q>
  static auto between(const Normal<P...>& p, const Normal<Q...>& q) {
    broadcast_shapes(name<M>, p.shape_, q.shape_);
    const auto spread = apply_operation<HalfSquaredScore>(p.stddev_, 0, q.stddev_);
    const auto shift = q.half_squared_score(p.mean_);
    const auto log_q = q.template log_stddev<typename Normal<P...>::value_type>();
    if constexpr (M == Measure::kl) {
      // The shift comes last, since the other terms cancel where the two spreads are alike.
      return relu((spread - 0.5) - apply_operation<LogRatio>(p.stddev_, q.stddev_, log_q)) + shift;
    } else {
      return spread + shift + (log_q + q.log_root_two_pi);
    }
  }

 private:
  template <Measure M>
  static constexpr const char* name = M == Measure::kl ? "kl_divergence" : "cross_entropy";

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

template <class P, class Q>
inline constexpr bool categories_agree = true;
template <probs_or_logits P, probs_or_logits Q>
inline constexpr bool categories_agree<Categorical<P>, Categorical<Q>> =
    may_have_same_categories<typename P::shape_type, typename Q::shape_type>();

/// A `Categorical`, a `Bernoulli` or a `Normal`.
template <class D>
concept distribution = is_one_family<D, D>;

/// The measure, or else the one compile error.
template <Measure M, distribution P, distribution Q>
auto measure(const P& p, const Q& q) {
  constexpr bool batches_agree = broadcastable<decltype(p.entropy()), decltype(q.entropy())>;
  if constexpr (!is_one_family<P, Q>) {
    static_assert(never<P>, "weft: the two distributions must be of one family");
    return p.entropy();
  } else if constexpr (!categories_agree<P, Q>) {
    static_assert(never<P>, "weft: the numbers of categories differ");
    return p.entropy();
  } else if constexpr (!batches_agree) {
    static_assert(never<P>, "weft: cannot broadcast the batches of these distributions");
    return p.entropy();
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
