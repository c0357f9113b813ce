// fmod, floor_mod and floor_div against scalar definitions, bit for bit.
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include <weft/kernels/math/remainder.hpp>

#include "support.hpp"

namespace weft::ulp {
namespace {

struct Fmod {
  static constexpr const char* name = "fmod";
  auto operator()(auto x, auto y) const { return detail::math::fmod(x, y); }

  template <std::floating_point T>
  static T expected(T x, T y) {
    return std::fmod(x, y);
  }
};

struct FloorMod {
  static constexpr const char* name = "floor_mod";
  auto operator()(auto x, auto y) const { return detail::math::floor_mod(x, y); }

  template <std::floating_point T>
  static T expected(T x, T y) {
    const T rest = std::fmod(x, y);
    if (rest == 0) return std::copysign(T(0), y);
    return (rest < 0) == (y < 0) ? rest : rest + y;
  }
};

struct FloorDiv {
  static constexpr const char* name = "floor_div";
  auto operator()(auto x, auto y) const { return detail::math::floor_div(x, y); }

  template <std::floating_point T>
  static T expected(T x, T y) {
    if (y == 0) return x / y;
    const T rest = std::fmod(x, y);
    T quotient = (x - rest) / y;
    if (rest != 0 && (rest < 0) != (y < 0)) quotient -= 1;
    if (quotient == 0) return std::copysign(T(0), x / y);
    const T below = std::floor(quotient);
    return quotient - below > T(0.5) ? below + 1 : below;
  }
};

/// The usual samples, and dividends beside multiples of the divisor, where a quotient rounds up.
template <std::floating_point T>
Arguments<T> hard_arguments() {
  Arguments<T> arguments = sample_arguments<T>(10'000);
  Sampler<T> sampler;
  for (int bits = 0; bits <= std::numeric_limits<T>::digits + 1; ++bits) {
    for (int i = 0; i < 300; ++i) {
      const T y = sampler.any();
      const T x = y * std::round(std::ldexp(1 + T(i) / 300, bits));
      for (const T toward : {T(0), x, 2 * x}) arguments.add(std::nextafter(x, toward), y);
    }
  }
  return arguments;
}

template <class Op, std::floating_point T>
void check_against_definition() {
  const Arguments<T> arguments = hard_arguments<T>();
  std::vector<T> expected(arguments.x.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = Op::expected(arguments.x[i], arguments.y[i]);
  }
  check_identical(subject_of<Op, detail::Pack<T, 1>>(), arguments, expected);
  check_identical(subject_of<Op, detail::Pack<T, loop_lanes<T>>>(), arguments, expected);
}

TEST_CASE_TEMPLATE("math: remainders are exact", Op, Fmod, FloorMod, FloorDiv) {
  check_against_definition<Op, float>();
  check_against_definition<Op, double>();
}

TEST_CASE("math: floored division has NumPy's edges") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  using V = detail::Pack<double, 1>;
  const Arguments<double> arguments{.x = {-7, 7, 6, -0.0, 1, 1, -1, -1, 0, inf},
                                    .y = {2, -2, -3, 3, 0.1, inf, inf, 0, 0, 2}};
  check_identical(subject_of<FloorDiv, V>(), arguments,
                  {-4, -4, -2, -0.0, 9, 0, -1, -inf, nan, nan});
  check_identical(subject_of<FloorMod, V>(), arguments,
                  {1, -1, -0.0, 0, 0.09999999999999995, 1, inf, nan, nan, nan});
}

}  // namespace
}  // namespace weft::ulp
