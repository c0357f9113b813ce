// Loads an array whose header has been read, for any format, element type and rank.
#pragma once

#include <functional>
#include <span>

#include <weft/engine/io/arrays/conversion.hpp>
#include <weft/engine/io/arrays/header.hpp>
#include <weft/engine/io/files/file.hpp>

namespace weft::detail::io {

/// The tensor that a caller asks for.
struct Request {
  Conversion conversion;
  /// A negative entry matches anything.
  std::span<const index_t> extents;
  /// Gives the memory for a row-major array of the shape that it is passed.
  std::function<void*(std::span<const index_t>)> allocate;
};

/// Reads the array that comes next in `source`. Memory is asked for only when all has been checked
/// but the elements themselves.
void load_array(ByteSource& source, const Header& header, const Request& request);

}  // namespace weft::detail::io
