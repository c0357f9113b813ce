#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include <weft/engine/io/archives/safetensors_header.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io::safetensors {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

constexpr std::string_view metadata_key = "__metadata__";
constexpr std::uint64_t longest_directory = 100'000'000;  // The format's own limit.

struct TypeCode {
  std::string_view code;
  ElementType type;
};

constexpr auto type_codes = std::to_array<TypeCode>({
    {"BOOL", element_type_of<bool>},
    {"I8", element_type_of<std::int8_t>},
    {"I16", element_type_of<std::int16_t>},
    {"I32", element_type_of<std::int32_t>},
    {"I64", element_type_of<std::int64_t>},
    {"U8", element_type_of<std::uint8_t>},
    {"U16", element_type_of<std::uint16_t>},
    {"U32", element_type_of<std::uint32_t>},
    {"U64", element_type_of<std::uint64_t>},
    {"F16", element_type_of<float16>},
    {"BF16", element_type_of<bfloat16>},
    {"F32", element_type_of<float>},
    {"F64", element_type_of<double>},
});

std::string entry_text(std::string_view name) { return "'" + excerpt(name, 80) + "'"; }

std::vector<index_t> whole_numbers(const Json& fields, const char* key) {
  const auto is_whole = [](const Json& x) {
    return x.is_number_unsigned() && std::in_range<index_t>(x.get<std::uint64_t>());
  };
  const auto list = fields.find(key);
  if (list == fields.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_whole)) {
    throw IoError(std::string("its ") + key + " must be a list of numbers from 0 to 2^63 - 1");
  }
  return list->get<std::vector<index_t>>();
}

/// Throws unless the bytes of an entry are as many as its elements need.
void check_span(const Entry& entry) {
  const index_t needed = count_elements(entry.info.shape, *entry.type) * entry.type->bytes;
  if (needed == entry.end - entry.begin) return;
  throw IoError("shape " + format_shape(entry.info.shape) + " of " + entry.info.type + " needs " +
                std::to_string(needed) + " bytes, but it has " +
                std::to_string(entry.end - entry.begin));
}

Entry entry_of(const std::string& name, const Json& fields) {
  const auto code = fields.find("dtype");
  if (code == fields.end() || !code->is_string()) throw IoError("its dtype must be a string");
  const std::vector<index_t> offsets = whole_numbers(fields, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    throw IoError("its data_offsets must be a start and an end");
  }
  Entry entry{
      name, {code->get<std::string>(), whole_numbers(fields, "shape")}, {}, offsets[0], offsets[1]};
  if (entry.info.shape.size() > most_axes) throw IoError("it has too many axes");
  const auto* const known = std::ranges::find(type_codes, entry.info.type, &TypeCode::code);
  if (known != type_codes.end()) {
    entry.type = known->type;
    entry.info.type = known->type.name();
    check_span(entry);
  }
  return entry;
}

/// Takes each member of the header as soon as it is parsed. So the JSON values that are held stay
/// few, whatever a header has in it.
class DirectoryBuilder {
 public:
  explicit DirectoryBuilder(Directory& directory) : directory_(&directory) {}

  /// The parser's callback, which says whether to keep `parsed`.
  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth == 0) {
      if (event == Event::object_start || event == Event::object_end) return true;
      throw IoError("the header is not a JSON object");
    }
    if (depth == 1 && event == Event::key) {
      name_ = parsed.get<std::string>();
      events_ = 0;
    } else if (depth == 1 && event != Event::object_start) {
      with_context(entry_text(name_), [&] { take(parsed); });
      return false;
    } else if (depth > 1 && name_ == metadata_key) {
      if (!parsed.is_string()) throw IoError("each value of its metadata must be a string");
    } else if (++events_ > most_events) {
      throw IoError(entry_text(name_) + " has too much in it");
    }
    return true;
  }

 private:
  static constexpr int most_events = 1000;

  void take(const Json& member) {
    if (name_ == metadata_key && member.is_null()) return;
    if (!member.is_object()) throw IoError("it must be an object");
    if (name_ != metadata_key) {
      directory_->entries.push_back(entry_of(name_, member));
    } else {
      directory_->metadata = member.get<Metadata>();
    }
  }

  Directory* directory_;
  std::string name_;
  int events_ = 0;
};

