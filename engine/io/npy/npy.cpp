#include <algorithm>
#include <string>
#include <utility>

#include <weft/engine/io/files/messages.hpp>
#include <weft/engine/io/npy/header.hpp>
#include <weft/engine/io/npy/npy.hpp>

namespace weft::detail::io::npy {

ArrayInfo read_info(ByteSource& source) {
  Header header = read_header(source);
  check_length(header, source.remaining());
  return {header.type.name(), std::move(header.shape)};
}

ArrayInfo info(const std::filesystem::path& path) {
  ArrayInfo result;
  with_context("npy_info", path, [&] {
    const InputFile file(path);
    FileBytes bytes(file);
    result = read_info(bytes);
  });
  return result;
}

void load(const std::filesystem::path& path, const Request& request) {
  with_context("load_npy", path, [&] {
    const InputFile file(path);
    FileBytes bytes(file);
    load_array(bytes, read_header(bytes), request);
  });
}

DenseArray with_numpy_type(const DenseArray& array) {
  if (array.type != element_type_of<bfloat16>) return array;
  Buffer floats = allocate(byte_count(array.shape, sizeof(float)));
  std::copy_n(static_cast<const bfloat16*>(array.data), element_count(array.shape),
              reinterpret_cast<float*>(floats.data));
  return {element_type_of<float>, array.shape, std::move(floats.owner), floats.data};
}

void save(const std::filesystem::path& path, const DenseArray& array) {
  with_context("save_npy", path, [&] {
    const DenseArray stored = with_numpy_type(array);
    const std::string header = format_header(stored.type, stored.shape);
    replace_contents(path, [&](const WriteAt& write) {
      write(0, std::as_bytes(std::span(header)));
      write(std::ssize(header), stored.bytes());
    });
  });
}

}  // namespace weft::detail::io::npy
