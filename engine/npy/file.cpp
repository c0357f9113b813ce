#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weft/engine/npy/file.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

// Some systems refuse a transfer of 2 GiB or more.
constexpr std::size_t largest_transfer = std::size_t{1} << 30;

[[noreturn]] void throw_system_error(int code = errno) {
  throw IoError(std::generic_category().message(code));
}

void require_regular(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) throw_system_error(EISDIR);
  if (!S_ISREG(status.st_mode)) throw IoError("it is not a regular file");
}

index_t size_of(const Descriptor& file) {
  struct stat status{};
  if (::fstat(file.number(), &status) != 0) throw_system_error();
  require_regular(status);
  return status.st_size;
}

/// Repeats `call`, which is `read` or `write`, until all of `bytes` has passed.
template <class Byte, std::invocable<int, Byte*, std::size_t> Call>
void transfer(const Descriptor& file, std::span<Byte> bytes, Call call) {
  while (!bytes.empty()) {
    const auto count = call(file.number(), bytes.data(), std::min(bytes.size(), largest_transfer));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error();
    if (count == 0) throw IoError("the file is cut short");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

/// The file that writing to `path` would reach. A rename onto a link would replace the link.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links; ++i) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  throw_system_error(ELOOP);
}

/// The permissions for a file that replaces `target`, before the umask applies. A rename would
/// also replace a device or a read-only file, so those are refused here.
mode_t replacement_mode(const fs::path& target) {
  struct stat status{};
  if (::stat(target.c_str(), &status) != 0) return 0666;
  require_regular(status);
  if (::access(target.c_str(), W_OK) != 0) throw_system_error();
  return status.st_mode & 0777;
}

/// A name in the folder of `target`, since a rename cannot leave its file system.
fs::path draft_beside(const fs::path& target) {
  std::random_device random;
  const auto number = std::uniform_int_distribution<std::uint64_t>()(random);
  return target.parent_path() / (".weft-" + std::to_string(number) + ".tmp");
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) throw_system_error();
}

Descriptor::~Descriptor() { ::close(number_); }

// Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused.
InputFile::InputFile(const fs::path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      remaining_(size_of(descriptor_)) {}

void InputFile::read(std::span<std::byte> bytes) {
  transfer(descriptor_, bytes, ::read);
  remaining_ -= std::ssize(bytes);
}

ReplacementFile::ReplacementFile(const fs::path& path)
    : target_(follow_links(path)),
      draft_(draft_beside(target_)),
      descriptor_(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         replacement_mode(target_))) {}

ReplacementFile::~ReplacementFile() {
  if (!committed_) ::unlink(draft_.c_str());
}

void ReplacementFile::write(std::span<const std::byte> bytes) {
  transfer(descriptor_, bytes, ::write);
}

void ReplacementFile::commit() {
  // Undoes the umask. This may fail, harmlessly, on a file system that has no permissions.
  struct stat old{};
  if (::stat(target_.c_str(), &old) == 0) ::fchmod(descriptor_.number(), old.st_mode & 0777);
  // Otherwise a power cut could leave the new name on data that never reached the disk.
  if (::fsync(descriptor_.number()) != 0) throw_system_error();
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) throw_system_error();
  committed_ = true;
}

}  // namespace weft::detail
