// The lengths of `arange` and `linspace`.
#pragma once

#include <cstdint>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// How many of `start`, `start + step`, ... come before `stop`. Throws `ValueError` for a step of 0
/// or an argument that is not finite, and `ShapeError` if the count overflows.
index_t arange_length(double start, double stop, double step);

/// Holds every value of both 64-bit integer types, and the differences between them.
__extension__ using WideInteger = __int128;

/// The same for integers, exactly. Throws `ValueError` if a value lies outside `[lowest, largest]`.
index_t arange_length(WideInteger start, WideInteger stop, WideInteger step, std::int64_t lowest,
                      std::uint64_t largest);

}  // namespace weft::detail
