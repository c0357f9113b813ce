// The rules of a `Categorical`. The other distributions are differentiated node by node.
#pragma once

#include <weft/detail/grad/functions.hpp>
#include <weft/divergences.hpp>

namespace weft::detail::reverse {

template <bool AreLogits, expression X>
auto categorical_of(const X& x) {
  return Categorical(make_parameter<AreLogits>(x));
}

/// What the gradients read of a parameter, computed in `T`.
template <bool AreLogits, std::floating_point T, expression X>
struct CategoricalRows {
  using Checked =
      decltype(checked_rows(make_parameter<AreLogits>(std::declval<X>()), "").template in<T>());
  Checked checked;
  decltype(shares_of<last_axis>(checked.large_weights())) shares;

  explicit CategoricalRows(const X& x)
      : checked(checked_rows(make_parameter<AreLogits>(x), "Categorical").template in<T>()),
        shares(shares_of<last_axis>(checked.large_weights())) {}

  [[nodiscard]] auto log_probs() const {
    return checked.logs() - reusable(as_type<T>(checked.log_total()));
  }

  /// 1 over the sum of the weights that were given.
  [[nodiscard]] auto inverse_total() const {
    return reusable(as_type<T>(1 / (1 + shares.others()) / checked.largest));
  }

  /// The gradient by the parameter, if that by the logits is the probabilities times `slope`.
  template <expression Slope>
  [[nodiscard]] auto times_probs(const Slope& slope) const {
    if constexpr (AreLogits) {
      return weighted(shares.probs(), slope);
    } else {
      return where(checked.rows == 0 && !isfinite(slope), 0, weighted(slope, inverse_total()));
    }
  }
};

template <bool AreLogits>
struct Probs {
  template <expression X>
  auto operator()(const X& x) const {
    return categorical_of<AreLogits>(x).probs();
  }
};

template <bool AreLogits, expression G, expression Y, expression X>
auto adjoint(const Probs<AreLogits>& /*function*/, By<0> /*by*/, const G& g, const Y& y,
             const X& x) {
  if constexpr (AreLogits) {
    return weighted(y, less_expectation<last_axis>(g, y));
  } else {
    const CategoricalRows<false, value_of_t<G>, X> rows(x);
    return rows.times_probs(less_expectation<last_axis>(g, y));
  }
}

template <bool AreLogits>
struct LogProbs {
  template <expression X>
  auto operator()(const X& x) const {
    return categorical_of<AreLogits>(x).logits();
  }
};

template <bool AreLogits, expression G, expression Y, expression X>
auto adjoint(const LogProbs<AreLogits>& /*function*/, By<0> /*by*/, const G& g, const Y& /*y*/,
             const X& x) {
  const CategoricalRows<AreLogits, value_of_t<G>, X> rows(x);
  if constexpr (AreLogits) {
    return through_log_probs(g, rows.shares);
  } else {
    const auto total = row_sum<last_axis>(full_along<last_axis>(g, x));
    return where(rows.shares.is_largest(), ((g - total) + weighted(total, rows.shares.rest())) / x,
                 where(x == 0, 0, g / x) - weighted(total, rows.inverse_total()));
  }
}

template <bool AreLogits>
struct Entropy {
  template <expression X>
  auto operator()(const X& x) const {
    return categorical_of<AreLogits>(x).entropy();
  }
};

/// A value for each row, beside its categories.
template <expression E>
auto beside_categories(const E& e) {
  return wrap_node(with_new_axis<E::rank>(node_of(e)));
}

template <bool AreLogits, expression G, expression Y, expression X>
auto adjoint(const Entropy<AreLogits>& /*function*/, By<0> /*by*/, const G& g, const Y& y,
             const X& x) {
  const CategoricalRows<AreLogits, value_of_t<G>, X> rows(x);
  return weighted(beside_categories(g), rows.times_probs(-rows.log_probs() - beside_categories(y)));
}

/// A divergence or a cross entropy.
template <Measure M, bool PHasLogits, bool QHasLogits>
struct Measured {
  template <expression P, expression Q>
  auto operator()(const P& p, const Q& q) const {
    return Divergence::between<M>(categorical_of<PHasLogits>(p), categorical_of<QHasLogits>(q));
  }
};

template <Measure M, bool PHasLogits, bool QHasLogits, int I, expression G, expression Y,
          expression P, expression Q>
auto adjoint(const Measured<M, PHasLogits, QHasLogits>& /*function*/, By<I> /*by*/, const G& g,
             [[maybe_unused]] const Y& y, const P& p, const Q& q) {
  const CategoricalRows<PHasLogits, value_of_t<G>, P> first(p);
  const CategoricalRows<QHasLogits, value_of_t<G>, Q> second(q);
  const auto slope = [&] {
    if constexpr (I == 0 && M == Measure::kl) {
      return first.times_probs((first.log_probs() - second.log_probs()) - beside_categories(y));
    } else if constexpr (I == 0) {
      return first.times_probs(-second.log_probs() - beside_categories(y));
    } else if constexpr (QHasLogits) {
      return where(first.shares.is_largest() && second.shares.is_largest(),
                   first.shares.rest() - second.shares.rest(),
                   second.shares.probs() - first.shares.probs());
    } else {
      return where(
          first.shares.is_largest() && second.shares.is_largest(),
          (first.shares.rest() - second.shares.rest()) / q,
          second.inverse_total() - weighted(first.shares.probs(), 1 / second.checked.rows));
    }
  }();
  return weighted(beside_categories(g), slope);
}

}  // namespace weft::detail::reverse
