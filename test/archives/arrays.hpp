// The arrays that numpy_side.py writes and expects.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include <weft/archive.hpp>
#include <weft/weft.hpp>

#include "npy/folder.hpp"

namespace weft::test {

/// Calls `visit` with a value of each element type and its name.
template <std::invocable<float, const char*> Visit>
void for_each_named_type(const Visit& visit) {
  const auto each = [&]<element... T>(T... values) {
    (visit(values, detail::element_type_of<T>.name()), ...);
  };
  each(bool{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{},
       std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, float16{}, bfloat16{}, float{}, double{});
}

template <element T>
Tensor<T, dyn, dyn, dyn> pattern() {
  auto result = empty<T>(7, 41, 31);
  int count = 0;
  for (T& x : result) x = static_cast<T>(count++ % 101);
  return result;
}

/// Checks what each file of arrays has.
template <std::constructible_from<std::filesystem::path> File>
void check_common_arrays(const File& file) {
  for_each_named_type([&]<element T>(T /*type*/, const std::string& name) {
    INFO(name);
    CHECK(file.info(name).type == name);
    CHECK(file.info(name).shape == std::vector<index_t>{7, 41, 31});
    CHECK(std::ranges::equal(file.template load<T, 7, dyn, dyn>(name), pattern<T>()));
  });
  CHECK(std::ranges::equal(file.template load<float, 7, 41, 31>("int64"), pattern<float>()));
  CHECK(file.template load<float>("scalar", allow_rounding).item() == 2.5);
  CHECK(file.template load<float, dyn, dyn>("nothing").shape() == shape(3, 0));
  CHECK(file.contains("größe/a.b"));
  CHECK(!file.contains("größe"));
}

/// Checks that no cut of a file opens, and that a changed byte gives the array `a` or one of weft's
/// errors. Gives how many changes to `a` went unnoticed.
template <std::constructible_from<std::filesystem::path> File>
int count_unnoticed_damage(const std::filesystem::path& path) {
  const std::string whole = read_file(path);
  const auto right = File(path).template load<std::uint8_t, dyn>("a");
  int unnoticed = 0;
  for (std::size_t i = 0; i != whole.size(); ++i) {
    write_file(path, whole.substr(0, i));
    CHECK_THROWS_AS(File{path}, IoError);
    for (const int bits : {0x01, 0x80}) {
      std::string damaged = whole;
      damaged[i] = static_cast<char>(damaged[i] ^ bits);
      write_file(path, damaged);
      try {
        unnoticed += !std::ranges::equal(File(path).template load<std::uint8_t, dyn>("a"), right);
      } catch (const Error& error) {
        CHECK(std::string(error.what()).find('\n') == std::string::npos);
      }
    }
  }
  return unnoticed;
}

}  // namespace weft::test
