#include <array>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <new>

#include <fcntl.h>
#include <unistd.h>

#include <weft/engine/io/archives/npz.hpp>
#include <weft/engine/io/archives/zip_handles.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/engine/io/npy/header.hpp>
#include <weft/engine/io/npy/npy.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io::npz {
namespace {

/// No deflated stream grows by more: two bits give at most 258 bytes.
constexpr zip_uint64_t most_inflation = 1032;

[[noreturn]] void throw_unopened(int code) {
  if (code == ZIP_ER_MEMORY) throw std::bad_alloc();
  if (code == ZIP_ER_NOZIP) throw IoError("it is not a zip archive (.npz), or it is cut short");
  throw IoError("it is damaged: " + zip_error_text(code));
}

/// The archive, or none and libzip's `code` for why.
ZipHandle<zip_t> try_to_open(const InputFile& file, int flags, int& code) {
  // libzip closes the descriptor that it is given, but only if it succeeds.
  const int copy = ::fcntl(file.descriptor().number(), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw_system_error(errno);
  ZipHandle<zip_t> archive(zip_fdopen(copy, flags, &code));
  if (!archive) ::close(copy);
  return archive;
}

/// Whether the directory says what each member's own header says. Names have no checksum, so only
/// this shows that one is damaged.
bool is_consistent(const InputFile& file) {
  int code = 0;
  return try_to_open(file, ZIP_CHECKCONS, code) != nullptr;
}

ZipHandle<zip_t> open_zip(const InputFile& file) {
  if (file.size() == 0) throw IoError("the file is empty");
  int code = 0;
  ZipHandle<zip_t> archive = try_to_open(file, 0, code);
  if (!archive) throw_unopened(code);
  return archive;
}

/// Whether the file has the last of a member's `size` stored bytes. libzip does not say where it
/// is.
bool ends_inside(zip_t* archive, zip_uint64_t index, zip_uint64_t size) {
  const ZipHandle<zip_file_t> stored(zip_fopen_index(archive, index, ZIP_FL_COMPRESSED));
  char last = 0;
  return size == 0 ||
         (stored && zip_fseek(stored.get(), static_cast<zip_int64_t>(size - 1), SEEK_SET) == 0 &&
          zip_fread(stored.get(), &last, 1) == 1);
}

/// The bytes that a member claims, if an archive of `file_size` bytes can hold them.
index_t checked_size(zip_t* archive, zip_uint64_t index, index_t file_size) {
  zip_stat_t member;
  if (zip_stat_index(archive, index, 0, &member) != 0) throw IoError(zip_strerror(archive));
  if (member.encryption_method != ZIP_EM_NONE) throw IoError("it is encrypted");
  if (member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE) {
    throw IoError("it is compressed by method " + std::to_string(member.comp_method) +
                  ", and is neither stored nor deflated");
  }
  const zip_uint64_t growth = member.comp_method == ZIP_CM_STORE ? 1 : most_inflation;
  if (member.comp_size > static_cast<zip_uint64_t>(file_size) ||
      member.size > member.comp_size * growth) {
    throw IoError("it is damaged: it claims " + std::to_string(member.size) + " bytes from " +
                  std::to_string(member.comp_size) + ", in a file of " + std::to_string(file_size));
  }
  if (!ends_inside(archive, index, member.comp_size)) {
    throw IoError("it is damaged: it lies outside the file");
  }
  return static_cast<index_t>(member.size);
}

/// One member of an archive, inflated.
class MemberBytes final : public ByteSource {
 public:
  MemberBytes(zip_t* archive, zip_uint64_t index, index_t file_size)
      : ByteSource(checked_size(archive, index, file_size)),
        member_(zip_fopen_index(archive, index, 0)) {
    if (!member_) throw IoError(std::string("it is damaged: ") + zip_strerror(archive));
  }

  /// Reads on to the end, since that is where libzip compares the checksum.
  void verify() {
    std::array<std::byte, 4096> rest{};
    for (index_t left = remaining(); left >= 0;) {
      const index_t count = read_some(rest);
      if (count == 0) return;
      left -= count;
    }
    throw IoError("it is damaged: it is longer than it claims");
  }

 private:
  index_t read_some(std::span<std::byte> bytes) {
    // A piece of this size is still in the cache when its checksum is taken.
    constexpr std::size_t piece = 1 << 18;
    const index_t count = zip_fread(member_.get(), bytes.data(), std::min(bytes.size(), piece));
    if (count >= 0) return count;
    throw IoError(std::string("it is damaged: ") + zip_file_strerror(member_.get()));
  }

  void read_next(std::span<std::byte> bytes) override {
    while (!bytes.empty()) {
      const index_t count = read_some(bytes);
      if (count == 0) throw IoError("it is damaged: it is shorter than it claims");
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }

  ZipHandle<zip_file_t> member_;
};

class NpzReader final : public ArchiveReader {
 public:
  explicit NpzReader(const std::filesystem::path& path) : ArchiveReader("Npz", path) {
    const InputFile file(path);
    file_size_ = file.size();
    const bool consistent = is_consistent(file);  // First, since both would share one position.
    archive_ = open_zip(file);
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
    std::vector<std::string> names;
    for (zip_uint64_t index = 0; index != count; ++index) {
      const char* const found = zip_get_name(archive_.get(), index, 0);
      if (found == nullptr) throw IoError(zip_strerror(archive_.get()));
      const std::string_view name = found;
      if (!name.ends_with(member_suffix)) continue;
      names.emplace_back(name.substr(0, name.size() - member_suffix.size()));
      members_.push_back(index);
    }
    set_names(std::move(names));
    if (!consistent) throw_inconsistent();
  }

 private:
  /// Names a member's own fault, if it has one.
  [[noreturn]] void throw_inconsistent() const {
    for (const zip_uint64_t index : members_) checked_size(archive_.get(), index, file_size_);
    throw IoError(
        "its directory does not match the rest: it is damaged, has bytes after its end, or was "
        "zipped as a stream by another tool than NumPy");
  }

  ArrayInfo info_at(std::size_t number) const override {
    const std::scoped_lock lock(mutex_);
    MemberBytes bytes(archive_.get(), members_[number], file_size_);
    return npy::read_info(bytes);
  }

  void load_at(std::size_t number, const Request& request) const override {
    const std::scoped_lock lock(mutex_);
    MemberBytes bytes(archive_.get(), members_[number], file_size_);
    const Header header = npy::read_header(bytes);
    const index_t unread = bytes.remaining();
    try {
      load_array(bytes, header, request);
    } catch (const Error&) {
      // If damage made a value that does not convert, the damage is the cause to name.
      if (bytes.remaining() != unread) bytes.verify();
      throw;
    }
    bytes.verify();
  }

  index_t file_size_ = 0;
  ZipHandle<zip_t> archive_;
  std::vector<zip_uint64_t> members_;  ///< libzip's index for each array.
  mutable std::mutex mutex_;           ///< libzip has one position in the file for all members.
};

}  // namespace

std::shared_ptr<const ArchiveReader> open(const std::filesystem::path& path) {
  std::shared_ptr<const ArchiveReader> reader;
  with_context("Npz", path, [&] { reader = std::make_shared<NpzReader>(path); });
  return reader;
}

}  // namespace weft::detail::io::npz
