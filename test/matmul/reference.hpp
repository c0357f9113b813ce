// What the tests of products share: seeded operands, and a plain loop to compare with.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace weft::test {

/// Row-major values of any rank.
struct Numbers {
  std::vector<index_t> extents;
  std::vector<double> values;
};

/// Seeded whole numbers from -4 to 4. Their products add up exactly, in any order.
std::vector<double> small_numbers(index_t count);

/// NumPy's `a @ b`, by a plain loop.
Numbers plain_product(Numbers a, Numbers b);

/// Checks for equal extents and values.
void check_numbers(const Numbers& actual, const Numbers& expected);

/// The elements of a tensor or a view, read by their strides.
template <class Array>
Numbers numbers_of(const Array& array) {
  const auto extents = array.shape().extents();
  const auto strides = array.strides();
  Numbers numbers{{extents.begin(), extents.end()}, {}};
  for (index_t i = 0, size = array.size(); i != size; ++i) {
    index_t offset = 0;
    index_t rest = i;
    for (std::size_t axis = extents.size(); axis-- != 0; rest /= extents[axis])
      offset += rest % extents[axis] * strides[axis];
    numbers.values.push_back(static_cast<double>(array.data()[offset]));
  }
  return numbers;
}

template <element T = float, class... Extents>
auto filled(Extents... extents) {
  auto result = empty<T>(extents...);
  T* next = result.data();
  for (const double value : small_numbers(result.size())) *next++ = static_cast<T>(value);
  return result;
}

/// Checks `matmul(a, b)` into a destination that holds other values.
template <class A, class B>
void check_product(const A& a, const B& b, int threads = 1) {
  const auto product = matmul(a, b);
  using T = typename decltype(product)::value_type;
  auto result = empty<T>(product.shape());
  std::fill_n(result.data(), result.size(),
              std::is_integral_v<T> ? T(77) : std::numeric_limits<T>::quiet_NaN());
  assign(result, product, Cpu{.threads = threads});
  check_numbers(numbers_of(result), plain_product(numbers_of(a), numbers_of(b)));
}

/// Whether the plan of `e` has these words.
template <class E>
bool plan_says(const E& e, const std::string& words) {
  return explain(e).description.find(words) != std::string::npos;
}

}  // namespace weft::test
