// Files for reading and for replacing. Their errors give the cause; the caller adds the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// An open file, which is closed when this goes away.
class Descriptor {
 public:
  /// Takes the result of `open`, and throws an `IoError` if that is a failure.
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// A regular file that is read from front to back.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// How many bytes are still unread.
  [[nodiscard]] index_t remaining() const { return remaining_; }

  /// Fills `bytes`, or throws an `IoError`.
  void read(std::span<std::byte> bytes);

 private:
  Descriptor descriptor_;
  index_t remaining_;
};

/// The new contents of a file. They grow beside it, and take its place in one step at `commit`.
class ReplacementFile {
 public:
  explicit ReplacementFile(const std::filesystem::path& path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  /// Appends `bytes`, or throws an `IoError`.
  void write(std::span<const std::byte> bytes);

  /// Puts what was written in the place of the old file, whose permissions it takes.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  Descriptor descriptor_;
  bool committed_ = false;
};

}  // namespace weft::detail
