#include <cerrno>
#include <string>
#include <string_view>

#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include <weft/engine/io/files/file.hpp>
#include <weft/engine/io/files/ownership.hpp>

namespace weft::detail::io {
namespace {

constexpr mode_t permission_bits = 0777;

#ifdef __linux__
/// The others are the kernel's own, and some of them vouch for the old contents.
bool outlives_contents(std::string_view attribute) {
  return attribute.starts_with("system.") || attribute.starts_with("user.") ||
         attribute == "security.selinux";
}

/// Whether the call that has just failed had nothing to do. Throws unless it was that or forbidden.
bool was_needless() {
  if (errno == ENOTSUP || errno == ENODATA || errno == ENOENT) return true;
  if (errno == EPERM || errno == EACCES || errno == EINVAL) return false;
  throw_system_error(errno);
}

bool copy_attribute(const char* model, const char* name, int descriptor) {
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = ::getxattr(model, name, value.data(), value.size());
  if (size < 0) return was_needless();
  return ::fsetxattr(descriptor, name, value.data(), static_cast<std::size_t>(size), 0) == 0 ||
         was_needless();
}

/// An access control list is one of the extended attributes.
bool copy_attributes(const char* model, int descriptor) {
  // A new file starts with the folder's default list, which the old one may not have.
  ::fremovexattr(descriptor, "system.posix_acl_access");
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t size = ::listxattr(model, names.data(), names.size());
  if (size < 0) return was_needless();
  names.resize(static_cast<std::size_t>(size));
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const char* name = &names[at];
    if (outlives_contents(name) && !copy_attribute(model, name, descriptor)) return false;
  }
  return true;
}
#else
bool copy_attributes(const char* /*model*/, int /*descriptor*/) { return true; }
#endif

}  // namespace

bool copy_ownership(const std::filesystem::path& model, int descriptor) {
  struct stat wanted{};
  // If the model has just been removed, there is nothing to keep.
  if (::stat(model.c_str(), &wanted) != 0) return errno == ENOENT;
  // A file system without owners refuses both calls, and gives every file the same ones anyway.
  [[maybe_unused]] const int refused = ::fchown(descriptor, wanted.st_uid, wanted.st_gid);
  if (!copy_attributes(model.c_str(), descriptor)) return false;
  ::fchmod(descriptor, wanted.st_mode & permission_bits);
  struct stat given{};
  return ::fstat(descriptor, &given) == 0 && given.st_uid == wanted.st_uid &&
         given.st_gid == wanted.st_gid && ((given.st_mode ^ wanted.st_mode) & permission_bits) == 0;
}

}  // namespace weft::detail::io
