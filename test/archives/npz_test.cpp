// Reading .npz files.
#include <atomic>
#include <thread>
#include <vector>

#include <weft/npz.hpp>

#include "arrays.hpp"

namespace weft::test {
namespace {

TEST_CASE("an archive loads whether it is stored, deflated, streamed or in the form of zip64") {
  const Folder folder;
  folder.run_numpy("write_npz", "archives");
  for (const std::string name : {"stored.npz", "deflated.npz", "streamed.npz", "zip64.npz"}) {
    INFO(name);
    const auto path = folder / name;
    const Npz file(path);
    CHECK(file.names().size() == 18);
    CHECK(file.names()[0] == "bool");
    check_common_arrays(file);
    CHECK(std::ranges::equal(file.load<int, dyn, dyn, dyn>("fortran"), pattern<int>()));
    check_refused(path, "'words': it holds strings", [&] { (void)file.info("words"); });
    check_refused(path, "no array named 'w'; it has 'bool', ", [&] { (void)file.load<int>("w"); });
    check_refused<ShapeError>(path, "'int8': its shape is (7, 41, 31), not (dyn)",
                              [&] { (void)file.load<int, dyn>("int8"); });
  }

  const Npz shared(folder / "deflated.npz");
  std::atomic<int> right = 0;
  std::vector<std::thread> readers(4);
  for (std::thread& reader : readers) {
    reader = std::thread([&] {
      right += std::ranges::equal(shared.load<double, 7, 41, 31>("float64"), pattern<double>());
    });
  }
  for (std::thread& reader : readers) reader.join();
  CHECK(right == 4);
}

TEST_CASE("an unusual archive loads, and a damaged one is refused by its cause") {
  const Folder folder;
  folder.run_numpy("write_odd_npz", "archives");
  CHECK(Npz(folder / "none.npz").names().empty());
  CHECK(Npz(folder / "unnamed.npz").names() == std::vector<std::string>{"arr_0", "arr_1"});
  CHECK(Npz(folder / "zeros.npz").load<std::uint8_t, dyn>("x").size() == 1 << 24);

  const auto refuses = [&](const char* name, const char* cause) {
    check_refused(folder / name, cause, [&] { (void)Npz(folder / name).load<double, dyn>("a"); });
  };
  refuses("claims.npz", "claims 2000000128 bytes from 128");
  refuses("bomb.npz", "claims 2000000128 bytes");
  for (const char* name : {"outside.npz", "overrun.npz", "overrun_deflated.npz"}) {
    refuses(name, "lies outside the file");
  }
  refuses("bzip2.npz", "neither stored nor deflated");
  refuses("absent.npz", "No such file");
  write_file(folder / "text.npz", "1,2,3\n");
  refuses("text.npz", "not a zip archive");

  const std::string small = read_file(folder / "small.npz");
  const auto refuses_change = [&](std::size_t place, const char* cause) {
    write_file(folder / "changed.npz", std::string(small).replace(place, 1, "x"));
    check_refused(folder / "changed.npz", cause,
                  [&] { (void)Npz(folder / "changed.npz").load<float, dyn>("b"); });
  };
  refuses_change(small.rfind("b.npy"), "directory does not match");
  refuses_change(small.rfind("b.npy") + 4, "directory does not match");
  refuses_change(small.find("hey") + 6, "CRC");  // No float holds the new value.

  CHECK(count_unnoticed_damage<Npz>(folder / "small.npz") == 0);
  CHECK(count_unnoticed_damage<Npz>(folder / "small_deflated.npz") == 0);
}

}  // namespace
}  // namespace weft::test
