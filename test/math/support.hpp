// What the tests of kernels/math share with each other and with weft_ulp.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "../../tools/ulp/samples.hpp"
#include "../../tools/ulp/subjects.hpp"

namespace weft::ulp {

/// Whether two values have the same bits, or are both NaN.
template <std::floating_point T>
bool identical(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Checks that `function` gives exactly `expected`, and reports the first pair where it does not.
template <std::floating_point T>
void check_identical(const Subject<T>& function, const Arguments<T>& arguments,
                     const std::vector<T>& expected) {
  const std::vector<T> actual = function(arguments);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!identical(actual[i], expected[i])) {
      FAIL_CHECK(std::string(function.name)
                 << " on " << function.lanes << " lanes, of " << arguments.x[i] << " and "
                 << arguments.y[i] << ": " << actual[i] << " is not " << expected[i] << ", off by "
                 << actual[i] - expected[i]);
      return;
    }
  }
  CHECK(actual.size() == expected.size());
}

}  // namespace weft::ulp
