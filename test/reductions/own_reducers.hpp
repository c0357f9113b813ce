// Functions for `reduce`, and a plain loop to compare it with.
#pragma once

#include <weft/weft.hpp>

namespace weft::test {

// They are structs so that nvcc takes them too. None ignores an element that it sees twice, or 0.

struct Plus {
  constexpr auto operator()(auto a, auto b) const { return a + b; }
};

/// Its identity is -1.
struct PlusOne {
  constexpr auto operator()(auto a, auto b) const { return a + b + 1; }
};

/// Its identity is true.
struct Agree {
  constexpr auto operator()(auto a, auto b) const { return a == b; }
};

/// Counts the rows of `x` for which `found` is not what a loop over the row gives.
template <class Function, element T, expression X>
index_t wrong_rows(const Tensor<T, dyn>& found, Function function, T identity, const X& x) {
  index_t wrong = 0;
  for (index_t i = 0; i != x.shape()[0]; ++i) {
    T total = identity;
    for (index_t j = 0; j != x.shape()[1]; ++j) total = static_cast<T>(function(total, x(i, j)));
    wrong += found(i) == total ? 0 : 1;
  }
  return wrong;
}

}  // namespace weft::test
