// Reads, maps and saves safetensors files, for any element type and rank.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include <weft/engine/io/archives/safetensors_header.hpp>

namespace weft::detail::io::safetensors {

/// An open file.
class Reader final : public ArchiveReader {
 public:
  explicit Reader(const std::filesystem::path& path);

  [[nodiscard]] const Metadata& metadata() const { return directory_.metadata; }

  /// A tensor where it lies in the mapped file or, if it is misaligned there, a copy. It must have
  /// that very type, and fit `extents`.
  [[nodiscard]] DenseArray map(std::string_view name, ElementType type,
                               std::span<const index_t> extents) const;

 private:
  [[nodiscard]] ArrayInfo info_at(std::size_t number) const override;
  void load_at(std::size_t number, const Request& request) const override;

  InputFile file_;
  Directory directory_;
  index_t data_offset_ = 0;
  Buffer mapping_;
};

/// Reads the file's header.
std::shared_ptr<const Reader> open(const std::filesystem::path& path);

/// Replaces the file at `path` with `arrays`, each of which is aligned in it.
void save(const std::filesystem::path& path, std::span<const NamedArray> arrays,
          const Metadata& metadata);

}  // namespace weft::detail::io::safetensors
