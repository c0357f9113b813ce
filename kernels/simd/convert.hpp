// Conversions between packs of different lane types, and between packs and masks.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/kernels/simd/pack.hpp>

namespace weft::detail {

/// Each lane as C++ converts it. A floating value must fit the integer type it is converted to.
template <element To, lanes V>
WEFT_INLINE Pack<To, V::size> convert(V x);

/// One conversion that the target has: between lanes of equal width, or twice or half as wide.
template <lanes Out, lanes In, int... I>
WEFT_HOST_INLINE Out convert_parts(In x, std::integer_sequence<int, I...> /*parts*/) {
  using Register = typename Out::Register;
  if constexpr (Out::parts == In::parts && sizeof(Out) <= sizeof(In)) {
    return Out::of(Register::convert(x.part[I])...);
  } else if constexpr (sizeof(Out) > sizeof(In)) {
    constexpr int width = Out::part_lanes;
    return Out::of(Register::template widen<I * width % In::part_lanes>(
        x.part[I * width / In::part_lanes])...);
  } else {
    return Out::of(Register::narrow(x.part[2 * I], x.part[2 * I + 1])...);
  }
}

template <element To, lanes V>
WEFT_INLINE Pack<To, V::size> convert_directly(V x) {
  using Out = Pack<To, V::size>;
  return convert_parts<Out>(x, std::make_integer_sequence<int, Out::parts>{});
}

/// Whether the target widens the bytes of `V` to 32-bit lanes directly, without 16-bit ones
/// between.
template <class V>
concept widens_bytes =
    sizeof(lane_t<V>) == 1 && requires(typename V::Part x) { isa::widen_bytes<0>(x); };

/// Whether the target takes the 32-bit lanes of `V` to bytes four registers at a time.
template <class V>
concept narrows_to_bytes = sizeof(lane_t<V>) == 4 && V::parts % 4 == 0 &&
                           requires(vector_t<std::int32_t, V::part_lanes> x) {
                             isa::saturate_bytes(isa::To<std::int8_t>{}, x, x, x, x);
                           };

template <lanes Out, widens_bytes In, int... I>
WEFT_HOST_INLINE Out widen_byte_parts(In x, std::integer_sequence<int, I...> /*parts*/) {
  return Out::of(typename Out::Part(isa::widen_bytes<I % 4 * Out::part_lanes>(x.part[I / 4]))...);
}

template <lanes Out, narrows_to_bytes In, int... I>
WEFT_HOST_INLINE Out saturate_byte_parts(In x, std::integer_sequence<int, I...> /*parts*/) {
  return Out::of(typename Out::Part(isa::saturate_bytes(isa::To<lane_t<Out>>{}, x.part[4 * I],
                                                        x.part[4 * I + 1], x.part[4 * I + 2],
                                                        x.part[4 * I + 3]))...);
}

/// Lanes of `int32_t` as the nearest values of the 8-bit type `To`.
template <integer To, integer_lanes V>
  requires(sizeof(To) == 1 && std::same_as<lane_t<V>, std::int32_t>)
WEFT_INLINE Pack<To, V::size> saturate_to_bytes(V x) {
  using Out = Pack<To, V::size>;
  if constexpr (narrows_to_bytes<V>) {
    return saturate_byte_parts<Out>(x, std::make_integer_sequence<int, Out::parts>{});
  } else {
    constexpr int lowest = std::is_signed_v<To> ? -128 : 0;
    return convert<To>(smaller(larger(x, V(lowest)), V(lowest + 255)));
  }
}

template <float_lanes V, int... I>
WEFT_HOST_INLINE auto nearest_integer_parts(V x, std::integer_sequence<int, I...> /*parts*/) {
  return Pack<std::int32_t, V::size>::of(isa::nearest_integers(x.part[I])...);
}

/// The nearest `int32_t` to each float, with ties to even. It must fit.
template <float_lanes V>
WEFT_INLINE Pack<std::int32_t, V::size> nearest_integers(V x) {
  if constexpr (requires { isa::nearest_integers(x.part[0]); }) {
    return nearest_integer_parts(x, std::make_integer_sequence<int, V::parts>{});
  } else {
    return convert<std::int32_t>(round(x));
  }
}

/// One or two 64-byte registers of 32-bit lanes as bytes, for which AVX-512 has an instruction.
template <integer To, integer_lanes V, int... Lane>
WEFT_HOST_INLINE auto truncate_to_bytes(V x, std::integer_sequence<int, Lane...> /*lanes*/) {
  const auto words = bits_of(x);
  return bits_as<To>(Pack<std::int8_t, V::size>::of(pick_lanes<Lane...>(
      isa::low_bytes(words.part[0]), isa::low_bytes(words.part[V::parts - 1]))));
}

template <integer To, integer_lanes V>
WEFT_INLINE Pack<To, V::size> resize_integers(V x) {
  using From = lane_t<V>;
  if constexpr (sizeof(To) == sizeof(From)) {
    return bits_as<To>(x);
  } else if constexpr (sizeof(To) == 4 && widens_bytes<V>) {
    using Out = Pack<To, V::size>;
    return widen_byte_parts<Out>(x, std::make_integer_sequence<int, Out::parts>{});
  } else if constexpr (sizeof(To) == 1 && narrows_to_bytes<V>) {
    return bits_as<To>(saturate_to_bytes<std::uint8_t>(bits_of(x & V(0xff))));
  } else if constexpr (sizeof(To) == 1 && sizeof(From) == 4 && V::part_lanes == 16) {
    return truncate_to_bytes<To>(x, std::make_integer_sequence<int, V::size>{});
  } else {
    constexpr std::size_t next = sizeof(To) > sizeof(From) ? sizeof(From) * 2 : sizeof(From) / 2;
    return resize_integers<To>(convert_directly<resized_t<From, next>>(x));
  }
}

/// Adding this to a double below 2^51 in magnitude leaves the nearest integer in its low bits.
inline constexpr double integer_bias = 0x1.8p52;

/// 64-bit integers as doubles. Each half converts exactly, so their sum rounds once.
template <integer_lanes V>
WEFT_INLINE Pack<double, V::size> wide_integers_to_double(V x) {
  using D = Pack<double, V::size>;
  using U = Pack<std::uint64_t, V::size>;
  constexpr bool has_sign = std::is_signed_v<lane_t<V>>;
  const U bits = bits_as<std::uint64_t>(x) ^ U(has_sign ? 1ULL << 63U : 0);
  const D high = bits_as<double>((bits >> 32) | bits_as<std::uint64_t>(D(0x1p84)));
  const D low = bits_as<double>((bits & U(0xffffffffU)) | bits_as<std::uint64_t>(D(0x1p52)));
  return (high - D(0x1p84 + 0x1p52 + (has_sign ? 0x1p63 : 0))) + low;
}

/// Folds the bits that a double would round away into one, so that a float is still rounded once.
template <integer_lanes V>
WEFT_INLINE V round_to_odd(V x) {
  const V low_bits(0x7ff);
  const V folded = (x | ((x & low_bits) + low_bits)) & ~low_bits;
  const V top = x >> 53;
  return select((top == V(0)) | (top == ~V(0)), x, folded);
}

template <std::floating_point To, integer_lanes V>
WEFT_INLINE Pack<To, V::size> integers_to_floats(V x) {
  using From = lane_t<V>;
  if constexpr (sizeof(From) < 4) {
    return convert_directly<To>(convert<std::int32_t>(x));
  } else if constexpr (sizeof(From) == 4 && (std::is_signed_v<From> || sizeof(To) == 4)) {
    return convert_directly<To>(x);
  } else if constexpr (sizeof(To) == 8 && converts_double_words) {
    return convert_directly<To>(convert<resized_t<From, 8>>(x));
  } else if constexpr (sizeof(To) == 8) {
    return wide_integers_to_double(convert<resized_t<From, 8>>(x));
  } else {
    return convert_directly<To>(convert<double>(round_to_odd(x)));
  }
}

template <integer To, float_lanes V>
WEFT_INLINE Pack<To, V::size> floats_to_integers(V x) {
  if constexpr (sizeof(To) == 1 && narrows_to_bytes<V>) {
    return saturate_to_bytes<To>(convert_directly<std::int32_t>(x));
  } else if constexpr (sizeof(To) < 4 || std::same_as<To, std::int32_t>) {
    return convert<To>(convert_directly<std::int32_t>(x));
  } else if constexpr (converts_double_words) {
    return convert<To>(convert_directly<resized_t<To, 8>>(convert<double>(x)));
  } else {
    using D = Pack<double, V::size>;
    const D bias(integer_bias);
    const D whole = trunc(convert<double>(x));
    const D biased_high = whole * D(0x1p-32) + bias;
    const D biased_low = (whole - (biased_high - bias) * D(0x1p32)) + bias;
    return convert<To>((bits_of(biased_high) << 32) + (bits_of(biased_low) - bits_of(bias)));
  }
}

template <element To, lanes V>
WEFT_INLINE Pack<To, V::size> convert(V x) {
  if constexpr (std::same_as<To, lane_t<V>>) {
    return x;
  } else if constexpr (V::size == 1) {
    return Pack<To, 1>(x.part[0]);
  } else if constexpr (integer<To> && integer_lanes<V>) {
    return resize_integers<To>(x);
  } else if constexpr (integer<To>) {
    return floats_to_integers<To>(x);
  } else if constexpr (integer_lanes<V>) {
    return integers_to_floats<To>(x);
  } else {
    return convert_directly<To>(x);
  }
}

/// The same truth values, as wide as the lanes of `V`.
template <lanes V, mask_lanes M>
WEFT_INLINE typename V::mask_type mask_for(M mask) {
  return {convert<signed_t<sizeof(lane_t<V>)>>(mask.bits)};
}

/// A bit for each of at most 64 lanes, the lowest for lane 0.
template <mask_lanes M>
WEFT_HOST_INLINE std::uint64_t bit_set_of(M mask) {
  const auto words = convert<std::int32_t>(mask.bits);
  using Words = decltype(words);
  std::uint64_t set = 0;
  WEFT_UNROLLED
  for (int i = 0; i != Words::parts; ++i) {
    std::uint64_t bits = 0;
    if constexpr (requires { isa::lane_bits(words.part[0]); }) {
      bits = isa::lane_bits(words.part[i]);
    } else {
      for (int j = 0; j != Words::part_lanes; ++j) bits |= (1U << j) & unsigned(words.part[i][j]);
    }
    set |= bits << (i * Words::part_lanes);
  }
  return set;
}

/// 1 where `mask` is set, else 0.
template <element To, mask_lanes M>
WEFT_INLINE Pack<To, M::size> convert(M mask) {
  using V = Pack<To, M::size>;
  return bits_as<To>(mask_for<V>(mask).bits & bits_of(V(1)));
}

}  // namespace weft::detail
