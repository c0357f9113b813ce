// What <weft/npz.hpp> and <weft/safetensors.hpp> share.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weft/engine/io/archives/archive.hpp>
#include <weft/files.hpp>

namespace weft {
namespace detail::io {

/// The members of an open file of named arrays. Copies share it, and several threads may read it.
template <std::derived_from<ArchiveReader> Reader>
class Archive {
 public:
  // There are no moves, so that one always has a file.
  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;
  ~Archive() = default;

  /// The names of its arrays.
  [[nodiscard]] std::vector<std::string> names() const { return reader_->names(); }

  /// Whether it has an array of that name.
  [[nodiscard]] bool contains(std::string_view name) const {
    return std::ranges::count(reader_->names(), name) != 0;
  }

  /// The type and the shape of an array. Throws `IoError`.
  [[nodiscard]] ArrayInfo info(std::string_view name) const { return reader_->info(name); }

  /// Reads an array, by the rules of `load_npy`.
  template <element T, index_t... Extents>
  [[nodiscard]] Tensor<T, Extents...> load(std::string_view name,
                                           RoundingChoice rounding = {}) const {
    return loaded_by<T, Extents...>(rounding,
                                    [&](const Request& request) { reader_->load(name, request); });
  }

 protected:
  explicit Archive(std::shared_ptr<const Reader> reader) : reader_(std::move(reader)) {}

  [[nodiscard]] const Reader& reader() const { return *reader_; }

 private:
  std::shared_ptr<const Reader> reader_;
};

}  // namespace detail::io

inline namespace WEFT_PACK_NAMESPACE {

/// An array for `save_npz` or `save_safetensors`. A contiguous tensor or view is shared, and is
/// read when it is saved; anything else is evaluated now.
template <expression E>
[[nodiscard]] NamedArray named(std::string name, const E& e) {
  return {std::move(name), detail::io::dense_array_of(e)};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
