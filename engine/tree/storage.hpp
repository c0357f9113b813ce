// Buffers, and the strides that lay an array out in one.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <weft/engine/shape/shape.hpp>

namespace weft::detail {

/// Something that `Owner`s keep alive.
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  virtual ~Owned();

 private:
  friend class Owner;
  long owners_ = 1;
};

/// A shared reference to an `Owned`, or to nothing. Every leaf of a tree has one, so all but the
/// counting is inlined; and `std::shared_ptr` would put a slow header into every user's file.
class Owner {
 public:
  Owner() = default;
  /// Takes over one reference to an object that was made by `new`.
  explicit Owner(Owned* owned) noexcept : owned_(owned) {}
  WEFT_HOST_INLINE Owner(const Owner& other) noexcept : owned_(other.owned_) {
    if (owned_ != nullptr) retain(owned_);
  }
  WEFT_HOST_INLINE Owner(Owner&& other) noexcept : owned_(other.owned_) { other.owned_ = nullptr; }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy takes the old reference away.
  Owner& operator=(Owner other) noexcept {
    std::swap(owned_, other.owned_);
    return *this;
  }
  WEFT_HOST_INLINE ~Owner() {
    if (owned_ != nullptr) release(owned_);
  }

  [[nodiscard]] WEFT_HOST_INLINE const Owned* get() const { return owned_; }

 private:
  static void retain(Owned* owned) noexcept;
  static void release(Owned* owned) noexcept;

  Owned* owned_ = nullptr;
};

/// Memory aligned to a cache line, and what keeps it alive.
struct Buffer {
  Owner owner;
  std::byte* data = nullptr;
};

/// The bytes that an array takes. Throws `ShapeError` if that overflows.
index_t byte_count(Extents extents, index_t element_bytes);

/// Uninitialised memory; a large block asks for huge pages.
Buffer allocate(index_t bytes);

/// Writes the strides of a row-major array, in elements.
constexpr void write_dense_strides(Extents extents, std::span<index_t> strides) {
  index_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- != 0;) {
    strides[axis] = stride;
    stride *= extents[axis] > 0 ? extents[axis] : 1;
  }
}

/// The strides of a row-major array of this shape.
template <any_shape S>
constexpr AxisArray<S> dense_strides(const S& shape) {
  AxisArray<S> strides{};
  write_dense_strides(shape.extents(), strides);
  return strides;
}

/// Whether the elements follow one another in row-major order.
constexpr bool is_dense(Extents extents, Extents strides) {
  index_t expected = 1;
  bool dense = true;
  for (std::size_t axis = extents.size(); axis-- != 0;) {
    dense = dense && (extents[axis] == 1 || strides[axis] == expected);
    expected *= extents[axis];
  }
  return dense || expected == 0;
}

/// The stride of an axis of extent 1, or of an empty array, is never used, but BLAS still checks
/// it. This sets each such stride to one that BLAS takes as a leading dimension: positive, and at
/// least the length of a contiguous row.
constexpr void settle_free_strides(Extents extents, std::span<index_t> strides) {
  const bool is_empty = element_count(extents) == 0;
  index_t inner_span = 1;
  bool has_unit_rows = false;
  for (std::size_t axis = extents.size(); axis-- != 0;) {
    index_t& stride = strides[axis];
    const bool is_refused = stride <= 0 || (has_unit_rows && stride < inner_span);
    if ((is_empty || extents[axis] == 1) && is_refused) stride = inner_span;
    has_unit_rows = stride == 1;
    if (__builtin_mul_overflow(stride, extents[axis], &inner_span) || inner_span < 1)
      inner_span = 1;
  }
}

/// Throws `ShapeError` if two indices of a destination may reach one element: its strides do not
/// nest.
void check_distinct_elements(Extents extents, Extents strides);

/// Throws unless a caller's memory can hold such an array: a `ValueError` for a null or misaligned
/// pointer, a `ShapeError` if the bytes that it spans overflow.
void check_borrowed(const void* data, Extents extents, Extents strides, index_t element_bytes,
                    const char* operation = "view");

/// Throws a `ShapeError` unless the elements of a container follow one another.
void check_gapless(Extents extents, Extents strides);

/// Throws a `ShapeError` unless the shape has as many elements as the container it is to view.
void check_container_size(index_t size, Extents extents);

[[noreturn]] void throw_moved_from(Extents extents);
[[noreturn]] void throw_unbound_view(Extents extents);

}  // namespace weft::detail
