// Top-k, top-p and min-p. Each gives a row of logits a threshold, below which they are dropped.
// Probabilities are added as integers, so no order of adding them changes what is kept.
#pragma once

#include <concepts>
#include <cstdint>

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/math/log.hpp>
#include <weft/kernels/ops/parameter_rules.hpp>

namespace weft::detail {

/// One way to truncate, and its `k` or `p`.
struct Cutoff {
  enum class Rule : std::int32_t { top_k, top_p, min_p };  // NOLINT(performance-enum-size)
  Rule rule = Rule::top_k;
  std::int32_t array = -1;  ///< Which array has the value for each row, if one has.
  double value = 0;
};

/// The `k` of top-k is at least 1.
struct TopCountRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V k) const {
    return k < V(1);
  }
};

/// The most cutoffs that one pass applies.
inline constexpr int most_cutoffs = 4;

/// Each of these applies to what those before it have kept.
struct Cutoffs {
  Cutoff each[most_cutoffs];
  index_t count = 0;
};

/// The work on row-major logits: to write them truncated, or else to draw from each row.
template <std::floating_point T>
struct Truncation {
  Cutoffs cutoffs;
  const double* arrays[most_cutoffs]{};
  const T* logits = nullptr;
  index_t rows = 0;
  index_t length = 0;
  T* kept = nullptr;  ///< It may be `logits`.
  const double* uniforms = nullptr;
  index_t* drawn = nullptr;  ///< -1 for a row that is no distribution.
};

/// Refuses such a -1. With no check, it gives the first category.
struct CheckDraw : CheckingOp {
  static constexpr const char* name = "check_draw";

  template <std::convertible_to<int> Count, mask_lanes Enabled, integer_lanes V>
  WEFT_INLINE V operator()(Count count, Enabled enabled, V drawn) const {
    reject(count, enabled, drawn < V(0));
    return larger(drawn, V(0));
  }
};

/// The weights of a row's logits, as whole multiples of a unit that keeps their sum below 2^62.
template <std::floating_point T>
struct Masses {
  T largest;
  double units;  ///< The mass of the largest.

  static WEFT_INLINE Masses of(T largest, index_t length) {
    double units = 0x1p52;
    for (; length > 1 << 10; length = (length + 1) / 2) units /= 2;
    return {largest, units};
  }

  /// The mass of each of `x` that is at least `bound`, and else 0.
  template <float_lanes V>
  [[nodiscard]] WEFT_INLINE auto from(V x, V bound) const {
    const V weightless(-60);
    const V below = select(bound <= x, larger(x - V(largest), weightless), weightless);
    const Pack<double, V::size> origin(0x1p52 / units);
    return bits_of(convert<double>(math::moderate_exp(below)) + origin) - bits_of(origin);
  }

  /// The least mass that is a share `p` of `total`; at least 1.
  static WEFT_INLINE index_t share(index_t total, double p) {
    const index_t rest = p > 0 ? static_cast<index_t>((1 - p) * static_cast<double>(total)) : total;
    return rest < total ? total - rest : 1;
  }
};

inline namespace WEFT_PACK_NAMESPACE {

/// The least `T` above `x`, which is finite.
template <std::floating_point T>
WEFT_INLINE T next_above(T x) {
  using V = Pack<T, 1>;
  const auto bits = bits_of(V(x == 0 ? 0 : x));
  using Bits = std::remove_const_t<decltype(bits)>;
  return bits_as<T>(bits + Bits(x < 0 ? -1 : 1)).part[0];
}

/// The least logit whose weight is at least `p` times that of `largest`, for `p` above 0.
template <std::floating_point T>
WEFT_INLINE T least_with_ratio(T largest, double p) {
  if (p >= 1) return largest;
  const auto gap = static_cast<T>(math::log<math::BaseE>(Pack<double, 1>(p)).part[0]);
  const T nearest = largest + gap;
  return nearest - largest < gap ? next_above(nearest) : nearest;
}

/// A row that can be searched. Each search ignores the logits below its last argument, and gives
/// that if they are not enough.
template <class Row, class T>
concept searchable_row = requires(Row& row, index_t k, double p, T least) {
  { row.largest() } -> std::same_as<T>;
  { row.least_of_top_k(k, least) } -> std::same_as<T>;
  { row.least_of_top_p(p, least) } -> std::same_as<T>;
};

/// The least logit that row `number` keeps. A row with NaN, which is then its largest, keeps all.
template <std::floating_point T, searchable_row<T> Row>
WEFT_INLINE T threshold_of(const Truncation<T>& work, index_t number, Row& row) {
  const T largest = row.largest();
  T least = -math::infinity<T>;
  for (index_t i = 0; i != work.cutoffs.count && least < largest; ++i) {
    const Cutoff& cutoff = work.cutoffs.each[i];
    const double value = cutoff.array < 0 ? cutoff.value : work.arrays[cutoff.array][number];
    if (cutoff.rule == Cutoff::Rule::top_k) {
      if (value < static_cast<double>(work.length))
        least = row.least_of_top_k(value < 1 ? 1 : static_cast<index_t>(value), least);
    } else if (cutoff.rule == Cutoff::Rule::top_p) {
      if (value < 1)
        least = largest < math::infinity<T> ? row.least_of_top_p(value, least) : largest;
    } else if (value > 0) {
      const T bound = least_with_ratio(largest, value);
      least = bound < least ? least : bound;
    }
  }
  return least;
}

/// Whether a row with this largest logit is a distribution.
template <std::floating_point T>
WEFT_INLINE bool is_drawable(T largest) {
  return -math::infinity<T> < largest && largest < math::infinity<T>;
}

/// The weights that a `Categorical` gives truncated logits.
template <float_lanes V>
WEFT_INLINE V kept_weights(V x, V least, V largest) {
  const auto is_kept = least <= x;
  return math::zero_unless(is_kept,
                           math::exp_of_nonpositive(math::zero_unless(is_kept, x - largest)));
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
