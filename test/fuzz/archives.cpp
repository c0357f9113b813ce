// libFuzzer's entry for .npz and safetensors files: `./dev fuzz archives`.
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/engine/io/archives/npz.hpp>
#include <weft/engine/io/archives/safetensors.hpp>
#include <weft/kernels/errors.hpp>

#include "checks.hpp"

namespace weft::detail::io {
namespace {

/// Runs `work`, which may refuse the file.
template <std::invocable Work>
void unless_refused(const Work& work) {
  try {
    work();
  } catch (const IoError& error) {
    check_message(error.what());
  }
}

/// Loads an array as `double`, into a buffer with no room to spare.
void load_as_doubles(const ArchiveReader& archive, const std::string& name, std::size_t most) {
  const ArrayInfo info = archive.info(name);
  std::vector<double> elements;
  const auto allocate = [&](std::span<const index_t> shape) {
    const auto count = static_cast<std::size_t>(count_elements(shape, element_type_of<double>));
    require(std::ranges::equal(shape, info.shape), "the shape is the one that info gives");
    require(count <= most, "memory is asked for only if the file could hold the elements");
    elements.resize(count);
    return elements.data();
  };
  archive.load(name, {{element_type_of<double>, true}, info.shape, allocate});
}

/// Messages quote the names that a caller asks for as they are.
std::vector<std::string> plain_names(const ArchiveReader& archive) {
  std::vector<std::string> names = archive.names();
  std::erase_if(names, [](const std::string& name) {
    return std::ranges::any_of(name, [](char letter) { return (letter & 0x80) != 0; });
  });
  return names;
}

void check_npz(std::string_view bytes) {
  const auto archive = npz::open(file_of(bytes));
  for (const std::string& name : plain_names(*archive)) {
    unless_refused([&] { load_as_doubles(*archive, name, bytes.size() * 1032); });
  }
}

void check_safetensors(std::string_view bytes) {
  const auto archive = safetensors::open(file_of(bytes));
  for (const std::string& name : plain_names(*archive)) {
    unless_refused([&] { load_as_doubles(*archive, name, bytes.size()); });
    unless_refused([&] {
      const DenseArray array =
          archive->map(name, element_type_of<float>, archive->info(name).shape);
      const std::string_view mapped(static_cast<const char*>(array.data), array.bytes().size());
      require(reinterpret_cast<std::uintptr_t>(array.data) % sizeof(float) == 0, "it is aligned");
      require(bytes.find(mapped) != std::string_view::npos, "a view shows bytes of the file");
    });
  }
}

/// A safetensors file whose header is the first line of `text`, whatever its length becomes.
std::string framed(std::string_view text) {
  const std::uint64_t length = std::min(text.find('\n'), text.size() - 1) + 1;
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + std::string(text);
}

}  // namespace
}  // namespace weft::detail::io

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::detail::io;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  unless_refused([&] { check_npz(bytes); });
  unless_refused([&] {
    bytes.starts_with('{') ? check_safetensors(framed(bytes)) : check_safetensors(bytes);
  });
  return 0;
}
