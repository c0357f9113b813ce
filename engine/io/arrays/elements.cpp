#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include <weft/engine/io/arrays/conversion.hpp>
#include <weft/engine/io/arrays/elements.hpp>

namespace weft::detail::io {
namespace {

/// Elements are converted this many at a time, so that no second copy of the array is needed.
constexpr std::size_t chunk_size = 8192;

/// Fills `stored` with the next elements, in their own type but as this machine holds it.
void read_native(ByteSource& source, const Header& header, std::span<std::byte> stored) {
  source.read(stored);
  if (header.swapped) {
    const std::size_t width = header.type.bytes;
    for (std::size_t i = 0; i < stored.size(); i += width) {
      std::ranges::reverse(stored.subspan(i, width));
    }
  }
  // NumPy takes any byte but 0 as true, while C++ allows only 1.
  if (header.type.kind == ElementType::Kind::boolean) {
    for (std::byte& byte : stored) byte = std::min(byte, std::byte{1});
  }
}

/// Visits the places of a row-major array in column-major order.
class ColumnMajorWalk {
 public:
  explicit ColumnMajorWalk(std::span<const index_t> shape) : axes_(shape.size()) {
    index_t stride = 1;
    for (std::size_t i = shape.size(); i-- > 0;) {
      axes_[i] = {.extent = shape[i], .stride = stride, .index = 0};
      stride *= shape[i];
    }
  }

  /// The row-major offset of the next element.
  index_t next() {
    const index_t current = offset_;
    for (Axis& axis : axes_) {
      offset_ += axis.stride;
      if (++axis.index < axis.extent) break;
      offset_ -= axis.extent * axis.stride;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    index_t extent;
    index_t stride;
    index_t index;
  };

  std::vector<Axis> axes_;
  index_t offset_ = 0;
};

}  // namespace

void read_elements(ByteSource& source, const Header& header, const Conversion& conversion,
                   std::byte* out) {
  const auto total = static_cast<std::size_t>(count_elements(header.shape, header.type));
  const std::size_t stored_width = header.type.bytes;
  const std::size_t width = conversion.to.bytes;
  if (conversion.to == header.type && !header.fortran_order) {
    read_native(source, header, {out, total * width});
    return;
  }
  std::vector<std::byte> stored(chunk_size * stored_width);
  std::vector<std::byte> converted(header.fortran_order ? chunk_size * width : 0);
  ColumnMajorWalk walk(header.shape);
  for (std::size_t done = 0; done < total; done += chunk_size) {
    const std::size_t count = std::min(chunk_size, total - done);
    const std::span chunk(stored.data(), count * stored_width);
    read_native(source, header, chunk);
    convert_elements(chunk, header.type, conversion,
                     header.fortran_order ? converted.data() : out + done * width);
    if (!header.fortran_order) continue;
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(out + walk.next() * conversion.to.bytes, &converted[i * width], width);
    }
  }
}

}  // namespace weft::detail::io
