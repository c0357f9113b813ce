// The header of a safetensors file: its length in eight bytes, and then a JSON object that gives
// each tensor's type, shape and place in the bytes that follow.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <weft/engine/io/archives/archive.hpp>

namespace weft {

/// The free text in a safetensors file.
using Metadata = std::map<std::string, std::string>;

namespace detail::io::safetensors {

/// One tensor.
struct Entry {
  std::string name;
  ArrayInfo info;
  std::optional<ElementType> type;  ///< Nothing if weft lacks it.
  index_t begin = 0;                ///< This and `end` count from the end of the header.
  index_t end = 0;
};

/// What a header says.
struct Directory {
  std::vector<Entry> entries;  ///< In the order of their names.
  Metadata metadata;
};

/// Reads the header, and checks that its tensors fill the rest of `file` exactly.
Directory read_directory(ByteSource& file);

/// The header for `arrays`, which follow it in that order.
std::string format_directory(std::span<const NamedArray* const> arrays, const Metadata& metadata);

}  // namespace detail::io::safetensors
}  // namespace weft
