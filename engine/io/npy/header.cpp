#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include <weft/engine/io/files/messages.hpp>
#include <weft/engine/io/npy/dtype.hpp>
#include <weft/engine/io/npy/header.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view zip_magic = "PK";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';
constexpr index_t longest_header = 1 << 20;  // An array of numbers needs some 100 bytes.
constexpr index_t data_alignment = 64;

/// Takes the Python literals that a header is made of from the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Takes `token` if it comes next.
  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("'" + std::string(token) + "'");
  }

  void expect_end() {
    skip_space();
    if (!rest_.empty()) fail("its end");
  }

  /// Calls `item` for each entry of a comma-separated list that `close` ends.
  template <std::invocable Item>
  void list(std::string_view close, Item item) {
    while (!accept(close)) {
      item();
      if (accept(close)) return;
      expect(",");
    }
  }

  std::string_view string() {
    accept("u");  // Python 2's prefix for a Unicode string.
    const char quote = accept("'") ? '\'' : '"';
    if (quote == '"' && !accept("\"")) fail("a string");
    const std::size_t length = rest_.find(quote);
    if (length == std::string_view::npos) fail("the end of a string");
    return std::exchange(rest_, rest_.substr(length + 1)).substr(0, length);
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  index_t extent() {
    skip_space();
    index_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) fail("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's suffix for a long integer.
    return value;
  }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail(const std::string& expected) const {
    const std::string found = rest_.empty() ? "its end" : '"' + excerpt(rest_) + '"';
    throw IoError("the header is malformed: expected " + expected + " at " + found);
  }

  std::string_view rest_;
};

void parse_descr(Scanner& scanner, Header& header) {
  if (scanner.accept("[") || scanner.accept("(")) {
    throw IoError("it holds a structured array, not plain numbers");
  }
  const std::string_view descr = scanner.string();
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  header.is_opaque = code == "V2";
  const std::optional<ElementType> type =
      header.is_opaque ? element_type_of<bfloat16> : type_spelled(code);
  if (!type) {
    throw IoError(std::string("it holds ") + describe_unsupported(code) + " (dtype '" +
                  excerpt(descr) + "')");
  }
  header.type = *type;
  header.swapped = descr[0] == foreign_order && type->bytes > 1;
}

void parse_order(Scanner& scanner, Header& header) { header.fortran_order = scanner.boolean(); }

void parse_shape(Scanner& scanner, Header& header) {
  scanner.expect("(");
  scanner.list(")", [&] { header.shape.push_back(scanner.extent()); });
  if (header.shape.size() > most_axes) throw IoError("the header is malformed: too many axes");
}

Header parse_dictionary(std::string_view text) {
  struct Field {
    std::string_view key;
    void (*parse)(Scanner&, Header&);
  };
  std::vector<Field> missing{
      {"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
  Header header;
  Scanner scanner(text);
  scanner.expect("{");
  scanner.list("}", [&] {
    const std::string_view key = scanner.string();
    const auto field = std::ranges::find(missing, key, &Field::key);
    if (field == missing.end()) {
      throw IoError("the header has an unknown or repeated key '" + excerpt(key) + "'");
    }
    scanner.expect(":");
    field->parse(scanner, header);
    missing.erase(field);
  });
  scanner.expect_end();
  if (!missing.empty()) throw IoError("the header has no '" + std::string(missing[0].key) + "'");
  return header;
}

std::string read_text(ByteSource& file, index_t length) {
  if (length > file.remaining()) throw IoError("the file is cut short inside its header");
  std::string text(static_cast<std::size_t>(length), '\0');
  file.read(std::as_writable_bytes(std::span(text)));
  return text;
}

index_t read_little_endian(ByteSource& file, int bytes) {
  index_t value = 0;
  int shift = 0;
  for (const char byte : read_text(file, bytes)) {
    value |= index_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return value;
}

void read_magic(ByteSource& file) {
  if (file.remaining() == 0) throw IoError("the file is empty");
  const std::string start = read_text(file, std::min<index_t>(magic.size(), file.remaining()));
  if (start.starts_with(zip_magic)) {
    throw IoError("it is a zip archive (.npz), not a .npy file: open it with Npz");
  }
  if (!magic.starts_with(start)) throw IoError("it is not a .npy file");
}

/// Version 2 widened the length to 4 bytes. Version 3 allows UTF-8, which only field names need.
index_t read_length(ByteSource& file) {
  const index_t major = read_little_endian(file, 1);
  const index_t minor = read_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    throw IoError("its format version is " + std::to_string(major) + "." + std::to_string(minor) +
                  ", not 1.0, 2.0 or 3.0");
  }
  const index_t length = read_little_endian(file, major == 1 ? 2 : 4);
  if (length > longest_header) {
    throw IoError("the header is too large: it claims " + std::to_string(length) + " bytes");
  }
  return length;
}

std::string format_dictionary(ElementType type, std::span<const index_t> shape) {
  const std::string descr{type.bytes == 1 ? '|' : native_order, static_cast<char>(type.kind),
                          static_cast<char>('0' + type.bytes)};
  std::string tuple = format_shape(shape);
  if (shape.size() == 1) tuple.insert(tuple.end() - 1, ',');
  return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + tuple + ", }";
}

}  // namespace

Header read_header(ByteSource& file) {
  read_magic(file);
  const index_t length = read_length(file);
  return parse_dictionary(read_text(file, length));
}

std::string format_header(ElementType type, std::span<const index_t> shape) {
  constexpr index_t preamble = std::ssize(magic) + 4;  // With the version and the length.
  std::string text = format_dictionary(type, shape);
  const index_t length = round_up(preamble + std::ssize(text) + 1, data_alignment) - preamble;
  text.resize(static_cast<std::size_t>(length - 1), ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return std::string(magic) + version_and_length + text + '\n';
}

}  // namespace weft::detail::io::npy
