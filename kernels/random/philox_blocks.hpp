// Consecutive blocks of Philox on the CPU. Every 32-bit lane holds a word, which takes half the
// registers of `philox` and fewer instructions. Shuffles stay within groups of four lanes.
#pragma once

#include <cstdint>
#include <utility>

#include <weft/kernels/random/philox.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <int N>
using Words = Pack<std::uint32_t, N>;

/// The fewest consecutive words that `whole_blocks` gives: one register of each word of a block.
inline constexpr int fewest_block_words = register_bytes;

/// Whether the counters from `first` to `first + count` have the same second word.
WEFT_HOST_INLINE bool is_without_carry(std::uint64_t first, int count) {
  return static_cast<std::uint32_t>(first) <= ~static_cast<std::uint32_t>(count);
}

template <int N, int Planes = 1,
          class Parts = std::make_integer_sequence<int, N / fewest_block_words>,
          class Lanes = std::make_integer_sequence<int, register_bytes / 4>>
class PhiloxBlocks;

/// The `N / 4` blocks that hold `N` words. Those may be of several planes, one after the other, in
/// which `high` counts up.
template <int N, int Planes, int... I, int... Lane>
class PhiloxBlocks<N, Planes, std::integer_sequence<int, I...>,
                   std::integer_sequence<int, Lane...>> {
 public:
  static WEFT_HOST_INLINE Words<N> words(std::uint64_t key, std::uint64_t low, std::uint64_t high) {
    // Each block starts in the lane from which `transposed` takes it to its place.
    const Part order{unsigned{Lane % 4 * (width / 4) + Lane / 4}...};
    constexpr unsigned each = W::parts / Planes;
    const W offsets = W::of((order + unsigned{I % each * width})...);
    const State counters{W(low) + offsets, W(low >> 32U),
                         W::of(Words<width>(high + I / each).part[0]...),
                         W::of(Words<width>((high + I / each) >> 32U).part[0]...)};
    return transposed(rounds<0>(counters, W(key), W(key >> 32U)),
                      std::make_integer_sequence<int, 4 * W::parts>{});
  }

 private:
  using W = Words<N / 4>;
  using Part = typename W::Part;
  using Wide = Pack<std::uint64_t, N / 8>;
  static constexpr int width = W::part_lanes;

  /// The middle two of every four lanes are swapped in words 1 and 3, against words 0 and 2.
  struct State {
    W word0;
    W word1;
    W word2;
    W word3;
  };

  struct Product {
    W high;
    W low;
  };

  /// Lanes `A` to `D` of each group of four, where 4 to 7 are those of `b`. Only floats have the
  /// instruction that takes two from each.
  template <int A, int B, int C, int D, class Register>
  static WEFT_HOST_INLINE Part shuffled(Register a, Register b) {
    using Floats = vector_t<float, width>;
    constexpr auto source = [](int lane) {
      const int picks[]{A, B, C, D};
      return lane / 4 * 4 + picks[lane % 4] % 4 + picks[lane % 4] / 4 * width;
    };
    return Part(pick_lanes<source(Lane)...>(Floats(a), Floats(b)));
  }

  /// `high` has its middle lanes swapped, which is how the next round wants it. `low` has not,
  /// since it is used a round later, unless there is no such round.
  template <bool IsLast>
  static WEFT_HOST_INLINE Product multiply(W x, std::uint32_t factor) {
    const Wide pairs = Wide::of(typename Wide::Part(x.part[I])...);
    const Wide even = multiply_halves(pairs, Wide(factor));
    const Wide odd = multiply_halves(pairs >> 32, Wide(factor));
    const W high = W::of(shuffled<1, 3, 5, 7>(even.part[I], odd.part[I])...);
    if constexpr (IsLast) {
      return {high, W::of(shuffled<0, 2, 4, 6>(even.part[I], odd.part[I])...)};
    } else if constexpr (multiplies_words) {
      return {high, x * opaque(W(factor))};
    } else {
      return {high, W::of(shuffled<0, 4, 2, 6>(even.part[I], odd.part[I])...)};
    }
  }

  /// `x`, which is the same in every lane, as a value that the compiler knows nothing of. It would
  /// otherwise multiply by shifts and sums, and work out each round's key in the scalar units.
  static WEFT_HOST_INLINE W opaque(W x) {
    const Part part = keep_rounded(x.part[0]);
    return W::of((static_cast<void>(I), part)...);
  }

  template <unsigned Round>
  static WEFT_HOST_INLINE State rounds(const State& x, W key0, W key1) {
    if constexpr (Round == philox_round_count) {
      return x;
    } else {
      constexpr bool is_last = Round + 1 == philox_round_count;
      const Product left = multiply<is_last>(x.word0, philox_factor0);
      const Product right = multiply<is_last>(x.word2, philox_factor1);
      return rounds<Round + 1>(
          {right.high ^ (x.word1 ^ key0), right.low, left.high ^ (x.word3 ^ key1), left.low},
          opaque(key0 + W(philox_bump0)), opaque(key1 + W(philox_bump1)));
    }
  }

  /// The block in lane `L` of each group of four, from register `R` of each word.
  template <int R, int L>
  static WEFT_HOST_INLINE Part blocks_in_lane(const State& x) {
    constexpr int pair = L / 2 * 2;
    constexpr int half = L % 2 * 2;
    return shuffled<half, half + 1, half + 4, half + 5>(
        shuffled<pair, pair + 4, pair + 1, pair + 5>(x.word0.part[R], x.word1.part[R]),
        shuffled<pair, pair + 4, pair + 1, pair + 5>(x.word2.part[R], x.word3.part[R]));
  }

  template <int... J>
  static WEFT_HOST_INLINE Words<N> transposed(const State& x, std::integer_sequence<int, J...>) {
    return Words<N>::of(blocks_in_lane<J / 4, J % 4>(x)...);
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
