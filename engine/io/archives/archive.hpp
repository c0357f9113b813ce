// What the formats that hold several named arrays have in common.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weft/engine/io/arrays/loading.hpp>
#include <weft/engine/io/arrays/saving.hpp>

namespace weft {

/// An array to save and its name, as `named` makes it.
struct NamedArray {
  std::string name;
  detail::io::DenseArray array;
};

namespace detail::io {

/// An open archive. Several threads may read it at once.
class ArchiveReader {
 public:
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  virtual ~ArchiveReader() = default;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] ArrayInfo info(std::string_view name) const;
  void load(std::string_view name, const Request& request) const;

 protected:
  /// `format` starts each message.
  ArchiveReader(const char* format, std::filesystem::path path)
      : format_(format), path_(std::move(path)) {}

  /// Numbers the arrays, from 0. Throws an `IoError` if a name is there twice.
  void set_names(std::vector<std::string> names);

  /// Calls `work` with the number of an array, whose name then stands in its errors.
  void with_array(std::string_view name, const std::function<void(std::size_t)>& work) const;

 private:
  [[nodiscard]] virtual ArrayInfo info_at(std::size_t number) const = 0;
  virtual void load_at(std::size_t number, const Request& request) const = 0;

  [[nodiscard]] std::size_t number_of(std::string_view name) const;

  const char* format_;
  std::filesystem::path path_;
  std::vector<std::string> names_;
  std::vector<std::size_t> sorted_;  ///< The numbers, in the order of their names.
};

/// Throws a `ValueError` unless each has a name of its own.
void check_distinct_names(std::span<const NamedArray> arrays);

}  // namespace detail::io
}  // namespace weft
