#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {
namespace {

/// `text` with its control characters, and each byte above `highest`, as `\x..`.
std::string escaped(std::string_view text, unsigned char highest) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f || code > highest) {
      result += {'\\', 'x', digits[code / 16], digits[code % 16]};
    } else {
      result += letter;
    }
  }
  return result;
}

}  // namespace

void with_context(const std::string& context, const std::function<void()>& work) {
  try {
    work();
  } catch (const ShapeError& cause) {
    throw ShapeError(context + ": " + cause.what());
  } catch (const ValueError& cause) {
    throw ValueError(context + ": " + cause.what());
  } catch (const IoError& cause) {
    throw IoError(context + ": " + cause.what());
  }
}

void with_context(const char* operation, const std::filesystem::path& path,
                  const std::function<void()>& work) {
  with_context(operation + (": " + in_quotes(path.native())), [&] {
    // The system would take the name to end there, and so reach another file.
    if (path.native().find('\0') != std::string::npos) throw IoError("the name has a null byte");
    work();
  });
}

std::string format_shape(std::span<const index_t> shape) {
  std::string text = "(";
  for (const index_t extent : shape) {
    if (text.size() > 1) text += ", ";
    text += extent < 0 ? "dyn" : std::to_string(extent);
  }
  return text + ')';
}

std::string in_quotes(std::string_view text) { return '\'' + escaped(text, 0xff) + '\''; }

std::string excerpt(std::string_view text, std::size_t length) {
  return escaped(text.substr(0, length), '~');
}

}  // namespace weft::detail::io
