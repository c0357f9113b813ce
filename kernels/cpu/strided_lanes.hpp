// Loads and stores of the first `count` lanes of a pack. A load fills the other lanes with copies
// of the first, so that they raise no floating-point trap and fail no check that the data would
// not.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include <weft/kernels/simd/convert.hpp>
#include <weft/kernels/simd/masked_instructions.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <lanes V, class = std::make_integer_sequence<int, V::parts>>
struct StridedLanes;

template <lanes V, int... Part>
struct StridedLanes<V, std::integer_sequence<int, Part...>> {
  using T = lane_t<V>;
  static constexpr index_t bytes = sizeof(T);

  /// From consecutive elements.
  static WEFT_HOST_INLINE V load(const std::byte* from, int count) {
    if (register_bytes < 64 && count == V::size) return V::load(from);
    if constexpr (has_instructions) {
      Bits others = bits_of(V(element_at(from)));
      return bits_as<T>(Bits::of(isa::load_by_bits(from + Part * sizeof others.part[0],
                                                   bits_for(count, Part), others.part[Part])...));
    } else {
      return gather(from, 1, count);
    }
  }

  /// To consecutive elements.
  static WEFT_HOST_INLINE void store(std::byte* to, int count, V x) {
    if (count == V::size) return x.store(to);
    if constexpr (has_instructions) {
      Bits bits = bits_of(x);
      (isa::store_by_bits(to + Part * sizeof bits.part[0], bits_for(count, Part), bits.part[Part]),
       ...);
    } else {
      scatter(to, 1, count, x);
    }
  }

  /// From elements that lie `stride` apart, one at a time.
  __attribute__((noinline, pure)) static V gather(const std::byte* from, index_t stride,
                                                  int count) {
    if (stride == 0) return V(element_at(from));
    const auto at = [&](int i) WEFT_INLINED { return element_at(from + i * stride * bytes); };
    if (count == V::size) return V::of_each(at);
    return V::of_each([&](int i) WEFT_INLINED { return at(i < count ? i : 0); });
  }

  __attribute__((noinline)) static void scatter(std::byte* to, index_t stride, int count, V x) {
    const auto all = spill(x);
    for (int i = 0; i != count; ++i) std::memcpy(to + i * stride * bytes, &all.lane[i], sizeof(T));
  }

  /// The same for only the lanes in which `wanted` is not 0.
  __attribute__((noinline)) static void scatter_where(std::byte* to, index_t stride, int count,
                                                      Pack<std::uint8_t, V::size> wanted, V x) {
    const auto all = spill(x);
    const auto flags = spill(wanted);
    for (int i = 0; i != count; ++i) {
      if (flags.lane[i] != 0) std::memcpy(to + i * stride * bytes, &all.lane[i], sizeof(T));
    }
  }

 private:
  using Bits = Pack<signed_t<sizeof(T)>, V::size>;
  static constexpr bool has_instructions =
      V::size <= 16 && requires(typename Bits::Part x) { isa::load_by_bits(nullptr, 0, x); };

  static WEFT_HOST_INLINE unsigned bits_for(int count, int part) {
    return ((1U << count) - 1) >> part * V::part_lanes;
  }

  static WEFT_HOST_INLINE T element_at(const std::byte* from) {
    T element;
    std::memcpy(&element, from, sizeof element);
    return element;
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
