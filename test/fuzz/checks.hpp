// What the fuzzers of all formats share. An exception that they do not catch, a sanitizer's report
// or a broken `require` is a finding.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include <weft/engine/io/files/file.hpp>

namespace weft::detail::io {

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not so that %s\n", claim);
  std::abort();
}

/// The path of a file in memory that holds `bytes`, until the next call.
inline const std::filesystem::path& file_of(std::string_view bytes) {
  static const Descriptor file(::memfd_create("input", 0));
  static const std::filesystem::path path = "/proc/self/fd/" + std::to_string(file.number());
  require(::ftruncate(file.number(), 0) == 0 &&
              ::pwrite(file.number(), bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be written");
  return path;
}

inline void check_message(std::string_view message) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  require(std::ranges::all_of(message, is_plain), "a message is one line of plain text");
  require(message.size() < 2000, "a message is short");
}

}  // namespace weft::detail::io
