// The functions of one and of three operands whose results are exact, against a plain loop.
#include <bit>
#include <cmath>
#include <functional>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

/// Floats, and one integer of each width and of both signs: for code that treats all alike.
using Widths = Types<float, double, I8, U16, I32, U64, bool>;

TEST_CASE("unary operators") {
  check_unary("-", Numbers{}, std::negate{}, for_numbers(std::negate{}));
  check_unary(
      "+", Types<float, I8>{}, [](const auto& x) { return +x; },
      for_numbers([](auto x) { return x; }));
  check_unary("!", Widths{}, std::logical_not{}, predicate([](auto x) { return x == 0; }));
  check_unary("~", Types<I8, U16, I32, U64, bool>{}, std::bit_not{}, {.integers = std::bit_not{}});
}

TEST_CASE("signs and squares keep the integer type") {
  check_unary(
      "abs", Elements{}, [](const auto& x) { return abs(x); },
      for_numbers([](auto x) { return greater(x, -x); }));
  check_unary(
      "sign", Widths{}, [](const auto& x) { return sign(x); },
      for_numbers([](auto x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }));
  check_unary(
      "relu", Widths{}, [](const auto& x) { return relu(x); },
      for_numbers([](auto x) { return greater(x, decltype(x){0}); }));
  check_unary("square", Widths{}, [](const auto& x) { return square(x); },
              {.integers = [](Wide x) { return wrapping_product(x, x); },
               .floats = [](auto x) { return x * x; }});
}

TEST_CASE("rounding") {
  const auto same = [](Wide x) { return x; };
  check_unary("floor", Types<float, double, I64>{}, [](const auto& x) { return floor(x); },
              {.integers = same, .floats = [](auto x) { return std::floor(x); }});
  check_unary("ceil", Types<float, double, U8>{}, [](const auto& x) { return ceil(x); },
              {.integers = same, .floats = [](auto x) { return std::ceil(x); }});
  check_unary("trunc", Types<float, double, bool>{}, [](const auto& x) { return trunc(x); },
              {.integers = same, .floats = [](auto x) { return std::trunc(x); }});
  check_unary("round", Types<float, double, I32>{}, [](const auto& x) { return round(x); },
              {.integers = same, .floats = [](auto x) { return std::nearbyint(x); }});
}

TEST_CASE("square roots, and the type of a floating function of integers") {
  check_unary("sqrt", Elements{}, [](const auto& x) { return sqrt(x); },
              {.floats = [](auto x) { return std::sqrt(x); }});
}

TEST_CASE("reciprocal") {
  check_unary("reciprocal", Types<float, double, I16>{},
              [](const auto& x) { return reciprocal(x); },
              {.floats = [](auto x) { return 1 / x; }});
}

TEST_CASE("nextafter") {
  check_binary<float>("nextafter", Floats{}, [](const auto&... x) { return nextafter(x...); },
                      {.floats = [](auto a, auto b) { return std::nextafter(a, b); }});
}

TEST_CASE_TEMPLATE("nextafter takes one step of a 16-bit float", T, float16, bfloat16) {
  // Every value in order, from -inf to inf, with only the zero that is reached from below.
  const int top = std::bit_cast<U16>(T(infinity));
  auto line = empty<T>(2 * top + 1);
  for (int i = -top; i <= top; ++i) {
    line(top + i) = std::bit_cast<T>(static_cast<U16>(i > 0 ? i : 0x8000 - i));
  }
  const auto lower = line(range(0, -1));
  const auto upper = line(range(1, {}));
  CHECK(all_of(nextafter(lower, infinity) == upper).item());
  CHECK(all_of(signbit(nextafter(lower, infinity)) == signbit(upper)).item());
  CHECK(all_of(nextafter(upper, lower) == lower).item());
  CHECK(all_of(nextafter(line, line) == line).item());
  CHECK(all_of(isnan(nextafter(line, not_a_number))).item());
}

TEST_CASE("tests of floats") {
  check_unary("signbit", Types<float, double, I32>{}, [](const auto& x) { return signbit(x); },
              {.floats = [](auto x) { return std::signbit(x); }, .gives_bool = true});
  check_unary("isnan", Types<float, double, I16>{}, [](const auto& x) { return isnan(x); },
              {.floats = [](auto x) { return std::isnan(x); }, .gives_bool = true});
  check_unary("isinf", Floats{}, [](const auto& x) { return isinf(x); },
              {.floats = [](auto x) { return std::isinf(x); }, .gives_bool = true});
  check_unary("isfinite", Types<float, double, U64>{}, [](const auto& x) { return isfinite(x); },
              {.floats = [](auto x) { return std::isfinite(x); }, .gives_bool = true});
}

TEST_CASE("where") {
  const auto choose = [](const auto&... x) { return where(x...); };
  const Model model = for_numbers([](auto mask, auto a, auto b) { return mask != 0 ? a : b; });
  check_instances("where", model,
                  {InstanceFor<decltype(choose), bool, float, float>::value,
                   InstanceFor<decltype(choose), bool, bool, bool>::value,
                   InstanceFor<decltype(choose), bool, U8, I8>::value,
                   InstanceFor<decltype(choose), double, double, Plain<double>>::value,
                   InstanceFor<decltype(choose), bool, Plain<I64>, Plain<I64>>::value});
}

TEST_CASE("clamp") {
  const auto bound = [](const auto&... x) { return clamp(x...); };
  const Model model =
      for_numbers([](auto x, auto low, auto high) { return lesser(greater(x, low), high); });
  check_instances("clamp", model,
                  {InstanceFor<decltype(bound), float, float, float>::value,
                   InstanceFor<decltype(bound), U8, I8, I32>::value,
                   InstanceFor<decltype(bound), double, Plain<double>, Plain<double>>::value});
}

TEST_CASE("fma rounds once") {
  const auto fused = [](const auto&... x) { return fma(x...); };
  const Model model{.integers = [](Wide a, Wide b, Wide c) { return wrapping_product(a, b) + c; },
                    .floats = [](auto a, auto b, auto c) { return std::fma(a, b, c); }};
  check_instances("fma", model,
                  {InstanceFor<decltype(fused), float, float, float>::value,
                   InstanceFor<decltype(fused), double, Plain<double>, double>::value,
                   InstanceFor<decltype(fused), I16, I16, I16>::value});
}

TEST_CASE("a product and a sum round twice") {
  const auto chain = [](const auto& a, const auto& b, const auto& c) { return a * b + c; };
  const Model model{.floats = [](auto a, auto b, auto c) {
    const volatile auto product = a * b;
    return product + c;
  }};
  check_instances("a * b + c", model,
                  {InstanceFor<decltype(chain), float, float, float>::value,
                   InstanceFor<decltype(chain), double, double, double>::value});
}

}  // namespace
}  // namespace weft::test
