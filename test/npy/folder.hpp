// A scratch folder for the tests of .npy files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <weft/npy.hpp>

namespace weft::test {

/// A new folder that is removed, with all that it holds, when this goes away.
class Folder {
 public:
  Folder() {
    std::string name = (std::filesystem::temp_directory_path() / "weft-test-XXXXXX").string();
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// How many files are here.
  auto count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  /// Runs the function `action` of the numpy_side.py of a suite here.
  void run_numpy(const std::string& action, const std::string& suite = "npy") const {
    const std::string command = "'" WEFT_TEST_PYTHON "' '" WEFT_TEST_DIR "/" + suite +
                                "/numpy_side.py' " + action + " '" + path_.string() + "'";
    REQUIRE(std::system(command.c_str()) == 0);
  }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

/// Checks that `action` throws an `Exception` of one line, which has `path` and `cause` in it.
template <class Exception = IoError, std::invocable Action>
void check_refused(const std::filesystem::path& path, std::string_view cause, Action action) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Exception& error) {
    message = error.what();
  }
  INFO(message, " | expected: ", std::string(cause));
  const std::size_t path_at = message.find(path.string());
  REQUIRE(path_at != std::string::npos);
  CHECK(message.find(cause, path_at + path.string().size()) != std::string::npos);
  CHECK(message.find('\n') == std::string::npos);
}

}  // namespace weft::test
