// Copies between layouts. They turn any strides into the consecutive elements that kernels take.
#pragma once

#include <cstddef>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// The indices of a copy, outermost axis first, with the strides of both sides in elements.
class Box {
 public:
  struct Axis {
    index_t extent;
    index_t to;
    index_t from;
  };

  /// Adds the next inner axis, merged with the one before where both sides allow it.
  void add(Axis axis) {
    if (axis.extent == 1) return;
    Axis& outer = axes_[rank_ - 1];
    if (rank_ > padding && outer.to == axis.to * axis.extent &&
        outer.from == axis.from * axis.extent) {
      outer = {outer.extent * axis.extent, axis.to, axis.from};
    } else {
      axes_[rank_++] = axis;
    }
  }

  /// Copies elements of `bytes` bytes. The two sides do not overlap.
  void copy(std::byte* to, const std::byte* from, int bytes) const;

  /// Writes the offsets that a copy would read, starting from `first`.
  void count(index_t* to, index_t first) const;

 private:
  /// Two leading axes of extent 1, so that there always is an innermost plane.
  static constexpr std::size_t padding = 2;
  std::array<Axis, max_rank + padding> axes_{{{1, 0, 0}, {1, 1, 1}}};
  std::size_t rank_ = padding;
};

/// Writes `count` copies of the element of `bytes` bytes at `from`.
void fill_elements(std::byte* to, const std::byte* from, int bytes, index_t count);

}  // namespace weft::detail
