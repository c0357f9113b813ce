// The value that every operation is written on: N lanes of one type, in as many registers as that
// takes. One lane is a scalar, which is what a GPU thread uses.
#pragma once

#include <concepts>
#include <cstring>
#include <utility>

#include <weft/kernels/simd/register.hpp>

namespace weft::detail {
inline namespace WEFT_PACK_NAMESPACE {

template <std::size_t Bytes, int N>
struct Mask;

template <element T, int N, class Parts = std::make_integer_sequence<int, N / register_lanes<T, N>>>
struct Pack;

/// `N` lanes of `T`, where `N` is a power of two. Integer arithmetic wraps; floating arithmetic
/// rounds once per operator and is never contracted.
template <element T, int N, int... I>
struct Pack<T, N, std::integer_sequence<int, I...>> {
  using value_type = T;
  using mask_type = Mask<sizeof(T), N>;

  static constexpr int size = N;
  static constexpr int part_lanes = register_lanes<T, N>;
  static constexpr int parts = N / part_lanes;
  using Register = register_for_t<T, part_lanes>;
  using Part = typename Register::type;

  Part part[parts];

  Pack() = default;

  /// Every lane is `value`.
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  WEFT_INLINE explicit Pack(Scalar value)
      : part{(static_cast<void>(I), Register::splat(static_cast<T>(value)))...} {}

  /// From its registers, lowest lanes first.
  template <class... Registers>
  static WEFT_INLINE Pack of(Registers... registers) {
    Pack result;
    ((result.part[I] = static_cast<Part>(registers)), ...);
    return result;
  }

  /// Lane `i` is `lane(i)`. They are joined in registers, since a load must wait for many stores.
  template <std::invocable<int> F>
  static WEFT_INLINE Pack of_each(const F& lane) {
    return of(part_of_each(lane, I * part_lanes, std::make_integer_sequence<int, part_lanes>{})...);
  }

  /// Reads `N` values, at any alignment.
  static WEFT_INLINE Pack load(const void* from) {
    return of(load_part(static_cast<const char*>(from) + I * sizeof(Part))...);
  }

  /// Writes `N` values, at any alignment.
  WEFT_INLINE void store(void* to) const {
    (store_part(static_cast<char*>(to) + I * sizeof(Part), part[I]), ...);
  }

  /// Writes past the caches; `to` is aligned to a register.
  WEFT_HOST_INLINE void stream(void* to) const {
    (Register::stream(static_cast<char*>(to) + I * sizeof(Part), part[I]), ...);
  }

  friend WEFT_INLINE Pack operator+(Pack a, Pack b) {
    return of(Register::add(a.part[I], b.part[I])...);
  }
  friend WEFT_INLINE Pack operator-(Pack a, Pack b) {
    return of(Register::subtract(a.part[I], b.part[I])...);
  }
  friend WEFT_INLINE Pack operator*(Pack a, Pack b) {
    return of(Register::multiply(a.part[I], b.part[I])...);
  }
  /// For floating lanes only.
  friend WEFT_INLINE Pack operator/(Pack a, Pack b) {
    static_assert(std::floating_point<T>);
    return of(Register::divide(a.part[I], b.part[I])...);
  }
  friend WEFT_INLINE Pack operator-(Pack a) {
    WEFT_AS_WRITTEN
    if constexpr (integer<T>) {
      return Pack(0) - a;
    } else {
      return of(-a.part[I]...);
    }
  }

  // For integer lanes only. A shift's count is below the width of a lane.
  friend WEFT_INLINE Pack operator~(Pack a) { return of(~a.part[I]...); }
  friend WEFT_INLINE Pack operator&(Pack a, Pack b) { return of((a.part[I] & b.part[I])...); }
  friend WEFT_INLINE Pack operator|(Pack a, Pack b) { return of((a.part[I] | b.part[I])...); }
  friend WEFT_INLINE Pack operator^(Pack a, Pack b) { return of((a.part[I] ^ b.part[I])...); }
  friend WEFT_INLINE Pack operator>>(Pack a, int count) { return of((a.part[I] >> count)...); }
  friend WEFT_INLINE Pack operator>>(Pack a, Pack b) { return of((a.part[I] >> b.part[I])...); }
  friend WEFT_INLINE Pack operator<<(Pack a, int count) {
    return of(Register::shift_left(a.part[I], count)...);
  }
  friend WEFT_INLINE Pack operator<<(Pack a, Pack b) {
    return of(Register::shift_left(a.part[I], b.part[I])...);
  }

  /// For `uint64_t` lanes only: the whole product of the lower 32 bits of each.
  friend WEFT_INLINE Pack multiply_halves(Pack a, Pack b) {
    return of(Register::multiply_halves(a.part[I], b.part[I])...);
  }

  friend WEFT_INLINE mask_type operator==(Pack a, Pack b) {
    return {mask_type::Bits::of(Register::equal(a.part[I], b.part[I])...)};
  }
  friend WEFT_INLINE mask_type operator<(Pack a, Pack b) {
    return {mask_type::Bits::of(Register::less(a.part[I], b.part[I])...)};
  }
  friend WEFT_INLINE mask_type operator<=(Pack a, Pack b) {
    return {mask_type::Bits::of(Register::less_equal(a.part[I], b.part[I])...)};
  }
  friend WEFT_INLINE mask_type operator!=(Pack a, Pack b) { return !(a == b); }
  friend WEFT_INLINE mask_type operator>(Pack a, Pack b) { return b < a; }
  friend WEFT_INLINE mask_type operator>=(Pack a, Pack b) { return b <= a; }

  /// `a` where `mask` is set, else `b`.
  friend WEFT_INLINE Pack select(mask_type mask, Pack a, Pack b) {
    return of(Register::select(mask.bits.part[I], a.part[I], b.part[I])...);
  }
  /// `a < b ? a : b`: so `b` when either is NaN.
  friend WEFT_INLINE Pack smaller(Pack a, Pack b) {
    return of(Register::smaller(a.part[I], b.part[I])...);
  }
  /// `a > b ? a : b`: so `b` when either is NaN.
  friend WEFT_INLINE Pack larger(Pack a, Pack b) {
    return of(Register::larger(a.part[I], b.part[I])...);
  }

  /// 0, 1, 2 and so on.
  static WEFT_INLINE Pack numbered() { return of(Register::numbered_from(I * part_lanes)...); }

  // For floating lanes only. `round` takes ties to even.
  friend WEFT_INLINE Pack sqrt(Pack a) { return of(Register::sqrt(a.part[I])...); }
  friend WEFT_INLINE Pack floor(Pack a) { return of(Register::floor(a.part[I])...); }
  friend WEFT_INLINE Pack ceil(Pack a) { return of(Register::ceil(a.part[I])...); }
  friend WEFT_INLINE Pack trunc(Pack a) { return of(Register::trunc(a.part[I])...); }
  friend WEFT_INLINE Pack round(Pack a) { return of(Register::round(a.part[I])...); }

  /// `a * b + c` rounded once. Slow where the target has no such instruction; see `mul_add`.
  friend WEFT_INLINE Pack fma(Pack a, Pack b, Pack c) {
    return of(Register::fma(a.part[I], b.part[I], c.part[I])...);
  }

  /// The same bits as lanes of `U`, which is as wide as `T`.
  template <element U>
  [[nodiscard]] WEFT_INLINE Pack<U, N> reinterpreted() const {
    return Pack<U, N>::of(same_bits<typename Pack<U, N>::Part>(part[I])...);
  }

  /// For the lanes of a mask: whether any is set.
  [[nodiscard]] WEFT_INLINE bool any_set() const {
    return Register::any(static_cast<Part>((part[I] | ...)));
  }

 private:
  template <class To>
  static WEFT_INLINE To same_bits(Part x) {
    if constexpr (N == 1) {
      To result;
      std::memcpy(&result, &x, sizeof x);
      return result;
    } else {
      return To(x);
    }
  }

  template <class F, int... J>
  static WEFT_INLINE Part part_of_each(const F& lane, int first,
                                       std::integer_sequence<int, J...> /*lanes*/) {
    return Part{lane(first + J)...};
  }

  static WEFT_INLINE Part load_part(const char* from) {
    Part x;
    std::memcpy(&x, from, sizeof x);
    return x;
  }

  static WEFT_INLINE void store_part(char* to, Part x) { std::memcpy(to, &x, sizeof x); }
};

/// `N` truth values, each all ones or all zeros and as wide as the lanes that were compared.
template <std::size_t Bytes, int N>
struct Mask {
  using value_type = bool;
  using Bits = Pack<signed_t<Bytes>, N>;
  static constexpr int size = N;

  Bits bits;

  friend WEFT_INLINE Mask operator!(Mask a) { return {~a.bits}; }
  friend WEFT_INLINE Mask operator&(Mask a, Mask b) { return {a.bits & b.bits}; }
  friend WEFT_INLINE Mask operator|(Mask a, Mask b) { return {a.bits | b.bits}; }
  friend WEFT_INLINE Mask operator^(Mask a, Mask b) { return {a.bits ^ b.bits}; }
  friend WEFT_INLINE bool any_lane(Mask a) { return a.bits.any_set(); }
  friend WEFT_INLINE bool all_lanes(Mask a) { return !any_lane(!a); }
};

}  // namespace WEFT_PACK_NAMESPACE

/// A `Pack`.
template <class V>
concept lanes = requires { typename V::Register; };

/// A `Mask`.
template <class M>
concept mask_lanes = requires { typename M::Bits; };

/// A `Pack` or a `Mask`.
template <class V>
concept any_lanes = lanes<V> || mask_lanes<V>;

/// A `Pack` of `float` or `double`.
template <class V>
concept float_lanes = lanes<V> && std::floating_point<typename V::value_type>;

/// A `Pack` of integers.
template <class V>
concept integer_lanes = lanes<V> && integer<typename V::value_type>;

/// The type of one lane of `V`.
template <any_lanes V>
using lane_t = typename V::value_type;

/// The same bits as lanes of `U`.
template <element U, lanes V>
WEFT_INLINE Pack<U, V::size> bits_as(V x) {
  static_assert(sizeof(U) == sizeof(lane_t<V>));
  return x.template reinterpreted<U>();
}

/// One round of reducing `N` packs of one register to one lane each. It takes half of the lanes of
/// `a` and of `b`, or the `Other` half, and the caller combines those two results into one pack.
/// `Packs` is how many of the original packs that one then covers. Once it is `N`, lane `i` holds
/// the reduction of all of pack `i`.
template <bool Other, int Packs, lanes V>
  requires(V::parts == 1)
WEFT_INLINE V half_of_each(V a, V b) {
  return V::of(V::Register::template half_of_each<Other, Packs>(a.part[0], b.part[0]));
}

/// Each lane holds its own number.
template <lanes V>
WEFT_INLINE V lane_numbers() {
  return V::numbered();
}

/// The bits of each lane as a signed integer.
template <lanes V>
WEFT_INLINE auto bits_of(V x) {
  return bits_as<signed_t<sizeof(lane_t<V>)>>(x);
}

/// The sign bit of each lane. It is not taken from -0.0, which `-fno-signed-zeros` may make 0.
template <float_lanes V>
WEFT_INLINE auto sign_bits() {
  return Pack<signed_t<sizeof(lane_t<V>)>, V::size>(sign_bit_of<lane_t<V>>);
}

/// `a * b + c`, fused where `has_fma`, and with two roundings elsewhere.
template <float_lanes V>
WEFT_INLINE V mul_add(V a, V b, V c) {
  if constexpr (has_fma) {
    return fma(a, b, c);
  } else {
    return a * b + c;
  }
}

/// The absolute value; that of the most negative integer wraps to itself.
template <lanes V>
WEFT_INLINE V magnitude(V x) {
  if constexpr (float_lanes<V>) {
    return bits_as<lane_t<V>>(bits_of(x) & ~sign_bits<V>());
  } else if constexpr (std::is_signed_v<lane_t<V>>) {
    return larger(x, -x);
  } else {
    return x;
  }
}

/// `x`, negated where the sign bit of `sign` is set.
template <float_lanes V>
WEFT_INLINE V times_sign(V x, V sign) {
  return bits_as<lane_t<V>>(bits_of(x) ^ (bits_of(sign) & sign_bits<V>()));
}

/// The magnitude of `x` with the sign bit of `sign`.
template <float_lanes V>
WEFT_INLINE V with_sign(V x, V sign) {
  return times_sign(magnitude(x), sign);
}

/// Set in the lanes that hold a NaN.
template <float_lanes V>
WEFT_INLINE auto is_nan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// Whether one instruction gives the larger or the smaller of two `V`s, and NaN if either is.
template <float_lanes V>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_nan_extremes = V::size == 1 && std::same_as<lane_t<V>, float>;
#else
inline constexpr bool has_nan_extremes = false;
#endif

/// That instruction. Elsewhere it is `larger` or `smaller`, which is the same if `a` is a number
/// other than zero.
template <bool Largest, float_lanes V>
WEFT_INLINE V nan_extreme(V a, V b) {
#ifdef __CUDA_ARCH__
  if constexpr (has_nan_extremes<V> && Largest) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(b.part[0]) : "f"(a.part[0]));
    return b;
  } else if constexpr (has_nan_extremes<V>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(b.part[0]) : "f"(a.part[0]));
    return b;
  }
#endif
  return Largest ? larger(a, b) : smaller(a, b);
}

/// The lanes of a pack in memory, where they can be indexed.
template <element T, int N>
struct LaneArray {
  T lane[N];
};

/// The lanes of `x`, one by one.
template <lanes V>
WEFT_INLINE LaneArray<lane_t<V>, V::size> spill(V x) {
  LaneArray<lane_t<V>, V::size> array;
  x.store(array.lane);
  return array;
}

/// Calls `f` on each lane in turn. This is scalar code, for rare arguments only.
template <lanes Result, class F, lanes... V>
WEFT_INLINE Result lanewise(F f, V... x) {
  LaneArray<lane_t<Result>, Result::size> result;
  [&](const auto&... arrays) {
    for (int i = 0; i < Result::size; ++i) result.lane[i] = f(arrays.lane[i]...);
  }(spill(x)...);
  return Result::load(result.lane);
}

}  // namespace weft::detail
