// What each scan does to its elements. A running value starts as the first element of its line, and
// `Combine` takes in each later one.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/kernels/ops/arithmetic.hpp>
#include <weft/kernels/ops/transcendental.hpp>

namespace weft::detail {

/// The type of the running value. That of floats is a double, so that small terms still count.
template <class Combine, element T>
using running_t = std::conditional_t<std::floating_point<T> && !std::same_as<Combine, Maximum> &&
                                         !std::same_as<Combine, Minimum>,
                                     double, T>;

/// A row-major array as `outer` planes of `length` rows, whose `inner` columns are its lines.
struct ScanExtents {
  index_t outer = 1;
  index_t length = 1;
  index_t inner = 1;

  [[nodiscard]] WEFT_INLINE index_t size() const { return outer * length * inner; }
};

}  // namespace weft::detail
