// Which stored elements load as which type, and the loops that convert them.
#pragma once

#include <cstddef>
#include <span>

#include <weft/kernels/element.hpp>

namespace weft::detail::io {

/// The type that a caller asks for.
struct Conversion {
  ElementType to;
  /// Whether a floating type may take the nearest value.
  bool may_round = false;
};

/// Throws an `IoError` if elements of `from` are refused whatever their values are.
void check_convertible(ElementType from, const Conversion& conversion);

/// Converts the elements in `stored`, or throws an `IoError` that gives the first which is lost.
void convert_elements(std::span<const std::byte> stored, ElementType from,
                      const Conversion& conversion, std::byte* out);

}  // namespace weft::detail::io
