#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <weft/engine/tree/storage.hpp>

namespace weft::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// A block from the heap, with room to align its start.
class Block final : public Owned {
 public:
  explicit Block(std::size_t bytes) {
    const bool is_large = bytes >= 2 * huge_page;
    const std::size_t alignment = is_large ? huge_page : std::size_t{cache_line};
    const std::size_t offset = is_large ? next_offset() : 0;
    std::size_t space = bytes + offset + alignment;
    memory_.reset(::operator new(space));
    void* start = memory_.get();
    std::align(alignment, bytes + offset, start, space);
#ifdef MADV_HUGEPAGE
    // With huge pages, first touching the block costs a sixth as much. This is only advice, so a
    // failure is ignored.
    if (is_large) madvise(start, bytes + offset, MADV_HUGEPAGE);
#endif
    data_ = static_cast<std::byte*>(start) + offset;
  }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  /// Large blocks start at different places in their page. Otherwise the operands of a loop would
  /// all compete for the same cache sets and memory banks.
  static std::size_t next_offset() {
    static std::atomic<std::size_t> blocks{0};
    return blocks.fetch_add(1, std::memory_order_relaxed) % 16 * (4096 + 256);
  }

  struct Free {
    void operator()(void* memory) const { ::operator delete(memory); }
  };
  std::unique_ptr<void, Free> memory_;
  std::byte* data_;
};

/// Until a process starts a second thread, a count needs no atomic instruction.
bool has_one_thread() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

bool may_overlap_itself(Extents extents, Extents strides) {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    // Elements are distinct if this stride exceeds all that the axes with shorter strides span.
    index_t reach = 0;
    for (std::size_t other = 0; other != extents.size(); ++other) {
      if (other != axis && extents[other] != 1 &&
          std::abs(strides[other]) <= std::abs(strides[axis])) {
        reach += std::abs(strides[other]) * (extents[other] - 1);
      }
    }
    if (std::abs(strides[axis]) <= reach) return true;
  }
  return false;
}

}  // namespace

Owned::~Owned() = default;

void Owner::retain(Owned* owned) noexcept {
  if (has_one_thread()) {
    ++owned->owners_;
  } else {
    __atomic_fetch_add(&owned->owners_, 1, __ATOMIC_RELAXED);
  }
}

void Owner::release(Owned* owned) noexcept {
  const long left = has_one_thread() ? --owned->owners_
                                     : __atomic_sub_fetch(&owned->owners_, 1, __ATOMIC_ACQ_REL);
  if (left == 0) delete owned;
}

index_t byte_count(Extents extents, index_t element_bytes) {
  index_t bytes = 0;
  if (__builtin_mul_overflow(element_count(extents), element_bytes, &bytes)) {
    throw ShapeError("shape " + shape_text(extents) + " is too large: its size in bytes overflows");
  }
  return bytes;
}

Buffer allocate(index_t bytes) {
  auto* block = new Block(static_cast<std::size_t>(bytes));
  return {Owner(block), block->data()};
}

void check_distinct_elements(Extents extents, Extents strides) {
  if (!may_overlap_itself(extents, strides)) return;
  throw ShapeError("cannot assign to shape " + shape_text(extents) + " with strides " +
                   shape_text(strides) + ": the destination may overlap itself");
}

void check_borrowed(const void* data, Extents extents, Extents strides, index_t element_bytes,
                    const char* operation) {
  if (element_count(extents) == 0) return;
  if (data == nullptr) {
    throw ValueError(operation + (": a null pointer for shape " + shape_text(extents)));
  }
  const auto alignment = std::min(static_cast<std::size_t>(element_bytes), alignof(double));
  if ((reinterpret_cast<std::uintptr_t>(data) & (alignment - 1)) != 0) {
    throw ValueError(operation + (": the data is not aligned to " + std::to_string(alignment)) +
                     " bytes, as its elements must be");
  }
  index_t span = element_bytes;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    index_t reach = 0;
    if (__builtin_mul_overflow(strides[axis], extents[axis] - 1, &reach) ||
        __builtin_mul_overflow(reach, reach < 0 ? -element_bytes : element_bytes, &reach) ||
        __builtin_add_overflow(span, reach, &span)) {
      throw ShapeError(operation + (": shape " + shape_text(extents)) + " with strides " +
                       shape_text(strides) + " is too large: its size in bytes overflows");
    }
  }
}

void check_gapless(Extents extents, Extents strides) {
  if (is_dense(extents, strides)) return;
  throw ShapeError("view: the container has shape " + shape_text(extents) + " with strides " +
                   shape_text(strides) + ", so it is not contiguous; view it without extents");
}

void check_container_size(index_t size, Extents extents) {
  if (size == element_count(extents)) return;
  throw ShapeError("view: the container has " + std::to_string(size) + " elements, but shape " +
                   shape_text(extents) + " has " + std::to_string(element_count(extents)));
}

void throw_unbound_view(Extents extents) {
  throw ValueError("a view of shape " + shape_text(extents) +
                   " has no elements yet; rebind it first");
}

void throw_moved_from(Extents extents) {
  throw ValueError("a tensor of shape " + shape_text(extents) +
                   " was moved from and has no elements; assign to it first");
}

}  // namespace weft::detail
