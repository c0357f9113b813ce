// Gamma and beta draws, by Marsaglia and Tsang, "A Simple Method for Generating Gamma Variables".
// A concentration `a` below 1 is *raised*: its draw is that of `a + 1`, times `exp(-E / a)` for an
// exponential `E`.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/random/continuous.hpp>
#include <weft/kernels/random/rejection.hpp>

namespace weft::detail {
inline namespace WEFT_PACK_NAMESPACE {

/// The words of one fraction of type `T`.
template <std::floating_point T>
inline constexpr unsigned fraction_words = sizeof(T) / 4;

/// `Sampler` on the words of one such fraction.
template <class Sampler, std::floating_point T, word_lanes W>
WEFT_INLINE auto sample_fraction(const W* words) {
  if constexpr (fraction_words<T> == 1) {
    return Sampler{}(words[0]);
  } else {
    return Sampler{}(words[0], words[1]);
  }
}

/// The method for a raised concentration. The candidate is `d (1 + t)^3`, for a scaled normal `t`.
template <std::floating_point T, int N>
class CubedNormal {
  using V = Pack<T, N>;

 public:
  using value_type = T;
  static constexpr unsigned words = 2 * fraction_words<T>;

  WEFT_INLINE explicit CubedNormal(V concentration) {
    // Padding and unchecked data can be anything.
    const V a = smaller(larger(concentration, V(0)), V(math::largest_finite<T>));
    d_ = a + select(a < V(1), V(2.0 / 3), V(-1.0 / 3));
    scale_ = V(1.0 / 3) / sqrt(d_);
  }

  [[nodiscard]] WEFT_INLINE Attempt<V> attempt(const Words<N>* random) const {
    const V unbounded = scale_ * sample_fraction<StandardNormal, T>(random);
    const auto is_inside = V(-1) < unbounded;
    const V t = math::zero_unless(is_inside, unbounded);
    const V allowance = sample_fraction<StandardExponential, T>(random + fraction_words<T>);
    // Three times the series of log(1 + t) from its fourth term on. With `d`, this is the paper's
    // test once its large terms have cancelled.
    const V rest = mul_add(t * t, mul_add(t, V(-1), V(1.5)), V(3) * math::log1p_excess(t));
    const V root = V(1) + t;
    // For a small `t`, `root` has lost its digits.
    const V near = mul_add(d_, t * mul_add(t, t + V(3), V(3)), d_);
    return {select(t < V(-0.125), d_ * root * (root * root), near),
            is_inside & (V(0) < mul_add(d_, rest, allowance))};
  }

 private:
  V d_;
  V scale_;
};

/// A gamma draw as `raised * exp(-depth)`, which holds it even where it is far below the range of
/// its type. `depth` is 0 for a concentration from 1 on.
template <float_lanes V>
struct GammaParts {
  V raised;
  V depth;
};

/// The first plane of the exponential `E`, after those of the first attempt.
template <std::floating_point T>
inline constexpr unsigned depth_plane = CubedNormal<T, 1>::words;

/// The planes from one gamma draw of an element to its next.
inline constexpr unsigned planes_per_gamma = 1U << 31U;

/// `GammaParts::depth`, from the words of `E`. It stays finite.
template <word_lanes W, float_lanes V>
WEFT_INLINE V gamma_depth(const W* words, V concentration) {
  const V least = math::constant<V>(0x1p-120F, 0x1p-1015);
  const V exponential = sample_fraction<StandardExponential, lane_t<V>>(words);
  return math::zero_unless(concentration < V(1), exponential) / larger(concentration, least);
}

/// Gamma draw `number` of one element.
template <std::floating_point T>
WEFT_OUT_OF_LINE GammaParts<Pack<T, 1>> gamma_parts(Draws<1> element, unsigned number,
                                                    Pack<T, 1> concentration) {
  const Draws<1> draws = number == 0 ? element : element.from_plane(number * planes_per_gamma);
  const auto raised = first_accepted(CubedNormal<T, 1>(concentration), draws);
  if (!any_lane(concentration < Pack<T, 1>(1))) return {raised, Pack<T, 1>(0)};
  Words<1> words[fraction_words<T>];
  for (unsigned k = 0; k != fraction_words<T>; ++k) {
    words[k] = draws.further_words(depth_plane<T> + k);
  }
  return {raised, gamma_depth(words, concentration)};
}

#ifndef __CUDA_ARCH__

/// The same for a batch.
template <std::floating_point T>
class GammaBatch {
  using V = Pack<T, method_lanes>;

 public:
  __attribute__((noinline)) GammaBatch(DrawBatch batch, unsigned number,
                                       const BatchParameters<T, 1>& concentrations) {
    batch.stream = batch.stream.plane(number * planes_per_gamma);
    draw_by_rejection<Method>(batch, concentrations, first_lanes(batch.count), raised_.lane);
    BatchPlanes<fraction_words<T>> planes;
    bool has_planes = false;
    for (int i = 0; i != batch.count; i += method_lanes) {
      const V concentration = concentrations.at(0, i);
      V depth(0);
      if (any_lane(concentration < V(1))) {
        if (!std::exchange(has_planes, true)) planes.fill(batch, depth_plane<T>);
        depth = gamma_depth(planes.at(i).plane, concentration);
      }
      depth.store(depth_.lane + i);
    }
  }

  /// A pack of lanes, from `first` on.
  [[nodiscard]] WEFT_HOST_INLINE GammaParts<V> at(int first) const {
    return {V::load(raised_.lane + first), V::load(depth_.lane + first)};
  }

 private:
  template <int N>
  using Method = CubedNormal<T, N>;

  BatchArray<T> raised_;
  BatchArray<T> depth_;
};

template <class Sampler, std::floating_point T, std::same_as<GammaBatch<T>>... Gammas>
__attribute__((noinline)) void combine_gammas(int count, T* values, const Gammas&... gammas) {
  for (int i = 0; i != count; i += method_lanes) Sampler::of(gammas.at(i)...).store(values + i);
}

#endif

/// `Sampler::of` one gamma draw for each concentration.
template <class Sampler, unsigned... Number, int N, float_lanes... V>
WEFT_INLINE auto from_gammas(Draws<N> draws, V... concentrations) {
  using T = std::common_type_t<lane_t<V>...>;
  if constexpr (N == 1) {
    return Sampler::of(gamma_parts<T>(draws, Number, concentrations)...);
  } else {
    LaneArray<T, max_batch> values;
#ifndef __CUDA_ARCH__
    combine_gammas<Sampler>(
        as_batch(draws).count, values.lane,
        GammaBatch<T>(as_batch(draws), Number, BatchParameters<T, 1>(concentrations))...);
#endif
    return Pack<T, N>::load(values.lane);
  }
}

}  // namespace WEFT_PACK_NAMESPACE

/// A gamma draw, but at least the least normal number.
struct StandardGamma : RetryingOp {
  static constexpr const char* name = "gamma";

