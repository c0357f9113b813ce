// Owners of libzip's objects. Only the library's own files include this.
#pragma once

#include <memory>
#include <string>

#include <zip.h>

namespace weft::detail::io::npz {

struct ZipDeleter {
  void operator()(zip_t* archive) const { zip_discard(archive); }
  void operator()(zip_file_t* member) const { zip_fclose(member); }
  void operator()(zip_source_t* source) const { zip_source_free(source); }
};

template <class T>
using ZipHandle = std::unique_ptr<T, ZipDeleter>;

/// libzip's words for one of its codes.
inline std::string zip_error_text(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> owner(&error, zip_error_fini);
  return zip_error_strerror(&error);
}

}  // namespace weft::detail::io::npz
