// Rejection sampling as a pure function of the index. An element's first attempt takes a word from
// each of the first planes, and its retries take the words of blocks that are its alone.
//
// A *method* is a class template on the number of lanes. It is made from its parameters, and its
// `attempt` turns `words` random words of each lane into an `Attempt`. Whatever the parameters
// are, it must accept a fair share of them.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <weft/kernels/random/batch.hpp>
#include <weft/kernels/random/stream.hpp>

namespace weft::detail {

/// A candidate for each lane, and whether it stands.
template <lanes V>
struct Attempt {
  V value;
  typename V::mask_type is_accepted;
};

/// The blocks for the retries of element `i` have the counters (i, nonce + first_retry_plane) and
/// so on, which no plane has.
inline constexpr unsigned first_retry_plane = 8;

/// The base of a sampler that retries.
struct RetryingOp : SamplingOp {
  static constexpr bool retries = true;
};

inline namespace WEFT_PACK_NAMESPACE {

/// The draw of one element, as a GPU thread makes it.
template <class Method>
WEFT_INLINE auto first_accepted(const Method& method, Draws<1> draws) {
  constexpr unsigned taken = Method::words;
  Words<1> words[4]{draws.words(), {}, {}, {}};
  for (unsigned plane = 1; plane != taken; ++plane) words[plane] = draws.further_words(plane);
  for (unsigned used = 0;; used += taken) {
    const auto [value, is_accepted] = method.attempt(words);
    if (any_lane(is_accepted)) return value;
    if (used % 4 == 0) {
      const Stream retries = draws.stream.plane(first_retry_plane + used / 4);
      const auto block = philox_words(retries.key, draws.index, retries.nonce);
      for (int i = 0; i != 4; ++i) words[i] = Words<1>(block.lane[i]);
    } else {
      words[0] = words[2];
      words[1] = words[3];
    }
  }
}

#ifndef __CUDA_ARCH__

/// The blocks whose counters are the first `count` of `indices`, a word in each of `words`. The
/// other lanes get copies.
inline __attribute__((noinline)) void blocks_at(
    Stream stream, const LaneArray<std::uint64_t, method_lanes>& indices, int count,
    Words<method_lanes> (&words)[4]) {
  using W = Words<method_lanes>;
  using V = Pack<std::uint64_t, W::part_lanes>;
  for (int i = 0; i != W::parts; ++i) {
    if (i * V::size >= count) {
      for (W& word : words) word.part[i] = word.part[0];
      continue;
    }
    const auto block =
        philox(stream.key, V::load(indices.lane + index_t{i} * V::size), stream.nonce);
    words[0].part[i] = convert<std::uint32_t>(block.word0).part[0];
    words[1].part[i] = convert<std::uint32_t>(block.word1).part[0];
    words[2].part[i] = convert<std::uint32_t>(block.word2).part[0];
    words[3].part[i] = convert<std::uint32_t>(block.word3).part[0];
  }
}

/// Draws a batch by `Method`. Rejected lanes are gathered into one pack for their retries.
template <template <int> class Method, class Parameters>
class BatchRejection {
  using Prepared = Method<method_lanes>;
  using Value = typename Prepared::value_type;
  using W = Words<method_lanes>;

 public:
  WEFT_HOST_INLINE BatchRejection(DrawBatch batch, const Parameters& parameters, Value* values)
      : batch_(batch), parameters_(parameters), values_(values), method_(set_up(parameters, 0)) {}

  WEFT_HOST_INLINE void draw(std::uint64_t wanted) {
    std::uint64_t pending = wanted & first_attempts();
    for (unsigned plane = first_retry_plane; pending != 0; ++plane) {
      std::uint64_t waiting = std::exchange(pending, 0);
      while (waiting != 0) pending |= retry(waiting, batch_.stream.plane(plane));
    }
  }

 private:
  static __attribute__((noinline)) Prepared set_up(const Parameters& parameters, int first) {
    return parameters.template method_at<Method>(first);
  }

  /// One attempt for a pack of lanes. Gives the bits of those that are rejected.
  __attribute__((noinline)) std::uint64_t attempt(const W* words, Value* values) const {
    const auto [value, is_accepted] = method_.attempt(words);
    value.store(values);
    return bit_set_of(!is_accepted);
  }

  WEFT_HOST_INLINE std::uint64_t first_attempts() {
    BatchPlanes<Prepared::words> planes;
    planes.fill(batch_, 0);
    std::uint64_t rejected = 0;
    for (int i = 0; i != batch_.count; i += method_lanes) {
      if (i != 0 && !parameters_.are_equal()) method_ = set_up(parameters_, i);
      rejected |= attempt(planes.at(i).plane, values_ + i) << i;
    }
    return rejected;
  }

  /// Takes up to a pack of lanes out of `waiting`, and tries each with the words of one block.
  /// Gives the bits of those that are still rejected.
  WEFT_HOST_INLINE std::uint64_t retry(std::uint64_t& waiting, Stream stream) {
    int lanes[method_lanes]{};
    LaneArray<std::uint64_t, method_lanes> indices{};
    int count = 0;
    for (; waiting != 0 && count != method_lanes; waiting &= waiting - 1, ++count) {
      lanes[count] = std::countr_zero(waiting);
      indices.lane[count] = batch_.index(lanes[count]);
    }
    if (!parameters_.are_equal()) method_ = set_up(parameters_.picked(lanes), 0);
    W words[4];
    blocks_at(stream, indices, count, words);

    Value values[2][method_lanes];
    const std::uint64_t once = attempt(words, values[0]) & first_lanes(count);
    const bool has_second = Prepared::words == 2 && once != 0;
    const std::uint64_t twice = has_second ? once & attempt(words + 2, values[1]) : once;
    std::uint64_t rejected = 0;
    for (int i = 0; i != count; ++i) {
      values_[lanes[i]] = values[(once ^ twice) >> i & 1U][i];
      rejected |= (twice >> i & 1U) << lanes[i];
    }
    return rejected;
  }

  DrawBatch batch_;
  const Parameters& parameters_;
  Value* values_;
  Prepared method_;
};

/// Draws the lanes of `batch` whose bits are in `wanted`. The values of the others mean nothing.
template <template <int> class Method, class Parameters, element T>
WEFT_HOST_INLINE void draw_by_rejection(DrawBatch batch, const Parameters& parameters,
                                        std::uint64_t wanted, T* values) {
  BatchRejection<Method, Parameters>(batch, parameters, values).draw(wanted);
}

#endif

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
