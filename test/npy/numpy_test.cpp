// Files that NumPy writes and weft reads, and the other way round.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

#include "folder.hpp"

namespace weft::test {
namespace {

constexpr std::array codes{"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"};

/// Calls `visit` with a value of each element type and NumPy's code for it.
template <class Visit>
void for_each_type(Visit visit) {
  visit(bool{}, "b1");
  visit(std::int8_t{}, "i1");
  visit(std::int16_t{}, "i2");
  visit(std::int32_t{}, "i4");
  visit(std::int64_t{}, "i8");
  visit(std::uint8_t{}, "u1");
  visit(std::uint16_t{}, "u2");
  visit(std::uint32_t{}, "u4");
  visit(std::uint64_t{}, "u8");
  visit(float16{}, "f2");
  visit(float{}, "f4");
  visit(double{}, "f8");
}

/// The array that `pattern` makes on NumPy's side.
template <element T>
Tensor<T, dyn, dyn, dyn> pattern() {
  auto result = empty<T>(7, 41, 31);
  for (index_t i = 0; i < result.size(); ++i) result.data()[i] = static_cast<T>(i % 101);
  return result;
}

template <expression A, expression B>
bool same(const A& a, const B& b) {
  return a.shape() == b.shape() && std::equal(a.data(), a.data() + a.size(), b.data());
}

template <element T>
void check_layouts(const Folder& folder, const std::string& code) {
  for (const char* layout : {"-little-C-", "-little-F-", "-big-C-", "-big-F-"}) {
    for (const char* version : {"1.npy", "2.npy", "3.npy"}) {
      const std::string name = code + layout + version;
      CHECK_MESSAGE(same(load_npy<T, dyn, dyn, dyn>(folder / name), pattern<T>()), name);
    }
  }
}

TEST_CASE("every type loads in each version, byte order and layout") {
  const Folder folder;
  folder.run_numpy("write_layouts");
  for_each_type([&]<class T>(T, const char* code) { check_layouts<T>(folder, code); });
  for (const char* code : {"i1", "u2", "i4", "f2", "f4"}) check_layouts<double>(folder, code);
}

TEST_CASE("a type loads as another just where no value would change") {
  const Folder folder;
  folder.run_numpy("write_extremes");
  for_each_type([&]<class T>(T, const char* target) {
    for (const std::string source : codes) {
      const auto path = folder / (source + ".npy");
      const auto converted = folder / (source + "-" + target + ".npy");
      if (std::filesystem::exists(converted)) {
        CHECK_MESSAGE(same(load_npy<T, dyn>(path), load_npy<T, dyn>(converted)), converted);
      } else {
        check_refused(path, "without loss", [&] { (void)load_npy<T, dyn>(path); });
      }
    }
  });
}

TEST_CASE("integers load as any type that holds their values") {
  const Folder folder;
  folder.run_numpy("write_narrowing");
  const auto labels = folder / "labels.npy";
  CHECK(npy_info(labels).type == "int64");
  CHECK(npy_info(labels).shape == std::vector<index_t>{7, 41, 31});
  for_each_type([&]<class T>(T, const char* /*code*/) {
    if constexpr (!std::same_as<T, bool>) CHECK(same(load_npy<T, 7, 41, 31>(labels), pattern<T>()));
  });
  check_refused(labels, "the value 59, which cannot be loaded as bool",
                [&] { (void)load_npy<bool, 7, 41, 31>(labels); });

  CHECK(load_npy<float, dyn>(folder / "exact.npy")(-1) == -0x1p62F);
  const auto inexact = folder / "inexact.npy";
  check_refused(inexact, "16777217", [&] { (void)load_npy<float, dyn>(inexact); });
  check_refused(inexact, "16777217",
                [&] { (void)load_npy<std::int16_t, dyn>(inexact, allow_rounding); });
  CHECK(load_npy<float, dyn>(inexact, allow_rounding)(-1) == 0x1p24F);
}

TEST_CASE("allow_rounding rounds as NumPy does, but never to infinity or to an integer") {
  const Folder folder;
  folder.run_numpy("write_narrowing");
  const auto reals = folder / "reals.npy";
  check_refused(reals, "allow_rounding", [&] { (void)load_npy<float, dyn>(reals); });
  CHECK(same(load_npy<float, dyn>(reals, allow_rounding),
             load_npy<float, dyn>(folder / "reals-f4.npy")));
  CHECK(same(load_npy<float16, dyn>(reals, allow_rounding),
             load_npy<float16, dyn>(folder / "reals-f2.npy")));
  check_refused(reals, "as int32", [&] { (void)load_npy<int, dyn>(reals, allow_rounding); });
  const auto huge = folder / "huge.npy";
  check_refused(huge, "1e+39", [&] { (void)load_npy<float, dyn>(huge, allow_rounding); });
}

TEST_CASE("every float16 widens as in NumPy") {
  const Folder folder;
  folder.run_numpy("write_halves");
  const auto found = load_npy<float, 65536>(folder / "halves.npy");
  const auto expected = load_npy<float, 65536>(folder / "floats.npy");
  CHECK(std::equal(found.data(), found.data() + 65536, expected.data(), [](float a, float b) {
    return std::isnan(b) ? std::isnan(a) : a == b && std::signbit(a) == std::signbit(b);
  }));
}

TEST_CASE("bfloat16 holds the ends of no type but those of one byte") {
  const Folder folder;
  folder.run_numpy("write_extremes");
  for (const std::string source : codes) {
    const auto path = folder / (source + ".npy");
    if (source.back() == '1') {
      CHECK_MESSAGE(same(load_npy<bfloat16, dyn>(path), load_npy<float, dyn>(path)), source);
    } else {
      check_refused(path, "as bfloat16 without loss", [&] { (void)load_npy<bfloat16, dyn>(path); });
    }
  }
}

TEST_CASE("NumPy reads every float16, and every bfloat16 as float32") {
  const Folder folder;
  auto halves = empty<float16>(65536);
  auto brain_halves = empty<bfloat16>(65536);
  for (index_t i = 0; i != 65536; ++i) {
    halves(i) = float16::from_bits(static_cast<std::uint16_t>(i));
    brain_halves(i) = bfloat16::from_bits(static_cast<std::uint16_t>(i));
  }
  save_npy(folder / "float16.npy", halves);
  save_npy(folder / "bfloat16.npy", brain_halves);
  save_npy(folder / "thirds.npy", cast<float16>(arange<float>(3000) / 3));
  save_npy(folder / "third.npy", tensor<bfloat16>(1) / 3);
  folder.run_numpy("read_halves");
}

TEST_CASE("unusual arrays load, and those that are not numbers are refused") {
  const Folder folder;
  folder.run_numpy("write_oddities");
  CHECK(*load_npy<double>(folder / "scalar.npy").data() == 2.5);
  CHECK(load_npy<float, 3, dyn, dyn>(folder / "nothing.npy").shape() == shape(3, 0, 2));

  const auto bools = load_npy<bool, 4>(folder / "bools.npy");
  CHECK(std::string(reinterpret_cast<const char*>(bools.data()), 4) == std::string{0, 1, 1, 1});
  CHECK(same(load_npy<int, 4>(folder / "bools.npy"), tensor<int>({0, 1, 1, 1})));

  const auto refuses = [&](const char* name, const char* cause) {
    check_refused(folder / name, cause, [&] { (void)load_npy<double, dyn>(folder / name); });
  };
  refuses("objects.npy", "Python objects");
  refuses("records.npy", "structured");
  refuses("complex.npy", "complex numbers");
  refuses("strings.npy", "strings");
  refuses("dates.npy", "dates");
  refuses("archive.npz", "zip archive");
}

TEST_CASE("NumPy reads every type") {
  const Folder folder;
  for_each_type([&]<class T>(T, const std::string& code) {
    save_npy(folder / (code + ".npy"), pattern<T>());
  });
  folder.run_numpy("read_types");
}

TEST_CASE("NumPy reads every kind of expression") {
  const Folder folder;
  const auto grid = tensor<float>({{1, 2, 3}, {4, 5, 6}});
  save_npy(folder / "lazy.npy", grid * 2 + 1);
  save_npy(folder / "transposed.npy", transpose(grid));
  save_npy(folder / "reversed.npy", grid(all, range({}, {}, -1)));
  save_npy(folder / "row.npy", grid(1));
  save_npy(folder / "repeated.npy", broadcast_to(grid, shape(4, 2, 3)));
  save_npy(folder / "scalar.npy", tensor<double>(2.5));
  save_npy(folder / "nothing.npy", empty<std::int16_t>(3, 0));
  save_npy(folder / "rank8.npy", ones<std::uint8_t>(1, 2, 1, 2, 1, 2, 1, 2));
  folder.run_numpy("read_expressions");
}

}  // namespace
}  // namespace weft::test
