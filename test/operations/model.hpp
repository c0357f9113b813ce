// What the elementwise operations mean, in scalar code that shares nothing with the kernels.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include "support/values.hpp"

namespace weft::test {

/// Holds any integer element, and the sum or the quotient of two.
__extension__ using Wide = __int128;

/// The arguments of one call; those that the operation does not take are 0.
using Arguments = std::array<Real, 3>;

/// `Function` on as many of the arguments as it takes, each as a `T`.
template <class Function, class T, class Result>
Result call_with(const Arguments& x) {
  const auto at = [&](std::size_t i) { return static_cast<T>(x[i]); };
  if constexpr (std::invocable<Function, T>) {
    return static_cast<Result>(Function{}(at(0)));
  } else if constexpr (std::invocable<Function, T, T>) {
    return static_cast<Result>(Function{}(at(0), at(1)));
  } else {
    return static_cast<Result>(Function{}(at(0), at(1), at(2)));
  }
}

/// A function of exact integers. Its result is then wrapped into the element type.
struct OnIntegers {
  OnIntegers() = default;
  template <class Function>
  OnIntegers(Function /*function*/) : call(&call_with<Function, Wide, Wide>) {}

  Wide (*call)(const Arguments&) = nullptr;
};

/// A generic function of floats, in each precision.
struct OnFloats {
  OnFloats() = default;
  template <class Function>
  OnFloats(Function /*function*/)
      : in_float(&call_with<Function, float, Real>),
        in_double(&call_with<Function, double, Real>),
        extended(&call_with<Function, Real, Real>) {}

  Real (*in_float)(const Arguments&) = nullptr;
  Real (*in_double)(const Arguments&) = nullptr;
  Real (*extended)(const Arguments&) = nullptr;
};

/// The meaning of one operation. One without `integers` converts them to a floating type.
struct Model {
  // NOLINTBEGIN(readability-redundant-member-init): g++ warns where a row omits one without it.
  OnIntegers integers = {};
  OnFloats floats = {};
  bool gives_bool = false;
  int ulps = 0;                 ///< The error allowed; 0 asks for the very bits.
  bool or_absolute = false;     ///< Whether as many epsilons are allowed too.
  std::optional<Type> to = {};  ///< For a conversion, which needs no function: its target.
  // NOLINTEND(readability-redundant-member-init)

  /// The type that operands of these types are converted to; none if integers go by value.
  [[nodiscard]] std::optional<Type> working_type(const std::vector<Type>& operands) const;
  [[nodiscard]] Type result_type(std::optional<Type> working) const;
  [[nodiscard]] Real result(Arguments x, std::optional<Type> working) const;
  [[nodiscard]] bool accepts(Real actual, Real expected, Type type) const;
};

/// The type of `a + b` for two tensors, if there is one.
std::optional<Type> promote(Type a, Type b);

/// `value`, an element of the type `from`, as `cast` converts it.
Real convert(Real value, Type from, Type to);

/// The values of a type at which operations tend to go wrong.
std::vector<Real> edge_values(Type type);

/// Values of every magnitude, half of them small.
std::vector<Real> random_values(Random& random, Type type, index_t count);

}  // namespace weft::test
