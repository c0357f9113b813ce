// The iterator of a view.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

#include <weft/engine/tree/storage.hpp>

namespace weft::detail {

/// Visits strided elements in row-major order. It holds their layout, so it needs their memory but
/// not the view. Whether they are contiguous never changes, so an optimiser tests that before a
/// loop, and is left with the loop over a pointer.
template <class T, std::size_t Rank>
class ViewIterator {
  using Axes = std::array<index_t, Rank>;

 public:
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using pointer = T*;
  using iterator_category = std::random_access_iterator_tag;

  ViewIterator() = default;

  /// At the first element, or past the last.
  ViewIterator(T* data, const Axes& extents, const Axes& strides, bool is_end)
      : data_(data),
        position_(is_end ? element_count(extents) : 0),
        extents_(extents),
        strides_(strides),
        is_contiguous_(is_dense(extents, strides)) {}

  T& operator*() const {
    // Optimisers make a version of a loop for a stride of 1 by themselves.
    if constexpr (Rank == 1) return data_[position_ * strides_[0]];
    return is_contiguous_ ? data_[position_] : data_[offset_];
  }
  T* operator->() const { return &**this; }
  T& operator[](difference_type n) const { return *(*this + n); }

  ViewIterator& operator++() {
    ++position_;
    if constexpr (Rank > 1) {
      if (is_contiguous_) return *this;
      offset_ += strides_[Rank - 1];
      if (++column_ == extents_[Rank - 1]) locate();
    }
    return *this;
  }

  ViewIterator& operator+=(difference_type n) {
    position_ += n;
    if (!is_contiguous_) locate();
    return *this;
  }

  ViewIterator& operator--() { return *this += -1; }
  ViewIterator& operator-=(difference_type n) { return *this += -n; }

  ViewIterator operator++(int) {
    const ViewIterator before = *this;
    ++*this;
    return before;
  }

  ViewIterator operator--(int) {
    const ViewIterator before = *this;
    --*this;
    return before;
  }

  friend ViewIterator operator+(ViewIterator a, difference_type n) { return a += n; }
  friend ViewIterator operator+(difference_type n, ViewIterator a) { return a += n; }
  friend ViewIterator operator-(ViewIterator a, difference_type n) { return a -= n; }
  friend difference_type operator-(const ViewIterator& a, const ViewIterator& b) {
    return a.position_ - b.position_;
  }
  friend bool operator==(const ViewIterator& a, const ViewIterator& b) {
    return a.position_ == b.position_;
  }
  friend auto operator<=>(const ViewIterator& a, const ViewIterator& b) {
    return a.position_ <=> b.position_;
  }

 private:
  /// Works out the offset from the position. No extent is 0, or the elements would be contiguous.
  void locate() {
    if constexpr (Rank > 1) {
      offset_ = offset_along<Rank - 1>(position_);
      column_ = position_ % extents_[Rank - 1];
    }
  }

  template <std::size_t Axis>
  [[nodiscard]] index_t offset_along(index_t rest) const {
    if constexpr (Axis == 0) {
      return rest * strides_[0];
    } else {
      return rest % extents_[Axis] * strides_[Axis] + offset_along<Axis - 1>(rest / extents_[Axis]);
    }
  }

  T* data_ = nullptr;
  index_t position_ = 0;
  index_t offset_ = 0;  ///< This and the next are kept only where there are gaps.
  index_t column_ = 0;
  Axes extents_{};
  Axes strides_{};
  bool is_contiguous_ = true;
};

}  // namespace weft::detail
