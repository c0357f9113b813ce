// The rules of the functions that are composed of several nodes. Differentiating those nodes one by
// one would take more passes, and lose the accuracy that the function has. Each `adjoint` takes the
// function, the gradient `g` by its result `y`, and its operands.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include <weft/detail/grad/step.hpp>
#include <weft/joining.hpp>
#include <weft/normalization.hpp>
#include <weft/reductions.hpp>

namespace weft::detail::reverse {

/// `composed<Function>(e, parameters...)`.
template <class Function, class... Parameters>
struct Composition {
  std::tuple<Parameters...> parameters;

  template <expression E>
  auto operator()(const E& e) const {
    return std::apply([&e](const Parameters&... each) { return composed<Function>(e, each...); },
                      parameters);
  }
};

/// `g` with all of the extents of `x` along `Slots`, so that it can be summed there.
template <unsigned Slots, expression G, expression X>
auto full_along(const G& g, [[maybe_unused]] const X& x) {
  if constexpr ((Slots & varying<node_t<X>> & ~varying<node_t<G>>) == 0) {
    return g;
  } else {
    return wrap_node(expanded(node_of(g), x.shape()));
  }
}

/// The sum over `Slots`, times `factor`, in the type of `e`.
template <unsigned Slots, expression E>
auto row_sum(const E& e, double factor = 1) {
  return reusable(as_type<value_of_t<E>>(total_of<Slots>(e) * factor));
}

template <unsigned Slots, expression E>
auto row_mean(const E& e) {
  return row_sum<Slots>(e, 1 / count_of<Slots>(e));
}

/// Probabilities, from weights of which the largest is `unit_weight`.
template <unsigned Slots, expression Weights>
struct Shares {
  using T = value_of_t<Weights>;
  Weights weights;

  [[nodiscard]] auto others() const { return reusable(share_of_others<Slots>(weights)); }
  [[nodiscard]] auto probs() const {
    return weights * reusable(as_type<T>((1 / double{unit_weight<T>}) / (1 + others())));
  }
  [[nodiscard]] auto is_largest() const { return weights == unit_weight<T>; }
  /// 1 less the largest probability, which a subtraction would cancel.
  [[nodiscard]] auto rest() const { return reusable(as_type<T>(others() / (1 + others()))); }
};

template <unsigned Slots, expression Weights>
auto shares_of(const Weights& weights) {
  return Shares<Slots, decltype(reusable(weights))>{reusable(weights)};
}

/// Those of logits, from the nodes that `log_softmax` has too.
template <unsigned Slots, expression E>
auto shares_of_logits(const E& e) {
  const auto x = shift_invariant<Slots>(e);
  return shares_of<Slots>(
      apply_operation<WeightOfLogit>(x - finite_shift(reusable(peak_of<Slots>(x)))));
}

/// `g` less its expectation under the probabilities `p`. It is first measured from its value at a
/// probability above 1/2, so that nothing cancels where that is nearly 1.
template <unsigned Slots, expression G, expression P>
auto less_expectation(const G& g, const P& p) {
  const auto relative = g - row_sum<Slots>(where(p > 0.5, g, 0));
  return relative - row_sum<Slots>(weighted(p, relative));
}

/// The gradient by logits, from `g` by the logarithms of their probabilities.
template <unsigned Slots, expression G, expression Weights>
auto through_log_probs(const G& g, const Shares<Slots, Weights>& shares) {
  const auto total = row_sum<Slots>(full_along<Slots>(g, shares.weights));
  return where(shares.is_largest(), (g - total) + weighted(total, shares.rest()),
               g - weighted(total, shares.probs()));
}

template <unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const Composition<Softmax<Slots>>& /*function*/, By<0> /*by*/, const G& g, const Y& y,
             const X& /*x*/) {
  const auto p = as_type<value_of_t<G>>(y);
  return weighted(p, less_expectation<Slots>(g, p));
}

