// What both back ends are handed for a sort, or for a part of one.
#pragma once

#include <limits>

#include <weft/kernels/ops/order_keys.hpp>
#include <weft/kernels/ops/scans.hpp>

namespace weft::detail {

/// A place in a sorted line: `fraction` of the way from the element at `rank` to the next.
struct QuantilePlace {
  index_t rank = 0;
  double fraction = 0;

  /// The rank of the second element that counts.
  [[nodiscard]] WEFT_INLINE index_t next_rank() const { return fraction == 0 ? rank : rank + 1; }

  /// The value there, from the nearer end. An infinite end wins, and finite ones never overflow.
  [[nodiscard]] WEFT_INLINE double between(double lower, double upper) const {
    using Number = Pack<double, 1>;  // Its products are never contracted.
    if (lower == upper) return lower;
    const Number a(lower);
    const Number b(upper);
    const Number gap = b - a;
    if (fraction == 0.5 || gap.part[0] > std::numeric_limits<double>::max())
      return (a * Number(1 - fraction) + b * Number(fraction)).part[0];
    return (fraction < 0.5 ? a + gap * Number(fraction) : b - gap * Number(1 - fraction)).part[0];
  }
};

/// The place of the quantile `q`, from 0 to 1, in a line of this length.
QuantilePlace quantile_place(double q, index_t length);

/// Puts each line of a row-major array in order, stably. The results are row-major with lines of
/// `count`, and the others are null. Only a quantile's lines may be empty.
struct Ordering {
  /// `top` asks for both values and positions, and descends.
  enum class Goal : char { values, positions, top, float_quantile, double_quantile };

  ElementType type;
  ScanExtents lines;
  Goal goal = Goal::values;
  bool is_descending = false;
  index_t count = 0;  ///< How many of the first elements of each sorted line are wanted.
  QuantilePlace place{};
  const void* from = nullptr;
  void* values = nullptr;  ///< For the goal `values`, it may be `from`.
  index_t* positions = nullptr;
  void* quantiles = nullptr;

  [[nodiscard]] WEFT_INLINE bool is_quantile() const { return goal >= Goal::float_quantile; }
  [[nodiscard]] WEFT_INLINE index_t line_count() const { return lines.outer * lines.inner; }

  /// Writes the quantile of a line, from the keys at its two ranks and the largest of all.
  template <keyed T, class Key = typename OrderKeys<T>::Key>
  WEFT_INLINE void put_quantile(index_t line, const OrderKeys<T>& keys, Key lower, Key upper,
                                Key largest) const {
    if (keys.is_nan(largest)) {
      put_no_quantile(line);
    } else {
      put(line,
          place.between(keys.number_for(keys.tied(lower)), keys.number_for(keys.tied(upper))));
    }
  }

  WEFT_INLINE void put_no_quantile(index_t line) const {
    put(line, std::numeric_limits<double>::quiet_NaN());
  }

 private:
  WEFT_INLINE void put(index_t line, double quantile) const {
    if (goal == Goal::float_quantile) {
      static_cast<float*>(quantiles)[line] = static_cast<float>(quantile);
    } else {
      static_cast<double*>(quantiles)[line] = quantile;
    }
  }
};

}  // namespace weft::detail
