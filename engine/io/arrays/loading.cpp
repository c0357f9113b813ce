#include <cstdint>
#include <limits>
#include <string>

#ifdef __linux__
#include <sys/sysinfo.h>
#endif

#include <weft/engine/io/arrays/elements.hpp>
#include <weft/engine/io/arrays/loading.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {
namespace {

/// The bytes of memory and swap; no limit where that is not known.
std::uint64_t machine_memory() {
#ifdef __linux__
  struct sysinfo info{};
  if (::sysinfo(&info) == 0) return (std::uint64_t{info.totalram} + info.totalswap) * info.mem_unit;
#endif
  return std::numeric_limits<std::uint64_t>::max();
}

/// A system that overcommits would grant the allocation, and kill the process as it is filled.
void check_room(std::span<const index_t> shape, ElementType type) {
  const auto needed = static_cast<std::uint64_t>(count_elements(shape, type) * type.bytes);
  const std::uint64_t memory = machine_memory();
  if (needed <= memory) return;
  throw IoError("it is too large: shape " + format_shape(shape) + " of " + type.name() + " needs " +
                std::to_string(needed) + " bytes, but this machine's memory has " +
                std::to_string(memory));
}

void check_type(const Header& header, const Conversion& conversion) {
  if (header.is_opaque && conversion.to != header.type) {
    throw IoError(
        std::string("it holds pairs of bytes (dtype 'V2'), which load as bfloat16, not as ") +
        conversion.to.name());
  }
  check_convertible(header.type, conversion);
}

}  // namespace

void load_array(ByteSource& source, const Header& header, const Request& request) {
  check_length(header, source.remaining());
  check_type(header, request.conversion);
  check_shape(header, request.extents);
  check_room(header.shape, request.conversion.to);
  read_elements(source, header, request.conversion,
                static_cast<std::byte*>(request.allocate(header.shape)));
}

}  // namespace weft::detail::io
