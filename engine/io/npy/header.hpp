// The header of a .npy file, as the documentation of numpy.lib.format specifies it.
#pragma once

#include <span>
#include <string>

#include <weft/engine/io/arrays/header.hpp>
#include <weft/engine/io/files/file.hpp>

namespace weft::detail::io::npy {

/// Reads up to the first element. Throws an `IoError` with the cause if the header is unusable.
Header read_header(ByteSource& file);

/// All that comes before the first element of a row-major array in this machine's byte order.
std::string format_header(ElementType type, std::span<const index_t> shape);

}  // namespace weft::detail::io::npy
