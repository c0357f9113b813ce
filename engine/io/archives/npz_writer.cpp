#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <new>

#include <weft/engine/io/archives/npz.hpp>
#include <weft/engine/io/archives/zip_handles.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/engine/io/npy/header.hpp>
#include <weft/engine/io/npy/npy.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io::npz {
namespace {

/// Where libzip writes a new archive. Given a path, it would neither flush nor keep the owner.
class ZipSink {
 public:
  explicit ZipSink(const WriteAt& write) : write_(write) {}

  /// The callback of a `zip_source_t`. No exception may pass through libzip.
  static zip_int64_t call(void* self, void* data, zip_uint64_t length,
                          zip_source_cmd_t command) noexcept {
    auto& sink = *static_cast<ZipSink*>(self);
    try {
      return sink.answer(data, length, command);
    } catch (...) {
      sink.failure_ = std::current_exception();
      return -1;
    }
  }

  /// Throws what a write has thrown, if any has.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        write_(position_, {static_cast<const std::byte*>(data), length});
        position_ += static_cast<index_t>(length);
        size_ = std::max(size_, position_);
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE:
        position_ =
            zip_source_seek_compute_offset(static_cast<zip_uint64_t>(position_),
                                           static_cast<zip_uint64_t>(size_), data, length, nullptr);
        return position_ < 0 ? -1 : 0;
      case ZIP_SOURCE_TELL_WRITE:
        return position_;
      default:
        return 0;
    }
  }

  const WriteAt& write_;
  index_t position_ = 0;
  index_t size_ = 0;
  std::exception_ptr failure_;
};

/// One .npy file of an archive.
struct Member {
  std::string name;
  DenseArray array;
  std::string header;
};

Member member_for(const NamedArray& given) {
  constexpr std::size_t longest_name = 0xffff - member_suffix.size();
  if (given.name.size() > longest_name) throw ValueError("a name is longer than 65,531 bytes");
  if (given.name.find('\0') != std::string::npos) {
    throw ValueError("the name " + in_quotes(given.name) + " has a null byte");
  }
  const DenseArray array = npy::with_numpy_type(given.array);
  return {given.name + std::string(member_suffix), array,
          npy::format_header(array.type, array.shape)};
}

zip_buffer_fragment_t fragment_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(bytes.data())), bytes.size()};
}

void add_member(zip_t* archive, const Member& member, bool is_deflated) {
  const std::array fragments{fragment_of(std::as_bytes(std::span(member.header))),
                             fragment_of(member.array.bytes())};
  ZipHandle<zip_source_t> source(
      zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0));
  if (!source) throw std::bad_alloc();
  const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source.get(), 0);
  if (index < 0) throw IoError(zip_strerror(archive));
  [[maybe_unused]] const zip_source_t* const taken = source.release();
  const auto at = static_cast<zip_uint64_t>(index);
  // libzip takes what is not text in UTF-8 for code page 437.
  if (const char* const stored = zip_get_name(archive, at, 0);
      stored == nullptr || stored != member.name) {
    throw ValueError("the name '" + excerpt(member.name, 80) +
                     "' is not UTF-8, or has a control character");
  }

  // With a fixed date, as NumPy has, equal arrays give equal files.
  constexpr zip_uint16_t first_of_1980 = 1 << 5 | 1;
  constexpr zip_uint32_t zlib_default_level = 6;
  if (zip_file_set_dostime(archive, at, 0, first_of_1980, 0) != 0 ||
      zip_set_file_compression(archive, at, is_deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                               zlib_default_level) != 0) {
    throw IoError(zip_strerror(archive));
  }
}

void write_zip(const WriteAt& write, std::span<const Member> members, bool is_deflated) {
  ZipSink sink(write);
  ZipHandle<zip_source_t> target(zip_source_function_create(ZipSink::call, &sink, nullptr));
  if (!target) throw std::bad_alloc();
  ZipHandle<zip_t> archive(zip_open_from_source(target.get(), ZIP_TRUNCATE, nullptr));
  if (!archive) throw std::bad_alloc();
  [[maybe_unused]] const zip_source_t* const taken = target.release();
  for (const Member& member : members) add_member(archive.get(), member, is_deflated);
  if (zip_close(archive.get()) != 0) {
    sink.rethrow();
    throw IoError(zip_strerror(archive.get()));
  }
  [[maybe_unused]] const zip_t* const closed = archive.release();
}

}  // namespace

void save(const std::filesystem::path& path, std::span<const NamedArray> arrays, bool is_deflated) {
  with_context(is_deflated ? "save_npz_compressed" : "save_npz", path, [&] {
    if (arrays.empty()) throw ValueError("there is no array to save");
    check_distinct_names(arrays);
    std::vector<Member> members;
    for (const NamedArray& each : arrays) members.push_back(member_for(each));
    replace_contents(path, [&](const WriteAt& write) { write_zip(write, members, is_deflated); });
  });
}

}  // namespace weft::detail::io::npz
