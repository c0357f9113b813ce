// Between tuples of `K` consecutive elements in memory, such as pixels, and one pack for each of
// their members.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include <weft/kernels/simd/pack.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The bytes in the narrowest lanes that one quick instruction moves anywhere in a register.
#if defined(WEFT_AVX512) && defined(__AVX512VBMI__)
inline constexpr std::size_t narrowest_crossing_lane = 1;
#else
inline constexpr std::size_t narrowest_crossing_lane = register_bytes == 64 ? 4 : 16;
#endif

/// `K` registers of `Width` lanes. Shuffles stay within blocks of `block` lanes, and each block
/// holds tuples of its own.
// Locals are not `const`, since g++ 12 would then keep them in memory.
template <element T, int Width, int K, class = std::make_integer_sequence<int, Width>,
          class = std::make_integer_sequence<int, K>>
struct Tuples;

template <element T, int Width, int K, int... Lane, int... J>
struct Tuples<T, Width, K, std::integer_sequence<int, Lane...>, std::integer_sequence<int, J...>> {
  using Vector = vector_t<T, Width>;
  static constexpr int block =
      sizeof(T) >= narrowest_crossing_lane ? Width : std::min<int>(Width, 16 / sizeof(T));

  Vector at[K];

  /// `Width` tuples, with one member of all of them in each register.
  static WEFT_HOST_INLINE Tuples load(const std::byte* from) {
    return Tuples{{load_blocks<Width>(from + J * block_bytes)...}}.separated();
  }

  /// The inverse of `load`.
  WEFT_HOST_INLINE void store(std::byte* to) const {
    Tuples mixed = interleaved();
    (store_blocks<Width>(to + J * block_bytes, mixed.at[J]), ...);
  }

  /// From the order of memory to one member in each register.
  [[nodiscard]] WEFT_HOST_INLINE Tuples separated() const {
    if constexpr (K == 1) {
      return *this;
    } else if constexpr (K % 2 == 0) {
      Half even = every_other<0>(std::make_integer_sequence<int, K / 2>{}).separated();
      Half odd = every_other<1>(std::make_integer_sequence<int, K / 2>{}).separated();
      return {{(J % 2 == 0 ? even : odd).at[J / 2]...}};
    } else {
      Tuples turned = rotated<1, 1>();
      return {{ordered<J>(turned.at[J * inverse % K])...}};
    }
  }

  /// The inverse of `separated`.
  [[nodiscard]] WEFT_HOST_INLINE Tuples interleaved() const {
    if constexpr (K == 1) {
      return *this;
    } else if constexpr (K % 2 == 0) {
      Half even = members<0>(std::make_integer_sequence<int, K / 2>{}).interleaved();
      Half odd = members<1>(std::make_integer_sequence<int, K / 2>{}).interleaved();
      return {{zip<J % 2>(even.at[J / 2], odd.at[J / 2])...}};
    } else {
      return Tuples{{placed<J * block % K>()...}}.template rotated<1, -1>();
    }
  }

  /// With an odd `K`, no two tuples have one member in the same lane. So it is enough to move each
  /// lane to another register, by a distance that depends on the lane. This moves it by one bit of
  /// that distance at a time.
  template <int Bit, int Direction>
  [[nodiscard]] WEFT_HOST_INLINE Tuples rotated() const {
    if constexpr (Bit >= K) {
      return *this;
    } else {
      return Tuples{{blend<Bit>(at[J], at[(J + K + Direction * Bit) % K])...}}
          .template rotated<2 * Bit, Direction>();
    }
  }

 private:
  using Half = Tuples<T, Width, (K + 1) / 2>;
  static constexpr std::size_t block_bytes = block * sizeof(T);

  /// For an odd `K`, the number whose product with `block` is 1 modulo `K`.
  static constexpr int inverse = [] {
    int number = 0;
    while (number < K && number * block % K != 1) ++number;
    return number;
  }();

  /// For `pick_lanes`: `source` counts through the block of `lane` in one register, and on through
  /// that block in the other.
  static constexpr int in_block(int lane, int source) {
    return lane / block * block + source % block + source / block * Width;
  }

  static constexpr int lane_of_member(int tuple, int member) {
    return (tuple * K + member) % block;
  }

  static constexpr int tuple_in_lane(int lane, int member) {
    int tuple = 0;
    while (lane_of_member(tuple, member) != lane) ++tuple;
    return tuple;
  }

  template <int Bit>
  static WEFT_HOST_INLINE Vector blend(Vector stays, Vector moves) {
    return pick_lanes<(((K - Lane % block * inverse % K) % K & Bit) != 0 ? Width + Lane : Lane)...>(
        stays, moves);
  }

  template <int Member>
  static WEFT_HOST_INLINE Vector ordered(Vector x) {
    return pick_lanes<in_block(Lane, lane_of_member(Lane % block, Member))...>(x, x);
  }

  template <int Member>
  [[nodiscard]] WEFT_HOST_INLINE Vector placed() const {
    return pick_lanes<in_block(Lane, tuple_in_lane(Lane % block, Member))...>(at[Member],
                                                                              at[Member]);
  }

  template <int First>
  static WEFT_HOST_INLINE Vector unzip(Vector a, Vector b) {
    return pick_lanes<in_block(Lane, 2 * (Lane % block) + First)...>(a, b);
  }

  template <int Upper>
  static WEFT_HOST_INLINE Vector zip(Vector a, Vector b) {
    return pick_lanes<in_block(Lane, (Upper * block + Lane % block) / 2 + Lane % 2 * block)...>(a,
                                                                                                b);
  }

  template <int First, int... I>
  [[nodiscard]] WEFT_HOST_INLINE Half every_other(std::integer_sequence<int, I...> /*half*/) const {
    return {{unzip<First>(at[2 * I], at[2 * I + 1])...}};
  }

  template <int First, int... I>
  [[nodiscard]] WEFT_HOST_INLINE Half members(std::integer_sequence<int, I...> /*half*/) const {
    return {{at[2 * I + First]...}};
  }

  template <class Narrow, int... I>
  static WEFT_HOST_INLINE auto joined(Narrow low, Narrow high,
                                      std::integer_sequence<int, I...> /*lanes*/) {
    return pick_lanes<I...>(low, high);
  }

  template <int First, class Wide, int... I>
  static WEFT_HOST_INLINE auto lanes_from(Wide x, std::integer_sequence<int, I...> /*lanes*/) {
    return pick_lanes<(First + I)...>(x, x);
  }

  /// `Count` lanes from blocks that are `K` blocks apart.
  template <int Count>
  static WEFT_HOST_INLINE vector_t<T, Count> load_blocks(const std::byte* from) {
    if constexpr (Count == block) {
      vector_t<T, Count> x;
      std::memcpy(&x, from, sizeof x);
      return x;
    } else {
      return joined(load_blocks<Count / 2>(from),
                    load_blocks<Count / 2>(from + sizeof(T) * Count / 2 * K),
                    std::make_integer_sequence<int, Count>{});
    }
  }

  template <int Count>
  static WEFT_HOST_INLINE void store_blocks(std::byte* to, vector_t<T, Count> x) {
    if constexpr (Count == block) {
      std::memcpy(to, &x, sizeof x);
    } else {
      constexpr std::make_integer_sequence<int, Count / 2> half;
      store_blocks<Count / 2>(to, lanes_from<0>(x, half));
      store_blocks<Count / 2>(to + sizeof(T) * Count / 2 * K, lanes_from<Count / 2>(x, half));
    }
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
