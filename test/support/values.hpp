// The elements of an expression as a list that CHECK can compare and print.
#pragma once

#include <initializer_list>
#include <iosfwd>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <weft/weft.hpp>

#include "support/array.hpp"

namespace weft::test {

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

/// Whether two numbers are the same: NaN is NaN, and -0 is not +0.
bool are_identical(Real a, Real b);

/// Numbers in row-major order. Lists are equal if their numbers are identical.
class Values {
 public:
  Values(std::initializer_list<Real> numbers);
  explicit Values(std::vector<Real> numbers);
  Values(const Values& other);
  Values& operator=(const Values& other);
  ~Values();

  [[nodiscard]] const std::vector<Real>& numbers() const { return numbers_; }

  friend bool operator==(const Values& a, const Values& b);
  friend std::ostream& operator<<(std::ostream& out, const Values& values);

 private:
  std::vector<Real> numbers_;
};

/// `count` copies of `value`.
Values repeated(Real value, index_t count);

Values read_values(Type type, const void* data, std::span<const index_t> extents,
                   std::span<const index_t> strides);

/// The elements of `e`. Stored ones are read by a plain loop, without weft's kernels.
template <expression E>
[[gnu::noinline]] Values values(const E& e) {
  if constexpr (requires { e.data(); }) {
    return read_values(type_of<typename E::value_type>, e.data(), e.shape().extents(), e.strides());
  } else {
    return values(eval(e));
  }
}

/// What `<<` prints.
template <class Printable>
[[gnu::noinline]] std::string text(const Printable& printable) {
  std::ostringstream out;
  out << printable;
  return out.str();
}

/// A tensor with dynamic extents that holds 0, 1, 2, ... in row-major order.
template <element T, class... Extents>
[[gnu::noinline]] auto counting(Extents... extents) {
  auto result = empty<T>(extents...);
  for (index_t i = 0; i != result.size(); ++i) result.data()[i] = static_cast<T>(i);
  return result;
}

/// A tensor with one dynamic extent. Sharing its type lets tests share their kernels.
template <element T>
[[gnu::noinline]] Tensor<T, dyn> vector_of(std::initializer_list<T> elements) {
  auto result = empty<T>(elements.size());
  std::copy(elements.begin(), elements.end(), result.data());
  return result;
}

/// Whether the elements of `E` have the type `T`.
template <class E, class T>
concept holds = std::same_as<typename std::remove_cvref_t<E>::value_type, T>;

/// Whether `E` has exactly these static extents.
template <class E, index_t... Extents>
concept has_extents = std::same_as<typename std::remove_cvref_t<E>::shape_type, Shape<Extents...>>;

}  // namespace weft::test
