// NumPy's .npz files. Link weft::archives.
#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <span>

#include <weft/archive.hpp>
#include <weft/engine/io/archives/npz.hpp>

namespace weft {

/// An open .npz file, stored or deflated. Its names are in the file's order.
class Npz : public detail::io::Archive<detail::io::ArchiveReader> {
 public:
  /// Reads only the list of arrays. Throws `IoError`.
  explicit Npz(const std::filesystem::path& path) : Archive(detail::io::npz::open(path)) {}
};

/// Writes arrays as `numpy.savez` does, and replaces the file whole or not at all. Throws
/// `ValueError` if two have one name, and `IoError`.
inline void save_npz(const std::filesystem::path& path, std::span<const NamedArray> arrays) {
  detail::io::npz::save(path, arrays, false);
}

template <std::same_as<NamedArray>... More>
void save_npz(const std::filesystem::path& path, const NamedArray& first, const More&... more) {
  weft::save_npz(path, std::array{first, more...});
}

/// The same with each array deflated, as by `numpy.savez_compressed`.
inline void save_npz_compressed(const std::filesystem::path& path,
                                std::span<const NamedArray> arrays) {
  detail::io::npz::save(path, arrays, true);
}

template <std::same_as<NamedArray>... More>
void save_npz_compressed(const std::filesystem::path& path, const NamedArray& first,
                         const More&... more) {
  weft::save_npz_compressed(path, std::array{first, more...});
}

}  // namespace weft
