#include <algorithm>
#include <limits>

#include <weft/engine/io/arrays/header.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {

index_t count_elements(std::span<const index_t> shape, ElementType type) {
  index_t room = std::numeric_limits<index_t>::max() / type.bytes;
  index_t count = 1;
  for (const index_t extent : shape) {
    room /= std::max<index_t>(extent, 1);
    if (room == 0) throw IoError("its shape " + format_shape(shape) + " is too large");
    count *= extent;
  }
  return count;
}

void check_length(const Header& header, index_t available) {
  const index_t needed = count_elements(header.shape, header.type) * header.type.bytes;
  if (needed <= available) return;
  throw IoError("the file is cut short: shape " + format_shape(header.shape) + " needs " +
                std::to_string(needed) + " bytes of data, but it has " + std::to_string(available));
}

void check_shape(const Header& header, std::span<const index_t> wanted) {
  const auto fits = [](index_t extent, index_t pattern) {
    return pattern < 0 || extent == pattern;
  };
  if (std::ranges::equal(header.shape, wanted, fits)) return;
  throw ShapeError("its shape is " + format_shape(header.shape) + ", not " + format_shape(wanted));
}

}  // namespace weft::detail::io
