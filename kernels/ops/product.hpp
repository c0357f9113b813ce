// The reducers that multiply.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail {

/// The product of integers, which wraps at 64 bits.
template <element In>
struct IntegerProduct : PlainReducer<IntegerProduct<In>, Multiply, In, widest_t<In>, widest_t<In>> {
  static constexpr const char* name = "prod";
  static constexpr widest_t<In> neutral = 1;
  static constexpr widest_t<In> empty_result = 1;
};

/// The product of floats. A total is a significand and an exponent, so it has no limit on its
/// range. A partial is a plain product in double and the least magnitude that it has had: an
/// overflow stays in the first, and an underflow shows in the second.
template <element In>
struct FloatProduct : TwoWordReducer<In, double> {
  static constexpr const char* name = "prod";
  static constexpr double neutral = 1;
  static constexpr double empty_result = 1;
  static constexpr double empty_extra = 0;
  static constexpr bool can_lose_range = true;
  static constexpr int safe_terms = std::same_as<In, float> ? 6 : 0;
  static constexpr bool has_finish = true;

  template <float_lanes V, integer_lanes Index>
  static WEFT_INLINE Pair<V> start(V values, Index /*indices*/) {
    return {values, V(1)};
  }

  /// `later` is one element, so its least magnitude says nothing.
  template <float_lanes V>
  static WEFT_INLINE Pair<V> append(Pair<V> earlier, Pair<V> later) {
    const V product = earlier.first * later.first;
    return {product, smaller(magnitude(product), earlier.second)};
  }

  template <float_lanes V>
  static WEFT_INLINE Pair<V> merge(Pair<V> a, Pair<V> b) {
    return append<V>({a.first, smaller(a.second, b.second)}, b);
  }

  template <float_lanes V>
  static WEFT_INLINE auto is_lost(Pair<V> partial) {
    return (partial.second < V(math::smallest_normal<double>)) | !is_in_range(partial.first);
  }

  /// The result of a partial that has all the terms, and is not lost.
  template <float_lanes V>
  static WEFT_INLINE V plain_result(Pair<V> partial) {
    return partial.first;
  }

  /// Zeros, infinities and NaN are their own significands, so that they multiply as IEEE 754 says.
  template <float_lanes V>
  static WEFT_INLINE Total<FloatProduct, V::size> single_total(V x) {
    using Word = math::Word<V>;
    const auto is_subnormal = magnitude(x) < V(math::smallest_normal<double>);
    const Word bits = math::word_of(x * select(is_subnormal, V(0x1p64), V(1)));
    const Word field_mask = math::word_of(V(math::infinity<double>));
    const V significand = bits_as<double>((bits & ~field_mask) | math::word_of(V(1)));
    const V field = bits_as<double>(((bits & field_mask) >> math::fraction_bits<double>) |
                                    math::word_of(V(math::rounder<double>)));
    const V exponent = field - V(math::rounder<double> + math::exponent_bias<double>) -
                       math::zero_unless(is_subnormal, V(64));
    return {select((x != V(0)) & is_in_range(x), significand, x), exponent};
  }

  template <float_lanes V>
  static WEFT_INLINE Total<FloatProduct, V::size> to_total(Pair<V> partial,
                                                           Positions /*positions*/) {
    return single_total(partial.first);
  }

  template <int N>
  static WEFT_INLINE Total<FloatProduct, N> accumulate(Total<FloatProduct, N> a,
                                                       Total<FloatProduct, N> b) {
    using V = Pack<double, N>;
    const V product = a.result * b.result;
    const auto carries = magnitude(product) >= V(2);
    return {product * select(carries, V(0.5), V(1)),
            a.extra + b.extra + math::zero_unless(carries, V(1))};
  }

  template <int N>
  static WEFT_INLINE Pack<double, N> finish(Total<FloatProduct, N> total, index_t /*elements*/) {
    using V = Pack<double, N>;
    const V exponent = math::confine(total.extra, V(-1100), V(1025));
    return math::scale(total.result, math::WideExponent<V>::nearest(exponent));
  }
};

/// The reducer that gives the product of `In` in 64 bits.
template <element In>
using ProductOf = std::conditional_t<std::floating_point<In>, FloatProduct<In>, IntegerProduct<In>>;

}  // namespace weft::detail
