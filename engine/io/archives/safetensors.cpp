#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include <sys/mman.h>

#include <weft/engine/io/archives/safetensors.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io::safetensors {
namespace {

/// A whole file, read-only. Its pages are the system's cache, and are read when they are touched.
class Mapping final : public Owned {
 public:
  explicit Mapping(const InputFile& file)
      : size_(static_cast<std::size_t>(file.size())),
        start_(::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor().number(), 0)) {
    if (start_ == MAP_FAILED) throw_system_error(errno);
  }
  ~Mapping() override { ::munmap(start_, size_); }

  [[nodiscard]] std::byte* start() const { return static_cast<std::byte*>(start_); }

 private:
  std::size_t size_;
  void* start_;
};

Buffer map_file(const InputFile& file) {
  auto* const mapping = new Mapping(file);
  return {Owner(mapping), mapping->start()};
}

Header header_of(const Entry& entry) {
  if (entry.type) return {.type = *entry.type, .shape = entry.info.shape};
  throw IoError("it holds elements of an unsupported type (dtype '" + excerpt(entry.info.type) +
                "')");
}

/// Whether the `size` bytes at `start` are elements as C++ has them: aligned, and a `bool` 0 or 1.
bool can_be_viewed(const std::byte* start, index_t size, ElementType type) {
  if (type.kind == ElementType::Kind::boolean) {
    return std::all_of(start, start + size, [](std::byte x) { return x <= std::byte{1}; });
  }
  return reinterpret_cast<std::intptr_t>(start) % type.bytes == 0;
}

}  // namespace

Reader::Reader(const std::filesystem::path& path)
    : ArchiveReader("Safetensors", path), file_(path) {
  FileBytes bytes(file_);
  directory_ = read_directory(bytes);
  data_offset_ = file_.size() - bytes.remaining();
  std::vector<std::string> names(directory_.entries.size());
  std::ranges::transform(directory_.entries, names.begin(), &Entry::name);
  set_names(std::move(names));
  mapping_ = map_file(file_);
}

DenseArray Reader::map(std::string_view name, ElementType type,
                       std::span<const index_t> extents) const {
  DenseArray array;
  with_array(name, [&](std::size_t number) {
    const Entry& entry = directory_.entries[number];
    const Header header = header_of(entry);
    if (header.type != type) {
      throw IoError("it holds " + entry.info.type + ", not " + type.name() +
                    "; load converts, but view cannot");
    }
    check_shape(header, extents);
    const index_t size = entry.end - entry.begin;
    Buffer place{mapping_.owner, mapping_.data + data_offset_ + entry.begin};
    const auto for_copy = [&](std::span<const index_t> /*shape*/) {
      place = allocate(size);
      return place.data;
    };
    if (!can_be_viewed(place.data, size, type)) load_at(number, {{type}, extents, for_copy});
    array = {type, header.shape, std::move(place.owner), place.data};
  });
  return array;
}

ArrayInfo Reader::info_at(std::size_t number) const { return directory_.entries[number].info; }

void Reader::load_at(std::size_t number, const Request& request) const {
  const Entry& entry = directory_.entries[number];
  FileBytes bytes(file_, data_offset_ + entry.begin);
  load_array(bytes, header_of(entry), request);
}

std::shared_ptr<const Reader> open(const std::filesystem::path& path) {
  std::shared_ptr<const Reader> reader;
  with_context("Safetensors", path, [&] { reader = std::make_shared<Reader>(path); });
  return reader;
}

void save(const std::filesystem::path& path, std::span<const NamedArray> arrays,
          const Metadata& metadata) {
  with_context("save_safetensors", path, [&] {
    check_distinct_names(arrays);
    // There are no gaps, so wide elements come first to stay aligned.
    std::vector<const NamedArray*> ordered;
    for (const NamedArray& each : arrays) ordered.push_back(&each);
    std::ranges::sort(ordered, {}, [](const NamedArray* each) {
      return std::pair(-each->array.type.bytes, each);
    });
    const std::string header = format_directory(ordered, metadata);
    replace_contents(path, [&](const WriteAt& write) {
      write(0, std::as_bytes(std::span(header)));
      index_t offset = std::ssize(header);
      for (const NamedArray* const each : ordered) {
        write(offset, each->array.bytes());
        offset += std::ssize(each->array.bytes());
      }
    });
  });
}

}  // namespace weft::detail::io::safetensors