  template <int N, float_lanes V>
  WEFT_INLINE V operator()(Draws<N> draws, V concentration) const {
    return from_gammas<StandardGamma, 0>(draws, concentration);
  }

  template <float_lanes V>
  static WEFT_INLINE V of(GammaParts<V> x) {
    if (all_lanes(x.depth == V(0))) return x.raised;
    return larger(x.raised * math::exp_of_nonpositive(-x.depth),
                  V(math::smallest_normal<lane_t<V>>));
  }
};

/// The logarithm of a gamma draw, which is finite.
struct LogOfGamma : RetryingOp {
  static constexpr const char* name = "log_of_gamma";

  template <int N, float_lanes V>
  WEFT_INLINE V operator()(Draws<N> draws, V concentration) const {
    return from_gammas<LogOfGamma, 0>(draws, concentration);
  }

  template <float_lanes V>
  static WEFT_INLINE V of(GammaParts<V> x) {
    return math::BaseE::log(math::factor_normal(x.raised)) - x.depth;
  }
};

/// `x / (x + y)` of two gamma draws, but at least the least normal number, and below 1.
struct GammaShare : RetryingOp {
  static constexpr const char* name = "beta";

  template <int N, float_lanes V>
  WEFT_INLINE V operator()(Draws<N> draws, V a, V b) const {
    return from_gammas<GammaShare, 0, 1>(draws, a, b);
  }

  template <float_lanes V>
  static WEFT_INLINE V of(GammaParts<V> first, GammaParts<V> second) {
    // Halves have a finite sum. Only the deeper draw shrinks, so the sum is not 0.
    V x = first.raised * V(0.5);
    V y = second.raised * V(0.5);
    if (const V lead = first.depth - second.depth; any_lane(lead != V(0))) {
      const V factor = math::exp_of_nonpositive(-magnitude(lead));
      x = select(V(0) < lead, x * factor, x);
      y = select(V(0) < lead, y, y * factor);
    }
    const V lesser = smaller(x, y) / (x + y);
    return select(x < y, larger(lesser, V(math::smallest_normal<lane_t<V>>)),
                  V(1) - larger(lesser, math::constant<V>(0x1p-24F, 0x1p-53)));
  }
};

}  // namespace weft::detail
