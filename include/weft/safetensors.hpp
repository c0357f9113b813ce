// Hugging Face's safetensors files. Link weft::archives.
#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <weft/archive.hpp>
#include <weft/engine/io/archives/safetensors.hpp>

namespace weft {

/// An open safetensors file. Its names are sorted.
class Safetensors : public detail::io::Archive<detail::io::safetensors::Reader> {
 public:
  /// Reads and checks only the header. Throws `IoError`.
  explicit Safetensors(const std::filesystem::path& path)
      : Archive(detail::io::safetensors::open(path)) {}

  /// The file's free text.
  [[nodiscard]] Metadata metadata() const { return reader().metadata(); }

  /// A read-only view of the mapped file, which it keeps open; or of a copy, if the tensor is
  /// misaligned there. Throws as `load` does, and `IoError` unless `T` is the tensor's very type.
  template <detail::maybe_const_element T, index_t... Extents>
  [[nodiscard]] View<const T, Extents...> view(std::string_view name) const {
    using Element = std::remove_const_t<T>;
    using S = Shape<Extents...>;
    auto array = reader().map(name, detail::element_type_of<Element>, S::static_extents);
    const auto shape = detail::io::shape_from<S>(array.shape);
    // The type of the view keeps the elements from being written.
    auto* const data = const_cast<Element*>(static_cast<const Element*>(array.data));
    return detail::wrap_node<false>(detail::Stored<Element, S, detail::Residence::host>{
        std::move(array.owner), data, shape, detail::dense_strides(shape)});
  }
};

/// Writes arrays so that each is aligned, and replaces the file whole or not at all. Throws
/// `ValueError` if two have one name, and `IoError`.
inline void save_safetensors(const std::filesystem::path& path, std::span<const NamedArray> arrays,
                             const Metadata& metadata = {}) {
  detail::io::safetensors::save(path, arrays, metadata);
}

template <std::same_as<NamedArray>... More>
void save_safetensors(const std::filesystem::path& path, const NamedArray& first,
                      const More&... more) {
  weft::save_safetensors(path, std::array{first, more...});
}

}  // namespace weft
