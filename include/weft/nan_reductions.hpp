// Reductions that pass over NaN. They are called and typed as the plain ones, which they are for
// integers.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/reductions.hpp>

namespace weft {
namespace detail {

/// An expression whose elements may be NaN.
template <class E>
concept may_be_nan = expression<E> && std::floating_point<lane_type_t<E>>;

/// The mean over `Slots` of the elements that are not NaN, in double.
template <unsigned Slots, may_be_nan E>
auto mean_past_nan(const E& e) {
  const auto x = reusable(as_type<lane_type_t<E>>(e));
  const auto terms = apply_operation<NanAsZero>(x);
  const auto count = reusable(as_type<double>(total_of<Slots>(!isnan(x))));
  if constexpr (narrow_reals<E>) {
    return fold_slots<WideSum<float>, Slots>(terms) / count;
  } else {
    // Where the sum overflows, the terms that scaling loses are negligible.
    constexpr double headroom = CompensatedTotal::headroom;
    const auto total = reusable(total_of<Slots>(terms));
    const auto scaled = total_of<Slots>(own_product(terms, 1 / headroom));
    return where(isfinite(total), total / count, own_product(scaled / count, headroom));
  }
}

/// The reducer of `nanmax`, or of `nanmin`.
template <class T, bool Largest>
struct ExtremePastNan : std::type_identity<Extreme<T, Largest>> {};
template <std::floating_point T, bool Largest>
struct ExtremePastNan<T, Largest> : std::type_identity<NanExtreme<T, Largest>> {};

}  // namespace detail

/// The sum of the elements that are not NaN; 0 if there are none.
template <expression E, class... Options>
auto nansum(const E& e, Options... options) {
  if constexpr (detail::may_be_nan<E>) {
    return weft::sum(detail::apply_operation<detail::NanAsZero>(e), options...);
  } else {
    return weft::sum(e, options...);
  }
}

/// The mean of the elements that are not NaN; NaN if there are none.
template <expression E, class... Options>
auto nanmean(const E& e, [[maybe_unused]] Options... options) {
  if constexpr (detail::may_be_nan<E>) {
    constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
    return detail::reduction_of<E, slots, Options...>(
        detail::as_type<detail::real_t<E>>(detail::mean_past_nan<slots>(e)));
  } else {
    return weft::mean(e, options...);
  }
}

/// The smallest element that is not NaN; NaN if all are. Throws `ShapeError` over nothing.
template <expression E, class... Options>
auto nanmin(const E& e, Options... /*options*/) {
  using Reducer = typename detail::ExtremePastNan<detail::lane_type_t<E>, false>::type;
  return detail::select_with<Reducer, Options...>(e);
}

/// The largest element that is not NaN; NaN if all are. Throws `ShapeError` over nothing.
template <expression E, class... Options>
auto nanmax(const E& e, Options... /*options*/) {
  using Reducer = typename detail::ExtremePastNan<detail::lane_type_t<E>, true>::type;
  return detail::select_with<Reducer, Options...>(e);
}

}  // namespace weft
