// The binary operations on numbers, against a plain loop.
#include <cmath>
#include <functional>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

Wide floor_quotient(Wide a, Wide b) {
  if (b == 0) return 0;
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Wide integer_power(Wide base, Wide power) {
  if (power < 0) return base == 1 || base == -1 ? integer_power(base, -power) : 0;
  if (power == 0) return 1;
  const Wide half = integer_power(base, power / 2);
  return wrapping_product(wrapping_product(half, half), power % 2 == 0 ? 1 : base);
}

/// Python's `a % b`.
template <std::floating_point T>
T python_remainder(T a, T b) {
  const T remainder = std::fmod(a, b);
  if (remainder == 0) return std::copysign(T(0), b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/// Python's `a // b`, with IEEE's answer where Python raises.
template <std::floating_point T>
T python_quotient(T a, T b) {
  if (b == 0) return a / b;
  const T remainder = std::fmod(a, b);
  const T near = (a - remainder) / b - (remainder != 0 && (remainder < 0) != (b < 0) ? T(1) : T(0));
  if (near == 0) return std::copysign(T(0), a / b);
  return near - std::floor(near) > T(0.5) ? std::floor(near) + 1 : std::floor(near);
}

TEST_CASE("sums and products") {
  check_binary<U8>("+", Numbers{}, std::plus{}, for_numbers(std::plus{}));
  check_binary<float>("-", Numbers{}, std::minus{}, for_numbers(std::minus{}));
  check_binary<I64>("*", Numbers{}, std::multiplies{},
                    {.integers = [](Wide a, Wide b) { return wrapping_product(a, b); },
                     .floats = std::multiplies{}});
}

TEST_CASE("quotients and remainders") {
  check_binary<I32>(
      "/", Numbers{}, std::divides{},
      {.integers = [](Wide a, Wide b) { return b == 0 ? 0 : a / b; }, .floats = std::divides{}});
  check_binary<I16>("%", Numbers{}, std::modulus{},
                    {.integers = [](Wide a, Wide b) { return b == 0 ? 0 : a % b; },
                     .floats = [](auto a, auto b) { return std::fmod(a, b); }});
  check_binary<I32>("floor_div", Numbers{}, [](const auto&... x) { return floor_div(x...); },
                    {.integers = [](Wide a, Wide b) { return floor_quotient(a, b); },
                     .floats = [](auto a, auto b) { return python_quotient(a, b); }});
  check_binary<I32>(
      "floor_mod", Numbers{}, [](const auto&... x) { return floor_mod(x...); },
      {.integers = [](Wide a, Wide b) { return b == 0 ? 0 : a - floor_quotient(a, b) * b; },
       .floats = [](auto a, auto b) { return python_remainder(a, b); }});
}

TEST_CASE("integer powers") {
  check_binary<I32>("pow", Integers{}, [](const auto&... x) { return pow(x...); },
                    {.integers = [](Wide a, Wide b) { return integer_power(a, b); }});
}

TEST_CASE("extremes") {
  check_binary<double>(
      "minimum", Elements{}, [](const auto&... x) { return minimum(x...); },
      for_numbers([](auto a, auto b) { return lesser(a, b); }));
  check_binary<float>(
      "maximum", Elements{}, [](const auto&... x) { return maximum(x...); },
      for_numbers([](auto a, auto b) { return greater(a, b); }));
}

TEST_CASE("tensors of two types are promoted first") {
  const Model difference = for_numbers(std::minus{});
  check_one<U8, I8>("-", std::minus{}, difference);
  check_one<I16, U16>("-", std::minus{}, difference);
  check_one<U32, I8>("-", std::minus{}, difference);
  check_one<U8, U64>("-", std::minus{}, difference);
  check_one<bool, I8>("-", std::minus{}, difference);
  check_one<float, bool>("-", std::minus{}, difference);
  check_one<I64, float>("-", std::minus{}, difference);
  check_one<float, double>("-", std::minus{}, difference);
  check_one<U8, Plain<float>>("-", std::minus{}, difference);
  check_one<Plain<double>, I32>("-", std::minus{}, difference);
  check_one<bool, Plain<I32>>("-", std::minus{}, difference);
}

}  // namespace
}  // namespace weft::test
