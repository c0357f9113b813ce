#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <typeinfo>

#include "support.hpp"

namespace weft::test {
namespace {

using detail::ElementType;

/// Calls `action` with a value of the element type, if it is one of `T...`.
template <class... T, class Action>
void with_type_among(ElementType type, const Action& action) {
  ((type == detail::element_type_of<T> ? action(T{}) : void()), ...);
}

/// The element as a number; NaN unless it is a floating one.
double number_at(const Values& values, index_t i) {
  double number = std::nan("");
  with_type_among<float16, bfloat16, float, double>(values.type, [&]<class T>(T /*type*/) {
    number = static_cast<double>(static_cast<const T*>(values.data)[i]);
  });
  return number;
}

bool agree_at(const Values& actual, const Values& expected, index_t i, double tolerance) {
  const auto bytes_at = [i](const Values& values) {
    return static_cast<const std::byte*>(values.data) + i * values.type.bytes;
  };
  if (std::memcmp(bytes_at(actual), bytes_at(expected), actual.type.bytes) == 0) return true;
  if (actual.type.kind != ElementType::Kind::floating &&
      actual.type.kind != ElementType::Kind::brain_floating) {
    return false;
  }
  const double a = number_at(actual, i);
  const double b = number_at(expected, i);
  if (std::isnan(a) && std::isnan(b)) return true;
  return tolerance != 0 && std::isfinite(b) &&
         std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
}

}  // namespace

void fill_randomly(ElementType type, void* data, index_t size, double low, double high) {
  static std::mt19937 engine(1);
  std::uniform_real_distribution<double> values(low, high);
  with_type_among<std::uint8_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t, float16,
                  bfloat16, float, double>(type, [&]<class T>(T /*type*/) {
    std::generate_n(static_cast<T*>(data), size, [&] { return static_cast<T>(values(engine)); });
  });
}

void check_values(const Values& actual, const Values& expected, double tolerance) {
  REQUIRE(actual.shape == expected.shape);
  index_t first_wrong = 0;
  while (first_wrong != actual.size && agree_at(actual, expected, first_wrong, tolerance)) {
    ++first_wrong;
  }
  const bool differs = first_wrong != actual.size;
  INFO("shape ", actual.shape, ": ", differs ? number_at(actual, first_wrong) : 0, " for ",
       differs ? number_at(expected, first_wrong) : 0);
  CHECK(first_wrong == actual.size);
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(typeid(error).name()) + ": " + error.what();
  }
  return "";
}

}  // namespace weft::test
