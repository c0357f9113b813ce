// Who owns a file and who may use it, which a file that replaces it must keep.
#pragma once

#include <filesystem>

namespace weft::detail::io {

/// Gives the open file `descriptor` the owner, group, permissions, access control list and extended
/// attributes of the file at `model`. Returns false if this process may not.
bool copy_ownership(const std::filesystem::path& model, int descriptor);

}  // namespace weft::detail::io
