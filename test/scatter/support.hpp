// Random operands for the tests of scatters and selections.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/values.hpp"

namespace weft::test {

/// An array in a random layout, with whole numbers from `low` up to `end`.
inline Array whole_numbers(Random& random, Type type, const Indices& extents, index_t low,
                           index_t end) {
  Array array(type, extents,
              pick(random, 2) == 0 ? Layout{} : random_layout(random, extents.size()));
  std::vector<Real> numbers(static_cast<std::size_t>(array.size()));
  for (Real& number : numbers) number = static_cast<Real>(low + pick(random, end - low));
  array.write(numbers);
  return array;
}

inline constexpr float nan_float = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinite_float = std::numeric_limits<float>::infinity();

}  // namespace weft::test
