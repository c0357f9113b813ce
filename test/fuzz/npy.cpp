// libFuzzer's entry for .npy files: `./dev fuzz`.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/engine/io/npy/header.hpp>
#include <weft/engine/io/npy/npy.hpp>
#include <weft/kernels/errors.hpp>

#include "checks.hpp"

namespace weft::detail::io::npy {
namespace {

std::optional<Header> header_of(const std::filesystem::path& path) {
  try {
    const InputFile file(path);
    FileBytes bytes(file);
    return read_header(bytes);
  } catch (const IoError& error) {
    check_message(error.what());
    return std::nullopt;
  }
}

/// The elements as `type`, in a buffer with no room to spare, unless the file is refused.
std::optional<std::string> elements_of(std::string_view bytes, const Header& header,
                                       ElementType type) {
  std::optional<std::vector<char>> elements;
  const auto allocate = [&](std::span<const index_t> shape) {
    require(std::ranges::equal(shape, header.shape), "the shape is the header's");
    require(header.type.kind != ElementType::Kind::floating || header.type.bytes <= type.bytes,
            "a lossy type is refused");
    long double count = 1;
    for (const index_t extent : shape) count *= static_cast<long double>(extent);
    require(count * header.type.bytes < static_cast<long double>(bytes.size()),
            "memory is asked for only if the file holds the elements");
    return elements.emplace(static_cast<std::size_t>(count) * type.bytes).data();
  };
  try {
    load(file_of(bytes), {{type}, std::vector<index_t>(header.shape.size(), -1), allocate});
  } catch (const IoError& error) {
    check_message(error.what());
    require(!elements || std::string_view(error.what()).find("the value") != std::string_view::npos,
            "a file is refused before memory is asked for, unless for a value in it");
    return std::nullopt;
  }
  require(elements.has_value(), "a load gives an array");
  return std::string(elements->begin(), elements->end());
}

/// What is loaded, saved and loaded again must be the same, also when it is converted.
void check_round_trip(std::string_view bytes, const Header& header) {
  const std::string start = format_header(header.type, header.shape);
  const std::optional<Header> again = header_of(file_of(start));
  require(again && again->type == header.type && again->shape == header.shape && !again->swapped &&
              !again->fortran_order && start.size() % 64 == 0,
          "an accepted header can be written and read back");

  const std::optional<std::string> elements = elements_of(bytes, header, header.type);
  if (!elements) return;
  const std::string saved = start + *elements;
  require(elements_of(saved, *again, header.type) == elements, "the elements round-trip");
  for (const ElementType other : {element_type_of<std::int32_t>, element_type_of<double>}) {
    require(elements_of(saved, *again, other) == elements_of(bytes, header, other),
            "converting depends on neither the byte order nor the layout");
  }
  if (elements->empty()) return;
  require(!elements_of({saved.data(), saved.size() - 1}, *again, header.type),
          "a file without its last byte is refused");
}

void check_file(std::string_view bytes) {
  if (const std::optional<Header> header = header_of(file_of(bytes))) {
    require(std::ranges::all_of(header->shape, [](index_t extent) { return extent >= 0; }),
            "no extent is negative");
    // No file is saved as bfloat16.
    if (header->type != element_type_of<bfloat16>) check_round_trip(bytes, *header);
  }
}

/// A file whose header is the first line of `text`. A mutation that moves the end of a header would
/// otherwise have to change its length field to match.
std::string framed(std::string_view text) {
  const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(length) +
         static_cast<char>(length >> 8U) + std::string(text);
}

}  // namespace
}  // namespace weft::detail::io::npy

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::detail::io::npy;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  bytes.starts_with('{') ? check_file(framed(bytes)) : check_file(bytes);
  return 0;
}
