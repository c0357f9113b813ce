#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <random>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weft/engine/io/files/file.hpp>
#include <weft/engine/io/files/ownership.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {
namespace {

namespace fs = std::filesystem;

// Some systems refuse a transfer of 2 GiB or more.
constexpr std::size_t largest_transfer = std::size_t{1} << 30;

void require_regular(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) throw_system_error(EISDIR);
  if (!S_ISREG(status.st_mode)) throw IoError("it is not a regular file");
}

index_t size_of(const Descriptor& file) {
  struct stat status{};
  if (::fstat(file.number(), &status) != 0) throw_system_error(errno);
  require_regular(status);
  return status.st_size;
}

/// Repeats `call`, which is `pread` or `pwrite`, until all of `bytes` has passed.
template <class Byte, std::invocable<int, Byte*, std::size_t, off_t> Call>
void transfer(const Descriptor& file, index_t offset, std::span<Byte> bytes, Call call) {
  while (!bytes.empty()) {
    const auto count =
        call(file.number(), bytes.data(), std::min(bytes.size(), largest_transfer), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error(errno);
    if (count == 0) throw IoError("the file is cut short");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += count;
  }
}

/// Whether `link` stands for an open file, as `/dev/fd/3` does. Its text is then only a name that
/// the file once had, and whoever holds the file open would not see another one of that name.
bool is_descriptor_link(const fs::path& link) {
  struct stat status{};
  struct stat known{};
  return ::lstat(link.c_str(), &status) == 0 && ::lstat("/proc/self", &known) == 0 &&
         status.st_dev == known.st_dev;
}

/// The name of the file that writing to `path` would reach, unless it is reached by a descriptor. A
/// rename onto a link would replace the link.
std::optional<fs::path> follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links; ++i) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    if (is_descriptor_link(path)) return std::nullopt;
    path = path.parent_path() / next;
  }
  throw_system_error(ELOOP);
}

/// Whether there is a file at `path`. A rename would also replace a device or a read-only file, so
/// those are refused here.
bool has_file_to_replace(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) throw_system_error(errno);
    return false;
  }
  require_regular(status);
  if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) throw_system_error(errno);
  return true;
}

/// A name in the folder of `target`, since a rename cannot leave its file system.
fs::path draft_beside(const fs::path& target) {
  std::random_device random;
  const auto number = std::uniform_int_distribution<std::uint64_t>()(random);
  return target.parent_path() / (".weft-" + std::to_string(number) + ".tmp");
}

/// Waits for the disk, or a power cut could leave the file's name on data that never reached it.
void write_durably(const Descriptor& file, const Contents& contents) {
  contents([&](index_t offset, std::span<const std::byte> bytes) {
    transfer(file, offset, bytes, ::pwrite);
  });
  if (::fsync(file.number()) != 0) throw_system_error(errno);
}

/// A new file, which is removed again unless it has been given another name.
class Draft {
 public:
  Draft(fs::path path, mode_t mode)
      : path_(std::move(path)),
        file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  [[nodiscard]] const Descriptor& file() const { return file_; }

  /// Returns false if `target` is a mount point, as a file that is handed to a container is.
  [[nodiscard]] bool rename_to(const fs::path& target) {
    if (std::rename(path_.c_str(), target.c_str()) != 0) {
      if (errno == EBUSY) return false;
      throw_system_error(errno);
    }
    path_.clear();
    return true;
  }

 private:
  fs::path path_;
  Descriptor file_;
};

/// Puts a new file in the place of `target`. Returns false, with nothing changed, if that would
/// change who may use it, or if it is a mount point.
bool replace_by_renaming(const fs::path& target, bool exists, const Contents& contents) {
  // Until it has the old file's permissions, no one else may open it.
  Draft draft(draft_beside(target), exists ? 0600 : 0666);
  if (exists && !copy_ownership(target, draft.file().number())) return false;
  write_durably(draft.file(), contents);
  return draft.rename_to(target);
}

void resize(const Descriptor& file, index_t size) {
  if (::ftruncate(file.number(), size) != 0) throw_system_error(errno);
}

/// Takes the room for `size` bytes, in the file's holes too.
void reserve(const Descriptor& file, index_t old_size, index_t size) {
  int code = ::posix_fallocate(file.number(), 0, size);
  // Where glibc stands in for the file system, it would have to read the old part.
  if (code == EBADF)
    code = size > old_size ? ::posix_fallocate(file.number(), old_size, size - old_size) : 0;
  if (code == 0) return;
  resize(file, old_size);
  throw_system_error(code);
}

std::vector<std::byte> collect_bytes(const Contents& contents) {
  std::vector<std::byte> whole;
  contents([&](index_t offset, std::span<const std::byte> bytes) {
    whole.resize(std::max(whole.size(), static_cast<std::size_t>(offset) + bytes.size()));
    std::ranges::copy(bytes, whole.begin() + offset);
  });
  return whole;
}

/// Writes into the file itself. The contents are collected first, since they may come from a
/// mapping of that very file. Then comes the room, so that a full disk leaves the old contents.
void overwrite_file(const fs::path& path, const Contents& contents) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
  const index_t old_size = size_of(file);
  const std::vector<std::byte> whole = collect_bytes(contents);
  const index_t size = std::ssize(whole);
  reserve(file, old_size, size);
  write_durably(file, [&](const WriteAt& write) { write(0, whole); });
  resize(file, size);
}

}  // namespace

void throw_system_error(int code) { throw IoError(std::generic_category().message(code)); }

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) throw_system_error(errno);
}

Descriptor::~Descriptor() { ::close(number_); }

// Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused.
InputFile::InputFile(const fs::path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      size_(size_of(descriptor_)) {}

void FileBytes::read_next(std::span<std::byte> bytes) {
  transfer(file_.descriptor(), file_.size() - remaining(), bytes, ::pread);
}

void replace_contents(const fs::path& path, const Contents& contents) {
  const bool exists = has_file_to_replace(path);
  const std::optional<fs::path> name = follow_links(path);
  if (!name || !replace_by_renaming(*name, exists, contents)) overwrite_file(path, contents);
}

}  // namespace weft::detail::io
