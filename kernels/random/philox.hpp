// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3".
#pragma once

#include <concepts>
#include <cstdint>

#include <weft/kernels/simd/pack.hpp>

namespace weft::detail {

/// A `Pack` of `uint32_t`.
template <class V>
concept word_lanes = lanes<V> && std::same_as<lane_t<V>, std::uint32_t>;

/// A `Pack` of `uint64_t`.
template <class V>
concept double_word_lanes = lanes<V> && std::same_as<lane_t<V>, std::uint64_t>;

/// The rounds, what words 0 and 2 are multiplied by in each, and what it adds to the key's halves.
inline constexpr unsigned philox_round_count = 10;
inline constexpr std::uint32_t philox_factor0 = 0xd2511f53U;
inline constexpr std::uint32_t philox_factor1 = 0xcd9e8d57U;
inline constexpr std::uint32_t philox_bump0 = 0x9e3779b9U;
inline constexpr std::uint32_t philox_bump1 = 0xbb67ae85U;

/// Four 32-bit words for each lane. In a lane of 64 bits a word is the lower half, which is where a
/// CPU's widening multiplication wants it; the upper half means nothing.
template <integer_lanes V>
struct PhiloxBlock {
  V word0;
  V word1;
  V word2;
  V word3;

  /// Words 0 and 1 as one number, of which word 0 is the lower half.
  [[nodiscard]] WEFT_INLINE V low() const { return joined(word0, word1); }
  /// The same for words 2 and 3.
  [[nodiscard]] WEFT_INLINE V high() const { return joined(word2, word3); }

 private:
  static WEFT_INLINE V joined(V lower, V upper) { return (lower & V(0xffffffffU)) | (upper << 32); }
};

/// The two words of a product.
template <integer_lanes V>
struct WordProduct {
  V high;
  V low;
};

template <double_word_lanes V>
WEFT_INLINE WordProduct<V> word_product(V word, std::uint32_t factor) {
  const V product = multiply_halves(word, V(factor));
  return {product >> 32, product};
}

template <word_lanes V>
  requires(V::size == 1)
WEFT_INLINE WordProduct<V> word_product(V word, std::uint32_t factor) {
#ifdef __CUDA_ARCH__
  return {V(__umulhi(word.part[0], factor)), word * V(factor)};
#else
  return {V(std::uint64_t{word.part[0]} * factor >> 32U), word * V(factor)};
#endif
}

/// The rounds from `Round` on.
template <unsigned Round, integer_lanes V>
WEFT_INLINE PhiloxBlock<V> philox_rounds(const PhiloxBlock<V>& x, V key0, V key1) {
  if constexpr (Round == philox_round_count) {
    return x;
  } else {
    const auto left = word_product(x.word0, philox_factor0);
    const auto right = word_product(x.word2, philox_factor1);
    return philox_rounds<Round + 1, V>(
        {right.high ^ (x.word1 ^ key0), right.low, left.high ^ (x.word3 ^ key1), left.low},
        key0 + V(philox_bump0), key1 + V(philox_bump1));
  }
}

/// The block for the 128-bit counter whose halves are `low` and `high`.
template <double_word_lanes V>
WEFT_INLINE PhiloxBlock<V> philox(std::uint64_t key, V low, std::uint64_t high) {
  return philox_rounds<0, V>({low, low >> 32, V(high), V(high >> 32U)}, V(key), V(key >> 32U));
}

inline namespace WEFT_PACK_NAMESPACE {

/// The words of one such block, as a GPU thread computes them.
WEFT_INLINE LaneArray<std::uint32_t, 4> philox_words(std::uint64_t key, std::uint64_t low,
                                                     std::uint64_t high) {
  using V = Pack<std::uint32_t, 1>;
  const auto x =
      philox_rounds<0, V>({V(low), V(low >> 32U), V(high), V(high >> 32U)}, V(key), V(key >> 32U));
  return {{x.word0.part[0], x.word1.part[0], x.word2.part[0], x.word3.part[0]}};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
