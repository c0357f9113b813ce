// Files for reading and for replacing. Their errors give the cause; the caller adds the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>

#include <weft/kernels/config.hpp>

namespace weft::detail::io {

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

/// A regular file that is open for reading.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  /// Its bytes when it was opened.
  [[nodiscard]] index_t size() const { return size_; }

 private:
  Descriptor descriptor_;
  index_t size_;
};

/// Bytes that are read from front to back.
class ByteSource {
 public:
  explicit ByteSource(index_t size) : remaining_(size) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// How many bytes are still unread.
  [[nodiscard]] index_t remaining() const { return remaining_; }

  /// Fills `bytes`, or throws an `IoError`.
  void read(std::span<std::byte> bytes) {
    read_next(bytes);
    remaining_ -= std::ssize(bytes);
  }

 private:
  virtual void read_next(std::span<std::byte> bytes) = 0;

  index_t remaining_;
};

/// The bytes of a file from an offset on. Several threads may each read their own.
class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(const InputFile& file, index_t offset = 0)
      : ByteSource(file.size() - offset), file_(file) {}

 private:
  void read_next(std::span<std::byte> bytes) override;

  const InputFile& file_;
};

/// Puts bytes at an offset of a new file.
using WriteAt = std::function<void(index_t offset, std::span<const std::byte> bytes)>;

/// Makes all the contents of a file with the function that it is given.
using Contents = std::function<void(const WriteAt&)>;

/// Makes `contents` those of the regular file at `path`, which keeps its owner and permissions, or
/// throws an `IoError`. They grow beside the file and take its place in one step, unless a new file
/// could not stand in for it: then room is reserved in the file itself, and it is overwritten.
void replace_contents(const std::filesystem::path& path, const Contents& contents);

/// Throws an `IoError` with the system's words for an error number.
[[noreturn]] void throw_system_error(int code);

}  // namespace weft::detail::io
