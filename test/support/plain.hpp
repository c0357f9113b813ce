// weft's operations again, node by node in long double. They have weft's names and are found by
// ADL, so one generic lambda gives both a tree and what it should come to.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include <weft/weft.hpp>

#include "support/array.hpp"

namespace weft::test::plain {

/// Numbers in row-major order.
struct Grid {
  Grid(Real scalar);
  Grid(Indices its_extents, std::vector<Real> its_numbers);
  explicit Grid(const Array& array);
  Grid(const Grid& other);
  Grid& operator=(const Grid& other);
  ~Grid();

  Indices extents;
  std::vector<Real> numbers;
};

Grid operator+(const Grid& a, const Grid& b);
Grid operator-(const Grid& a, const Grid& b);
Grid operator*(const Grid& a, const Grid& b);
Grid operator/(const Grid& a, const Grid& b);
Grid exp(const Grid& a);
Grid log(const Grid& a);
Grid sqrt(const Grid& a);
Grid square(const Grid& a);
Grid transpose(const Grid& a);

/// The indices from `start` on in steps of `step` along one axis, as in a slice.
Grid sliced(const Grid& a, int axis, index_t start, index_t step);

/// A reduction's options, as data.
struct Along {
  Along() = default;
  template <int... N>
  Along(detail::Axes<N...> /*axes*/) : axes{N...} {}

  Indices axes;  ///< All of them, if it is empty.
};

enum class Fold : std::uint8_t { sum, mean, min, max, argmin, argmax };

Grid fold(Fold kind, const Grid& a, const Along& along, bool keeps_axes);

/// Defines the two forms of a reduction.
#define WEFT_PLAIN_FOLD(name)                                                      \
  inline Grid name(const Grid& a, const Along& along = {}) {                       \
    return fold(Fold::name, a, along, false);                                      \
  }                                                                                \
  inline Grid name(const Grid& a, const Along& along, detail::KeepDims /*keep*/) { \
    return fold(Fold::name, a, along, true);                                       \
  }
WEFT_PLAIN_FOLD(sum)
WEFT_PLAIN_FOLD(mean)
WEFT_PLAIN_FOLD(min)
WEFT_PLAIN_FOLD(max)
WEFT_PLAIN_FOLD(argmin)
WEFT_PLAIN_FOLD(argmax)
#undef WEFT_PLAIN_FOLD

Grid var(const Grid& a, const Along& along, detail::KeepDims keep);
Grid logsumexp(const Grid& a, const Along& along, detail::KeepDims keep);
Grid softmax(const Grid& a, const Along& along);
Grid layer_norm(const Grid& a);
Grid take(const Grid& a, const Grid& indices, const Along& along);
Grid take_along(const Grid& a, const Grid& indices, const Along& along);

template <std::invocable<Grid> Body>
Grid let(const Grid& a, Body body) {
  return body(a);
}

}  // namespace weft::test::plain

namespace weft::test {

/// The indices from `start` on in steps of `step` along one of three axes, of a tree or a grid.
template <int Axis, class E>
auto stepped(const E& e, index_t start, index_t step) {
  if constexpr (std::same_as<E, plain::Grid>) {
    return sliced(e, Axis, start, step);
  } else {
    const auto along = [&](int axis) {
      return axis == Axis ? range(start, {}, step) : range({}, {});
    };
    return e(along(0), along(1), along(2));
  }
}

}  // namespace weft::test
