// Compares a statement that runs as a nest with plain loops, between guard pages.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <type_traits>

#include <doctest/doctest.h>

#include "reductions/axes.hpp"
#include "support/trials.hpp"
#include "support/values.hpp"

namespace weft::test {

/// Row lengths around the narrow and the wide steps of every target, and past one run of a sum.
inline const Indices lengths{1, 2, 3, 7, 8, 15, 16, 17, 31, 33, 64, 65, 100, 129, 1100};

/// An array, and the view of it that has static extents.
template <element T, index_t... Extents>
struct Guarded {
  explicit Guarded(const Shape<Extents...>& shape, Real low = -2, Real high = 2)
      : array(filled({shape.extents().begin(), shape.extents().end()}, low, high)),
        view(array.view<T, sizeof...(Extents)>()) {}

  Array array;
  View<T, Extents...> view;

 private:
  static Array filled(const Indices& extents, Real low, Real high) {
    static Random random(1);
    if (std::is_unsigned_v<T>) low = std::max<Real>(low, 0);
    return random_array(random, type_of<T>, extents, {.at_end = pick(random, 2) == 0}, low, high);
  }
};

template <element T = float, index_t... Extents>
Guarded<T, Extents...> guarded(const Shape<Extents...>& shape, Real low = -2, Real high = 2) {
  return Guarded<T, Extents...>(shape, low, high);
}

inline void check_close(const Array& out, const plain::Grid& expected) {
  const auto found = out.read();
  REQUIRE(found.size() == expected.numbers.size());
  index_t wrong = 0;
  for (std::size_t i = 0; i != found.size(); ++i) {
    const Real wanted = expected.numbers[i];
    wrong += std::abs(found[i] - wanted) <= 2e-5L * (std::abs(wanted) + 1) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(out.canaries_live());
}

/// Checks that `tree(operands...)` runs as a nest, and what it gives.
template <class Tree, class... Operands>
void check_nest(const Tree& tree, const Operands&... operands) {
  const auto e = tree(operands.view...);
  CAPTURE(e.shape());
  const auto out = guarded<typename decltype(e)::value_type>(e.shape());
  const Plan plan = explain(store(out.view, e));
  CHECK_MESSAGE(plan.route == Route::nest, plan.description);
  assign(out.view, e, Cpu{.threads = 3});
  check_close(out.array, tree(plain::Grid(operands.array)...));
}

}  // namespace weft::test
