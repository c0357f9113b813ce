#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>
#include <ostream>

#include <sys/mman.h>
#include <unistd.h>

#include "support/array.hpp"

namespace weft::test {
namespace {

constexpr std::byte canary{0xA5};

/// Calls `action` with a value of the C++ type for `type`.
template <class Action>
void with_type(Type type, const Action& action) {
  [&]<class... T>(T... values) {
    static_cast<void>(((type == type_of<T> && (action(values), true)) || ...));
  }(float{}, double{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
    std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, float16{}, bfloat16{});
}

/// A bool is read as a byte, so that one which is neither 0 nor 1 shows.
Type stored_type(Type type) { return type == type_of<bool> ? type_of<std::uint8_t> : type; }

Indices strides_for(const Indices& extents, const Layout& layout) {
  Indices strides(extents.size());
  index_t stride = 1;
  for (std::size_t place = extents.size(); place-- != 0;) {
    const auto axis = layout.order.empty() ? place : static_cast<std::size_t>(layout.order[place]);
    const index_t step = layout.steps.empty() ? 1 : layout.steps[axis];
    strides[axis] = stride * step;
    stride *= std::max<index_t>(extents[axis], 1) * std::abs(step) +
              (layout.padding.empty() ? 0 : layout.padding[axis]);
  }
  return strides;
}

void print_list(std::ostream& out, const Indices& list) {
  out << '(';
  for (const index_t& n : list) out << (&n == list.data() ? "" : ", ") << n;
  out << ')';
}

}  // namespace

/// Whole pages, with one on either side that faults when it is touched.
class Array::Pages {
 public:
  explicit Pages(index_t bytes)
      : size_(static_cast<std::size_t>(detail::round_up(bytes, static_cast<index_t>(guard_)))),
        mapping_(mmap(nullptr, size_ + 2 * guard_, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0)) {
    // qemu-user refuses to protect no bytes.
    if (mapping_ == MAP_FAILED ||
        (size_ != 0 && mprotect(begin(), size_, PROT_READ | PROT_WRITE) != 0)) {
      throw std::bad_alloc();
    }
    std::memset(begin(), static_cast<int>(canary), size_);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(mapping_, size_ + 2 * guard_); }

  [[nodiscard]] std::byte* begin() const { return static_cast<std::byte*>(mapping_) + guard_; }
  [[nodiscard]] std::byte* end() const { return begin() + size_; }

 private:
  std::size_t guard_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t size_;
  void* mapping_;
};

index_t pick(Random& random, index_t count) {
  return static_cast<index_t>(random() % static_cast<std::uint64_t>(count));
}

Layout random_layout(Random& random, std::size_t rank) {
  Layout layout{Indices(rank), Indices(rank, 1), Indices(rank), pick(random, 2) == 0};
  std::iota(layout.order.begin(), layout.order.end(), 0);
  if (rank == 0) return layout;
  const auto any_axis = [&] { return static_cast<std::size_t>(random() % rank); };
  // A few changes each, so that many axes still merge and the memory stays small.
  for (index_t n = pick(random, 3); n != 0; --n) {
    const std::size_t first = any_axis();
    std::swap(layout.order[first], layout.order[any_axis()]);
  }
  for (index_t n = pick(random, 3); n != 0; --n) {
    layout.steps[any_axis()] = pick_from<index_t>(random, {-1, -1, 2, -2, 3, 4, 5});
  }
  if (pick(random, 3) == 0) layout.padding[any_axis()] = 1 + pick(random, 3);
  return layout;
}

Array::Array(Type type, const Indices& extents, const Layout& layout)
    : type_(type), extents_(extents), strides_(strides_for(extents, layout)) {
  index_t before = 0;
  index_t bytes = size() == 0 ? 0 : type.bytes;
  for (std::size_t axis = 0; axis != extents.size() && size() != 0; ++axis) {
    const index_t reach = strides_[axis] * (extents[axis] - 1) * type.bytes;
    before += std::max<index_t>(-reach, 0);
    bytes += std::abs(reach);
  }
  pages_ = std::make_shared<Pages>(bytes);
  data_ = (layout.at_end ? pages_->end() - bytes : pages_->begin()) + before;
}

Array::Array(Type type, const void* data, std::span<const index_t> extents,
             std::span<const index_t> strides)
    : type_(type),
      extents_(extents.begin(), extents.end()),
      strides_(strides.begin(), strides.end()),
      data_(static_cast<std::byte*>(const_cast<void*>(data))) {}

index_t Array::size() const {
  return std::accumulate(extents_.begin(), extents_.end(), index_t{1}, std::multiplies<>{});
}

Indices Array::byte_offsets(const Indices& extents) const {
  Indices offsets{0};
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    const index_t stride = extents_[axis] == 1 ? 0 : strides_[axis] * type_.bytes;
    Indices inner(offsets.size() * static_cast<std::size_t>(extents[axis]));
    index_t* next = inner.data();
    for (const index_t outer : offsets) {
      for (index_t i = 0, n = extents[axis]; i != n; ++i) *next++ = outer + i * stride;
    }
    offsets = std::move(inner);
  }
  return offsets;
}

std::vector<Real> Array::read(const Indices& extents) const {
  const Indices offsets = byte_offsets(extents);
  std::vector<Real> values(offsets.size());
  with_type(stored_type(type_), [&](auto element) {
    Real* next = values.data();
    for (const index_t offset : offsets) {
      std::memcpy(&element, data_ + offset, sizeof element);
      *next++ = static_cast<Real>(element);
    }
  });
  return values;
}

void Array::write(const std::vector<Real>& values) const {
  with_type(stored_type(type_), [&]<class T>(T element) {
    const Real* next = values.data();
    for (const index_t offset : byte_offsets(extents_)) {
      element = static_cast<T>(*next++);
      std::memcpy(data_ + offset, &element, sizeof element);
    }
  });
}

bool Array::canaries_live() const {
  std::vector<std::byte> image(pages_->begin(), pages_->end());
  if (image.empty()) return true;
  std::byte* const origin = image.data() + (data_ - pages_->begin());
  for (const index_t offset : byte_offsets(extents_)) {
    std::memset(origin + offset, static_cast<int>(canary), type_.bytes);
  }
  // All bytes are equal if each equals the next.
  return image[0] == canary && std::memcmp(image.data(), image.data() + 1, image.size() - 1) == 0;
}

std::ostream& operator<<(std::ostream& out, const Array& array) {
  out << array.type_.name();
  print_list(out, array.extents_);
  out << " with strides ";
  print_list(out, array.strides_);
  return out;
}

Indices broadcast_extents(const Indices& a, const Indices& b) {
  Indices result = a;
  for (std::size_t axis = 0; axis != a.size(); ++axis) {
    if (a[axis] == 1) result[axis] = b[axis];
  }
  return result;
}

}  // namespace weft::test
