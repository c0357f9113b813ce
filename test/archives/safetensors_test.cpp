// Reading and mapping safetensors files.
#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include <weft/safetensors.hpp>

#include "arrays.hpp"

namespace weft::test {
namespace {

std::string with_length(std::uint64_t length, const std::string& rest) {
  const auto bytes = std::bit_cast<std::array<char, 8>>(length);
  return std::string(bytes.begin(), bytes.end()) + rest;
}

/// A file with this header, and six bytes of data.
std::string with_header(const std::string& json) {
  return with_length(json.size(), json + "abcdef");
}

std::string tensor_json(const std::string& name, const std::string& shape,
                        const std::string& span) {
  return '"' + name + R"(":{"dtype":"U8","shape":[)" + shape + R"(],"data_offsets":[)" + span +
         "]}";
}

TEST_CASE("the package's files load and map, aligned or not") {
  const Folder folder;
  folder.run_numpy("write_safetensors", "archives");
  for (const bool is_aligned : {true, false}) {
    const auto path = folder / (is_aligned ? "all.safetensors" : "misaligned.safetensors");
    const Safetensors file(path);
    CHECK(file.names().size() == 17);
    CHECK(std::ranges::is_sorted(file.names()));
    CHECK(file.metadata() == Metadata{{"format", "np"}});
    check_common_arrays(file);
    for_each_named_type([&]<element T>(T /*type*/, const char* name) {
      const auto mapped = file.view<T, dyn, 41, dyn>(name);
      CHECK(std::ranges::equal(mapped, pattern<T>()));
      CHECK(reinterpret_cast<std::uintptr_t>(mapped.data()) % sizeof(T) == 0);
      const bool is_shared = mapped.data() == file.view<const T, 7, 41, 31>(name).data();
      CHECK(is_shared == (is_aligned || sizeof(T) == 1));
    });
    CHECK(file.view<float, dyn, dyn>("nothing").shape() == shape(3, 0));

    CHECK(file.info("tiny").type == "F8_E4M3");
    check_refused(path, "'tiny': it holds elements of an unsupported type (dtype 'F8_E4M3')",
                  [&] { (void)file.load<float, dyn>("tiny"); });
    check_refused(path, "holds float64, not float32", [&] { (void)file.view<float>("scalar"); });
    check_refused(path, "no array named 'w'", [&] { (void)file.view<float>("w"); });
    check_refused<ShapeError>(path, "(), not (1)", [&] { (void)file.view<double, 1>("scalar"); });
  }
}

TEST_CASE("any byte but 0 is viewed as true") {
  const Folder folder;
  write_file(folder / "a",
             with_header(R"({"a":{"dtype":"BOOL","shape":[6],"data_offsets":[0,6]}})"));
  CHECK(sum(Safetensors(folder / "a").view<bool, 6>("a")).item() == 6);
}

TEST_CASE("a view outlives its file, also when that is saved anew from it") {
  const Folder folder;
  const auto path = folder / "a.safetensors";
  save_safetensors(path, named("x", arange<int>(5000)));
  const auto x = Safetensors(path).view<int, dyn>("x");
  save_safetensors(path, named("first", zeros<int>(5000)), named("x", x));
  CHECK(std::ranges::equal(Safetensors(path).load<int, dyn>("x"), x));
  std::filesystem::remove(path);
  CHECK(x(4999) == 4999);
}

#ifdef __linux__
TEST_CASE("a file that is larger than memory maps") {
  const Folder folder;
  const auto path = folder / "a.safetensors";
  const std::string size = std::to_string(index_t{1} << 40);
  write_file(path, with_header('{' + tensor_json("x", size, "0," + size) + '}'));
  // The terabyte is a hole, which takes no room on the disk.
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 6 + (1ULL << 40U));
  const Safetensors file(path);
  const auto x = file.view<std::uint8_t, dyn>("x");
  CHECK(x(0) == 'a');
  CHECK(x(-1) == 0);
  check_refused(path, "too large", [&] { (void)file.load<double, dyn>("x"); });
}
#endif

TEST_CASE("a damaged header is refused by its cause") {
  const Folder folder;
  const auto path = folder / "a.safetensors";
  const auto refuses = [&](const std::string& bytes, const char* cause) {
    write_file(path, bytes);
    check_refused(path, cause, [&] { (void)Safetensors(path); });
  };
  const auto refuses_members = [&](const std::string& members, const char* cause) {
    refuses(with_header('{' + members + '}'), cause);
  };
  refuses("", "empty");
  refuses("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
  refuses("\x93NUMPY\1 and so on", "a .npy file");
  refuses("PK\3\4 and so on", "zip archive");
  refuses(with_length(100'000'001, "{}"), "the limit is 100000000");
  refuses(with_length(100'000'000, "{}"), "cut short inside its header");
  refuses(with_header("[]"), "not a JSON object");
  refuses(with_header("{\"\xff\":1}"), "malformed");
  refuses_members(tensor_json("a", "7", "0,7"), "cut short: 'a' ends at byte 7");
  refuses_members(tensor_json("a", "5", "0,5"), "1 bytes after its last tensor");
  refuses_members(tensor_json("a", "5", "1,6"), "'a' follows a gap");
  refuses_members(tensor_json("a", "4", "0,4") + ',' + tensor_json("b", "3", "3,6"), "overlaps");
  refuses_members(tensor_json("a", "3", "0,3") + ',' + tensor_json("a", "3", "3,6"), "two arrays");
  refuses_members(tensor_json("a", "2,4", "0,6"), "'a': shape (2, 4) of uint8 needs 8 bytes");
  refuses_members(tensor_json("a", "4294967296,4294967296,0", "0,0"), "too large");
  refuses_members(tensor_json("a", "6", "6,0"), "a start and an end");
  for (const char* extent : {"-6", "6.0", "9223372036854775808", "\"6\"", "[6]"}) {
    refuses_members(tensor_json("a", extent, "0,6"), "its shape must be a list of numbers");
  }
  refuses_members(tensor_json("a", std::string(1'000'000, '['), "0,6"), "too much in it");
  refuses_members(R"("a":{"shape":[6],"data_offsets":[0,6]})", "its dtype");
  refuses_members(R"("a":6)", "must be an object");
  for (const std::string value : {"6", "{}", "[]", "null"}) {
    refuses_members(R"("__metadata__":{"a":)" + value + '}', "its metadata must be a string");
  }
}

TEST_CASE("only damage to the elements goes unnoticed, since they have no checksum") {
  const Folder folder;
  const auto path = folder / "a.safetensors";
  write_file(path, with_header(R"({"__metadata__":null,)" + tensor_json("a", "6", "0,6") + '}'));
  CHECK(count_unnoticed_damage<Safetensors>(path) == 6 * 2);
}

}  // namespace
}  // namespace weft::test
