// Loads and saves .npy files, for any element type and rank.
#pragma once

#include <filesystem>

#include <weft/engine/io/arrays/loading.hpp>
#include <weft/engine/io/arrays/saving.hpp>

namespace weft::detail::io::npy {

/// What the .npy file in `source` holds, if it is whole.
ArrayInfo read_info(ByteSource& source);

/// The same for the file at `path`.
ArrayInfo info(const std::filesystem::path& path);

/// Reads the file at `path`.
void load(const std::filesystem::path& path, const Request& request);

/// `array` in a type that NumPy has: `bfloat16` is copied to `float`.
DenseArray with_numpy_type(const DenseArray& array);

/// Replaces the file at `path` with `array`.
void save(const std::filesystem::path& path, const DenseArray& array);

}  // namespace weft::detail::io::npy
