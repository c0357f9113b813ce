// The errors for scalar arguments, out of line so that the checks stay small.
#pragma once

#include <cstdint>

#include <weft/kernels/element.hpp>

namespace weft::detail {

[[noreturn]] void throw_scalar_out_of_range(std::int64_t value, ElementType type,
                                            const char* operation);
[[noreturn]] void throw_scalar_out_of_range(std::uint64_t value, ElementType type,
                                            const char* operation);

}  // namespace weft::detail
