// Writing elements at positions that come from data.
#pragma once

#include <array>
#include <cstddef>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// One loop of a scatter, with the stride of each array in bytes.
struct ScatterAxis {
  index_t extent = 1;
  index_t to = 0;
  index_t positions = 0;
  index_t values = 0;

  /// Whether each of its indices has lines of the destination to itself.
  [[nodiscard]] bool counts_lines() const { return to != 0; }
};

/// Where the three arrays are at one index.
struct ScatterArrays {
  std::byte* to = nullptr;
  const std::byte* positions = nullptr;
  const std::byte* values = nullptr;

  [[nodiscard]] WEFT_HOST_INLINE ScatterArrays advanced(const ScatterAxis& axis, index_t by) const {
    return {to + by * axis.to, positions + by * axis.positions, values + by * axis.values};
  }
};

/// At each index of `axes`, in row-major order, a value goes to a line of the destination: to the
/// element that the position there names.
struct Scatter {
  std::array<ScatterAxis, max_rank> axes{};  ///< Those of extent 1 come first.
  ScatterArrays first;
  index_t line_extent = 0;
  index_t line_stride = 0;  ///< In bytes.
  index_t wrap = 0;         ///< What is added to a negative position.
  /// For a copy between lines, in which the position also indexes the values.
  index_t value_line_stride = 0;

  /// The number of lines that are written to.
  [[nodiscard]] index_t lines() const { return count(true); }
  /// The number of values that go to each.
  [[nodiscard]] index_t length() const { return count(false); }

 private:
  [[nodiscard]] index_t count(bool of_lines) const {
    index_t product = 1;
    for (const ScatterAxis& axis : axes)
      product *= axis.counts_lines() == of_lines ? axis.extent : 1;
    return product;
  }
};

/// A line with up to this many values takes them one by one, in its own type unless that is a
/// 16-bit float.
inline constexpr index_t longest_plain_scatter = 256;

}  // namespace weft::detail
