// Seeded arguments that reach every path of a function. The tests share them.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "subjects.hpp"

namespace weft::ulp {

/// The values at which functions have special cases or change their method, in both signs.
template <std::floating_point T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        Limits::denorm_min(),
                        Limits::min(),
                        Limits::epsilon(),
                        Limits::max(),
                        Limits::infinity(),
                        Limits::quiet_NaN()};
  for (const T edge : {T(0.5), T(0.5625), T(1), T(2), T(3), 2 / Limits::epsilon(),
                       std::log(Limits::max()), -std::log(Limits::denorm_min())}) {
    values.insert(values.end(), {std::nextafter(edge, T(0)), edge, std::nextafter(edge, 2 * edge)});
  }
  // The value of each type that is nearest to a multiple of pi / 2.
  values.push_back(detail::math::by_type<T>(16367173 * 0x1p72F, 6381956970095103 * 0x1p797));
  for (const T value : std::vector(values)) values.push_back(-value);
  return values;
}

/// Draws values of `T`. It uses no standard distribution, as those differ between libraries.
template <std::floating_point T>
class Sampler {
 public:
  /// A value from one of the distributions below.
  T any() {
    switch (bits_() % 8) {
      case 0:
        return any_bits();
      case 1:
        return near_right_angle();
      case 2:
        return signed_binade(-30, 44);
      case 3:
        return T(1) + signed_binade(-Limits::digits, 0);
      case 4:
        return symmetric(T(1.1) * std::log2(Limits::max()));
      case 5:
        return symmetric(24);
      case 6:
        return symmetric(4);
      default:
        return symmetric(1);
    }
  }

  /// A second argument: unrelated to `x`, or of its size, or such that |x|^y spans the range of T.
  T partner(T x) {
    switch (bits_() % 5) {
      case 0:
        return x * symmetric(2);
      case 1:
        return symmetric(-std::log(Limits::denorm_min())) / std::log(std::abs(x));
      case 2:
        return std::round(symmetric(20));
      default:
        return any();
    }
  }

 private:
  using Limits = std::numeric_limits<T>;

  double unit() { return static_cast<double>(bits_() >> 11U) * 0x1p-53; }

  T any_bits() { return std::bit_cast<T>(static_cast<detail::unsigned_t<sizeof(T)>>(bits_())); }

  T symmetric(T bound) { return static_cast<T>((2 * unit() - 1) * static_cast<double>(bound)); }

  T signed_binade(int lowest, int highest) {
    const auto size = static_cast<T>(std::exp2(lowest + unit() * (highest - lowest)));
    return bits_() % 2 == 0 ? size : -size;
  }

  T near_right_angle() {
    const long double count = std::round(signed_binade(0, 44));
    return static_cast<T>(count * std::numbers::pi_v<long double> / 2);
  }

  std::mt19937_64 bits_{1};
};

/// Every pair of special values, and then `count` random pairs.
template <std::floating_point T>
Arguments<T> sample_arguments(std::size_t count) {
  Arguments<T> arguments;
  const std::vector<T> special = special_values<T>();
  for (const T y : special) {
    for (const T x : special) arguments.add(x, y);
  }
  Sampler<T> sampler;
  for (std::size_t i = 0; i < count; ++i) {
    const T x = sampler.any();
    arguments.add(x, sampler.partner(x));
  }
  return arguments;
}

}  // namespace weft::ulp
