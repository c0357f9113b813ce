// Quotients, remainders and powers. On integers none of them can trap.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/kernels/math/log.hpp>
#include <weft/kernels/math/pow.hpp>
#include <weft/kernels/math/remainder.hpp>
#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

/// The truncated quotient, for divisors other than 0 and -1. No CPU divides integer vectors, but a
/// floating quotient never rounds up to a whole number while the dividend is held exactly.
template <integer_lanes V>
WEFT_INLINE V ordinary_quotient(V a, V b) {
  using T = lane_t<V>;
  using Real = std::conditional_t<sizeof(T) <= 2, float, double>;
  if constexpr (V::size == 1) {
    return V(a.part[0] / b.part[0]);
  } else {
    if constexpr (sizeof(T) == 8) {
      if (any_lane(((magnitude(a) | magnitude(b)) & ~V((std::int64_t{1} << 52) - 1)) != V(0))) {
        return lanewise<V>([](T x, T y) { return x / y; }, a, b);
      }
    }
    return convert<T>(convert<Real>(a) / convert<Real>(b));
  }
}

struct Divide : Op<Domain::numbers> {
  static constexpr const char* name = "/";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a / b;
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    // Dividing by 0 or by -1 gives what multiplying by it does.
    const auto special = (b <= V(0)) & (b >= V(std::is_signed_v<lane_t<V>> ? -1 : 0));
    return select(special, a * b, ordinary_quotient(a, select(special, V(1), b)));
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(By<0> /*by*/, Unused /*a*/, V b) {
    return V(1) / b;
  }
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, Unused /*a*/, V b, V quotient) {
    return -quotient / b;
  }
};

struct Remainder : Op<Domain::numbers, Cost::high> {
  static constexpr const char* name = "%";
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::fmod(a, b);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return select(b == V(0), b, a - Divide{}(a, b) * b);
  }

  static constexpr int slopes[]{1};
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, V a, V b, V remainder) {
    return round((remainder - a) / b);
  }
};

/// Set where dividing by `b` left `remainder` because it rounded a negative quotient up.
template <integer_lanes V>
WEFT_INLINE auto rounded_up(V remainder, V b) {
  return (remainder != V(0)) & (b != V(0)) & ((remainder ^ b) < V(0));
}

struct FloorDiv : Op<Domain::numbers, Cost::high> {
  static constexpr const char* name = "floor_div";
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::floor_div(a, b);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    const V quotient = Divide{}(a, b);
    return select(rounded_up(a - quotient * b, b), quotient - V(1), quotient);
  }

  static constexpr int slopes[]{0, 0};
};

struct FloorMod : Op<Domain::numbers, Cost::high> {
  static constexpr const char* name = "floor_mod";
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::floor_mod(a, b);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    const V remainder = Remainder{}(a, b);
    return select(rounded_up(remainder, b), remainder + b, remainder);
  }

  static constexpr int slopes[]{1};
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, V a, V b, V remainder) {
    return round((remainder - a) / b);
  }
};

struct Pow : Op<Domain::numbers, Cost::high> {
  static constexpr const char* name = "pow";

  /// Powers that wrap repeat every quarter of the type's range, once an even base has reached 0.
  template <integer T>
  static constexpr WideInteger equivalent(WideInteger power) {
    constexpr WideInteger period = WideInteger{1} << (8 * sizeof(T) - 2);
    if (power > 0) return period + power % period;
    return std::is_signed_v<T> ? -2 + (power & 1) : power;
  }

  template <float_lanes V>
  WEFT_INLINE V operator()(V base, V power) const {
    return math::pow(base, power);
  }
  template <float_lanes V, integer_lanes I>
  WEFT_INLINE V operator()(V base, I power) const {
    return math::pow(base, power);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V base, V power) const {
    // Only 1 and -1 survive a negative power, and for them only its parity counts.
    const auto negative = power < V(0);
    V result = select(negative & (magnitude(base) != V(1)), V(0), V(1));
    for (V rest = select(negative, power & V(1), power); any_lane(rest != V(0)); rest = rest >> 1) {
      result = select((rest & V(1)) == V(0), result, result * base);
      base = base * base;
    }
    return result;
  }

  template <float_lanes V, lanes P>
  static WEFT_INLINE V derivative(By<0> /*by*/, V base, P power) {
    const V factor = convert<lane_t<V>>(power);
    return select(factor == V(0), V(0), factor * math::pow(base, power - P(1)));
  }
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, V base, V power, V result) {
    return select((base == V(0)) & (power >= V(0)), V(0), result * math::log(base));
  }
};

}  // namespace weft::detail
