// Turns the elements of a file into those of a row-major tensor.
#pragma once

#include <cstddef>

#include <weft/engine/io/arrays/conversion.hpp>
#include <weft/engine/io/arrays/header.hpp>
#include <weft/engine/io/files/file.hpp>

namespace weft::detail::io {

/// Reads the elements that `header` describes into `out`, in row-major order.
void read_elements(ByteSource& source, const Header& header, const Conversion& conversion,
                   std::byte* out);

}  // namespace weft::detail::io
