// Saving .npz and safetensors files.
#include <array>
#include <span>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include <weft/npz.hpp>
#include <weft/safetensors.hpp>

#include "arrays.hpp"
#include "support/file_size_limit.hpp"

namespace weft::test {
namespace {

using Save = void (*)(const std::filesystem::path&, std::span<const NamedArray>);

const std::array<Save, 3> saves{
    save_npz, save_npz_compressed,
    [](const std::filesystem::path& path, std::span<const NamedArray> arrays) {
      save_safetensors(path, arrays);
    }};

TEST_CASE("NumPy and the safetensors package read every type") {
  const Folder folder;
  std::vector arrays{named("scalar", tensor<double>(2.5)), named("nothing", zeros<float>(3, 0)),
                     named("größe/a.b", ones<double>(1)),
                     named("lazy", transpose(pattern<float>()) + 1)};
  for_each_named_type([&]<element T>(T /*type*/, const char* name) {
    arrays.push_back(named(name, pattern<T>()));
  });
  save_npz(folder / "stored.npz", arrays);
  save_npz_compressed(folder / "deflated.npz", arrays);
  save_safetensors(folder / "all.safetensors", arrays, {{"format", "pt"}});
  folder.run_numpy("read_all", "archives");

  const Safetensors file(folder / "all.safetensors");
  for_each_named_type([&]<element T>(T /*type*/, const char* name) {
    const auto mapped = file.view<T, 7, 41, 31>(name);
    CHECK(mapped.data() == file.view<T, 7, 41, 31>(name).data());
  });
}

TEST_CASE("a disk that fills at any byte leaves the old file and nothing else") {
  const Folder folder;
  const auto path = folder / "a";
  const std::array arrays{named("a", arange<int>(9)), named("b", ones<float>(2))};
  for (const Save save : saves) {
    save(path, arrays);
    const std::string whole = read_file(path);
    write_file(path, "old");
    for (std::size_t room = 0; room != whole.size(); ++room) {
      check_refused(path, "too large", [&] {
        const FileSizeLimit limit(room);
        save(path, arrays);
      });
    }
    CHECK(read_file(path) == "old");
    CHECK(folder.count() == 1);
    save(path, arrays);
    CHECK(read_file(path) == whole);
  }
}

TEST_CASE("a file that must be overwritten may be the source of its own contents") {
  const Folder folder;
  const auto path = folder / "a.safetensors";
  save_safetensors(path, named("x", arange<int>(5000)));
  const int descriptor = ::open(path.c_str(), O_RDWR);
  save_safetensors("/dev/fd/" + std::to_string(descriptor), named("first", zeros<int>(5000)),
                   named("x", Safetensors(path).view<int, dyn>("x")));
  CHECK(std::ranges::equal(Safetensors(path).load<int, dyn>("x"), eval(arange<int>(5000))));
  save_npz("/dev/fd/" + std::to_string(descriptor), named("y", tensor<int>(7)));
  CHECK(Npz(path).load<int>("y").item() == 7);
  ::close(descriptor);
}

TEST_CASE("a bad name is refused, and nothing is written") {
  const Folder folder;
  const auto path = folder / "a";
  const auto x = ones<float>(2);
  for (const Save save : saves) {
    check_refused<ValueError>(path, "two arrays are named 'x'",
                              [&] { save(path, std::array{named("x", x), named("x", x)}); });
  }
  const auto refuses = [&](Save save, const std::string& name, const char* cause) {
    check_refused<ValueError>(path, cause, [&] { save(path, std::array{named(name, x)}); });
  };
  refuses(saves[0], {"a\0b", 3}, "null byte");
  refuses(saves[0], std::string(70'000, 'a'), "longer than");
  for (const char* name : {"caf\xe9", "a\x01", "\xc3\xa9\x01"})
    refuses(saves[0], name, "not UTF-8");
  refuses(saves[2], "__metadata__", "reserved");
  refuses(saves[2], "\xff", "not UTF-8");
  check_refused<ValueError>(path, "no array", [&] { saves[0](path, {}); });
  CHECK(folder.count() == 0);
}

}  // namespace
}  // namespace weft::test
