// NumPy's .npz files: zip archives of .npy files.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <weft/engine/io/archives/archive.hpp>

namespace weft::detail::io::npz {

/// What follows the name of an array in that of its member.
inline constexpr std::string_view member_suffix = ".npy";

/// Reads the archive's directory.
std::shared_ptr<const ArchiveReader> open(const std::filesystem::path& path);

/// Replaces the file at `path` with `arrays`.
void save(const std::filesystem::path& path, std::span<const NamedArray> arrays, bool is_deflated);

}  // namespace weft::detail::io::npz
