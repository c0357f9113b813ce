// Saving when the disk is full, and while others save and load.
#include <filesystem>
#include <string>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <weft/npy.hpp>

#include "concurrency/callers.hpp"
#include "npy/folder.hpp"
#include "support/file_size_limit.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("a disk that fills at any byte leaves the old file, or none") {
  const Folder folder;
  const auto x = counting<int>(5);
  constexpr rlim_t file_bytes = 128 + 5 * sizeof(int);
  write_file(folder / "old.npy", "old");
  for (rlim_t room = 0; room != file_bytes; ++room) {
    for (const auto& path : {folder / "old.npy", folder / "new.npy"}) {
      check_refused(path, "too large", [&] {
        const FileSizeLimit limit(room);
        save_npy(path, x);
      });
    }
    CHECK(read_file(folder / "old.npy") == "old");
    CHECK(folder.count() == 1);
  }
  {
    const FileSizeLimit limit(file_bytes);
    save_npy(folder / "old.npy", x);
  }
  CHECK(values(load_npy<int, dyn>(folder / "old.npy")) == values(x));
}

TEST_CASE("a full disk leaves the old contents of a file that is written in place") {
  const Folder folder;
  write_file(folder / "old.npy", "old");
  const int descriptor = ::open((folder / "old.npy").c_str(), O_RDWR);
  const std::string link = "/dev/fd/" + std::to_string(descriptor);
  check_refused(link, "too large", [&] {
    const FileSizeLimit limit(130);
    save_npy(link, counting<int>(5));
  });
  ::close(descriptor);
  CHECK(read_file(folder / "old.npy") == "old");
}

TEST_CASE("a file that many threads replace is always one of theirs, whole") {
  const Folder folder;
  const auto path = folder / "a.npy";
  const auto saves_and_loads = [&](int caller) {
    bool is_whole = true;
    for (int round = 0; round != 5; ++round) {
      save_npy(path, full<int>(caller, 50'000 + caller));
      const auto loaded = load_npy<int, dyn>(path);
      is_whole = is_whole && values(loaded) == repeated(loaded(0), 50'000 + loaded(0));
    }
    return is_whole;
  };
  CHECK(count_right_callers(4, saves_and_loads) == 4);
  CHECK(folder.count() == 1);
}

}  // namespace
}  // namespace weft::test
