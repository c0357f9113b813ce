// The wording of errors about files. Each is one line, which starts with the call and the path.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <weft/kernels/config.hpp>

namespace weft::detail::io {

/// Runs `work`, and puts `context` and a colon in front of the message of the error that it throws.
void with_context(const std::string& context, const std::function<void()>& work);

/// The same with an operation and the path that it is for.
void with_context(const char* operation, const std::filesystem::path& path,
                  const std::function<void()>& work);

/// `(2, 3)`, `(3)` or `()`, with `dyn` for a negative extent.
std::string format_shape(std::span<const index_t> shape);

/// What a caller has given, in quotes, with its control characters escaped.
std::string in_quotes(std::string_view text);

/// The start of a part of a file, in ASCII: its own bytes could make a message invalid as UTF-8.
std::string excerpt(std::string_view text, std::size_t length = 24);

}  // namespace weft::detail::io
