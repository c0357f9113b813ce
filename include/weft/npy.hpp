// NumPy's .npy files.
#pragma once

#include <filesystem>

#include <weft/engine/io/npy/npy.hpp>
#include <weft/files.hpp>

namespace weft {

/// The type and the shape of the array in a .npy file, whose elements are not read. Throws
/// `IoError`.
[[nodiscard]] inline ArrayInfo npy_info(const std::filesystem::path& path) {
  return detail::io::npy::info(path);
}

/// Reads a .npy file of any version, byte order and layout. Throws `ShapeError` if its shape does
/// not fit `Extents...`, and `IoError` for all else, such as elements that `T` cannot hold exactly.
template <element T, index_t... Extents>
[[nodiscard]] Tensor<T, Extents...> load_npy(const std::filesystem::path& path,
                                             detail::io::RoundingChoice rounding = {}) {
  return detail::io::loaded_by<T, Extents...>(
      rounding, [&](const detail::io::Request& request) { detail::io::npy::load(path, request); });
}

inline namespace WEFT_PACK_NAMESPACE {

/// Writes the values of `e` as a .npy file, and `bfloat16` as `float`. One that is there keeps its
/// owner and permissions, and also its contents if `e` throws or the disk is full.
template <expression E>
void save_npy(const std::filesystem::path& path, const E& e) {
  detail::io::npy::save(path, detail::io::dense_array_of(e));
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
