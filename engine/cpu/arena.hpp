// The temporary memory of one statement.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include <weft/engine/tree/storage.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail {

/// Memory for one call: from the stack while that lasts, and then from the heap.
class Arena {
 public:
  std::byte* take(index_t bytes) {
    if (bytes > index_t{stack_bytes} - used_) return heap_.emplace_back(allocate(bytes)).data;
    return stack_.data() + std::exchange(used_, used_ + round_up(bytes, cache_line));
  }

 private:
  static constexpr std::size_t stack_bytes = 8192;
  alignas(cache_line) std::array<std::byte, stack_bytes> stack_;
  index_t used_ = 0;
  List<Buffer, 4> heap_;
};

}  // namespace weft::detail