std::string read_json_text(ByteSource& file) {
  if (file.remaining() == 0) throw IoError("the file is empty");
  std::array<char, 8> start{};
  if (file.remaining() < std::ssize(start))
    throw IoError("the file is cut short inside its header");
  file.read(std::as_writable_bytes(std::span(start)));
  const auto length = std::bit_cast<std::uint64_t>(start);
  if (length > longest_directory) {
    const std::string_view text(start.data(), start.size());
    if (text == "version ")
      throw IoError("it is a pointer of Git LFS; `git lfs pull` gets the file");
    if (text.starts_with("\x93NUMPY")) throw IoError("it is a .npy file: open it with load_npy");
    if (text.starts_with("PK")) throw IoError("it is a zip archive, as a .npz or .pt file is");
    throw IoError("it is not a safetensors file: its header would have " + std::to_string(length) +
                  " bytes, and the limit is " + std::to_string(longest_directory));
  }
  if (std::cmp_greater(length, file.remaining())) {
    throw IoError("the file is cut short inside its header");
  }
  std::string text(length, '\0');
  file.read(std::as_writable_bytes(std::span(text)));
  return text;
}

/// The format allows neither gaps nor overlaps.
void check_places(std::vector<Entry>& entries, index_t data_size) {
  std::ranges::sort(entries, {}, [](const Entry& x) { return std::pair(x.begin, x.end); });
  index_t filled = 0;
  for (const Entry& entry : entries) {
    if (entry.end > data_size) {
      throw IoError("the file is cut short: " + entry_text(entry.name) + " ends at byte " +
                    std::to_string(entry.end) + " of data that has " + std::to_string(data_size));
    }
    if (entry.begin != filled) {
      throw IoError(entry_text(entry.name) +
                    (entry.begin < filled ? " overlaps another tensor" : " follows a gap"));
    }
    filled = entry.end;
  }
  if (filled == data_size) return;
  throw IoError("it has " + std::to_string(data_size - filled) + " bytes after its last tensor");
}

}  // namespace

Directory read_directory(ByteSource& file) {
  const std::string text = read_json_text(file);
  Directory directory;
  try {
    const Json emptied = Json::parse(text, DirectoryBuilder(directory));
  } catch (const Json::exception& cause) {
    throw IoError("the header is malformed: " + excerpt(cause.what(), 200));
  }
  check_places(directory.entries, file.remaining());
  std::ranges::sort(directory.entries, {}, &Entry::name);
  return directory;
}

std::string format_directory(std::span<const NamedArray* const> arrays, const Metadata& metadata) {
  Json members = Json::object();
  if (!metadata.empty()) members[std::string(metadata_key)] = metadata;
  std::size_t offset = 0;
  for (const NamedArray* const each : arrays) {
    const auto& [name, array] = *each;
    if (name == metadata_key) throw ValueError("the name '__metadata__' is reserved");
    const std::size_t begin = std::exchange(offset, offset + array.bytes().size());
    members[name] = {{"dtype", std::ranges::find(type_codes, array.type, &TypeCode::type)->code},
                     {"shape", array.shape},
                     {"data_offsets", {begin, offset}}};
  }
  std::string text;
  try {
    text = members.dump();
  } catch (const Json::type_error&) {
    throw ValueError("a name or the metadata is not UTF-8");
  }
  // Spaces put the first tensor at the start of a cache line.
  text.resize(static_cast<std::size_t>(round_up(std::ssize(text) + 8, cache_line) - 8), ' ');
  if (text.size() > longest_directory) throw ValueError("the header would pass 100 MB");
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  return std::string(length.begin(), length.end()) + text;
}

}  // namespace weft::detail::io::safetensors