template <unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const Composition<LogSoftmax<Slots>>& /*function*/, By<0> /*by*/, const G& g,
             const Y& /*y*/, const X& x) {
  return through_log_probs(g, shares_of_logits<Slots>(x));
}

template <unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const LogSumExp<Slots>& /*function*/, By<0> /*by*/, const G& g, const Y& /*y*/,
             const X& x) {
  return weighted(g, shares_of_logits<Slots>(x).probs());
}

/// `g` less its part along the normalised rows `y`, times their `scale`.
template <unsigned Slots, expression G, expression Y, expression Scale>
auto across_rows(const G& g, const Y& y, const Scale& scale) {
  const auto chain = [](const auto& a, const auto& b) {
    return apply_operation<Chained<false>>(a, b);
  };
  return chain(g - chain(row_mean<Slots>(chain(g, y)), y), reusable(scale));
}

template <unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const Composition<LayerNorm<Slots>, double>& function, By<0> /*by*/, const G& g,
             const Y& y, const X& x) {
  return across_rows<Slots>(
      g - row_mean<Slots>(full_along<Slots>(g, x)), y,
      standardised<Slots, Normed::scale>(x, std::get<0>(function.parameters)));
}

template <unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const Composition<RmsNorm<Slots>, double>& function, By<0> /*by*/, const G& g,
             const Y& y, const X& x) {
  return across_rows<Slots>(
      g, y, of_unit_mean_square<Slots, Normed::scale>(x, std::get<0>(function.parameters)));
}

/// At a constant row, that of `stddev` is 0.
template <bool IsRoot, unsigned Slots, class Divisor, expression G, expression Y, expression X>
auto adjoint(const SpreadOver<IsRoot, Slots, Divisor>& function, By<0> /*by*/, const G& g,
             const Y& /*y*/, const X& x) {
  double divisor = count_of<Slots>(x);
  if constexpr (std::same_as<Divisor, double>) divisor = function.divisor;
  const auto rows = [&] {
    if constexpr (narrow_reals<X>) {
      return Centred(x - precise_mean<Slots>(x), wrap_node(Scalar<double>{1}));
    } else {
      return centred<Slots>(x);
    }
  }();
  if constexpr (IsRoot) {
    const auto norm = reusable(sqrt(total_of<Slots>(square(rows.deviations)) * divisor));
    return weighted(g, weighted(rows.deviations, 1 / norm));
  } else {
    return weighted(g, rows.deviations * reusable(2 / (rows.factor * divisor)));
  }
}

template <std::size_t Axis, expression G, expression Y, expression X>
auto adjoint(const Roll<Axis>& roll, By<0> /*by*/, const G& g, const Y& y, const X& /*x*/) {
  const index_t extent = y.shape().extents()[Axis];
  return Roll<Axis>{extent == 0 ? 0 : -(roll.shift % extent)}(
      wrap_node(expanded(node_of(g), y.shape())));
}

/// An `adjoint`, for `TreeOf`.
struct Adjoint {
  template <class... Arguments>
  static auto of(const Arguments&... arguments) {
    return adjoint(arguments...);
  }
};

/// `Function`, which has an `adjoint`. That reads `g` and the operands several times, so its tree
/// goes under a name that spells each once.
template <class Function>
struct Call : Rule {
  Function function;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    return node_of(function(wrap_node(x)...));
  }

  template <int I, tree_node G, tree_node Y, tree_node... X>
  [[nodiscard]] auto pull(By<I> by, const Cotangent<G>& g, const Y& y, const X&... x) const {
    const auto named = []<class... Arguments>(const Arguments&... arguments) {
      using Node = Composed<TreeOf<Adjoint, Arguments...>>;
      return wrap_node(Node(forwarded_node(Adjoint::of(arguments...))));
    };
    return cotangent_of(
        named(function, by, wrap_node(reused(settled(g, y.shape))), wrap_node(y), wrap_node(x)...),
        nth<I>(x...));
  }
};

}  // namespace weft::detail::reverse
