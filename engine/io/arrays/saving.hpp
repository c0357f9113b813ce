// An array that is to be saved.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <weft/engine/io/arrays/header.hpp>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail::io {

/// Row-major elements of any type and rank, and what keeps them alive.
struct DenseArray {
  ElementType type;
  std::vector<index_t> shape;
  Owner owner;
  const void* data = nullptr;

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(data),
            static_cast<std::size_t>(count_elements(shape, type) * type.bytes)};
  }
};

}  // namespace weft::detail::io
