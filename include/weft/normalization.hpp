// Functions that reduce each row and then read it again. They are compositions, with no kernels of
// their own, so a variant that a user spells out runs the same way.
#pragma once

#include <utility>

#include <weft/engine/nodes/composed.hpp>
#include <weft/reductions.hpp>

namespace weft {
namespace detail {

template <unsigned Slots>
struct Softmax {
  template <expression E>
  static auto of(const E& e) {
    const auto x = shift_invariant<Slots>(e);
    const auto weights = reusable(apply_operation<ExpOfNonpositive>(x - peak_of<Slots>(x)));
    return own_product(weights, as_type<real_t<E>>(1 / total_of<Slots>(weights)));
  }
};

template <unsigned Slots>
struct LogSoftmax {
  template <expression E>
  static auto of(const E& e) {
    const auto x = shift_invariant<Slots>(e);
    const auto peak = reusable(peak_of<Slots>(x));
    const auto shift = finite_shift(peak);
    // The last term is 0 unless the peak is infinite.
    return (x - shift) - (log_of_total<Slots>(x - shift) + (peak - shift));
  }
};

template <unsigned Slots>
struct LayerNorm {
  template <expression E>
  static WEFT_HOST_INLINE auto of(const E& e, double eps) {
    return standardised<Slots>(e, eps);
  }
};

template <unsigned Slots>
struct RmsNorm {
  template <expression E>
  static WEFT_HOST_INLINE auto of(const E& e, double eps) {
    return of_unit_mean_square<Slots>(e, eps);
  }
};

/// `Function::of(e, parameters...)`, with the element type of `e` if that is a 16-bit float.
template <class Function, expression E, class... Parameters>
WEFT_HOST_INLINE auto composed(const E& e, const Parameters&... parameters) {
  if constexpr (traced<E>) {
    return traced_composition(Function{}, e, parameters...);
  } else {
    return typed_like<typename E::value_type>(
        Access::make<Expr<Composed<TreeOf<Function, E, Parameters...>>>>(
            forwarded_node(Function::of(e, parameters...))));
  }
}

}  // namespace detail

/// `exp(e)` over its sum along `axis`. A row of only -inf gives NaN.
template <expression E, class Axis = detail::Axes<-1>>
auto softmax(const E& e, Axis /*axis*/ = {}) {
  return detail::composed<detail::Softmax<detail::checked_slots<Axis, E::rank>()>>(e);
}

/// The logarithm of `softmax`, accurate where that underflows or is nearly 1.
template <expression E, class Axis = detail::Axes<-1>>
auto log_softmax(const E& e, Axis /*axis*/ = {}) {
  return detail::composed<detail::LogSoftmax<detail::checked_slots<Axis, E::rank>()>>(e);
}

/// `(e - mean) / sqrt(var + eps)` along the last axis, with no scale or shift.
template <expression E>
auto layer_norm(const E& e, double eps = 1e-5) {
  constexpr unsigned slots = detail::checked_slots<detail::Axes<-1>, E::rank>();
  return detail::composed<detail::LayerNorm<slots>>(e, eps);
}

/// `e / sqrt(mean(square(e)) + eps)` along the last axis, with no scale.
template <expression E>
auto rms_norm(const E& e, double eps = 1e-5) {
  constexpr unsigned slots = detail::checked_slots<detail::Axes<-1>, E::rank>();
  return detail::composed<detail::RmsNorm<slots>>(e, eps);
}

}  // namespace weft
