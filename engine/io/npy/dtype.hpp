// NumPy's spellings of the element types.
#pragma once

#include <optional>
#include <string_view>

#include <weft/kernels/element.hpp>

namespace weft::detail::io::npy {

/// The type that `numpy.dtype` makes of `spelling`, if a tensor can hold it. That is a kind and a
/// size such as `f4`, a letter such as `f` or a name such as `float32`, without a byte order.
std::optional<ElementType> type_spelled(std::string_view spelling);

/// What the elements are, in words, where `type_spelled` has no answer.
const char* describe_unsupported(std::string_view spelling);

}  // namespace weft::detail::io::npy
