// The leaves of a nest that take no memory: scalars, offsets and random words.
#pragma once

#include <cstdint>

#include <weft/kernels/cuda/nest/strided.hpp>
#include <weft/kernels/random/stream.hpp>

namespace weft::detail::cuda {

template <element T>
struct ScalarRead {
  static constexpr Binding binding = 0;
  T value{};

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& /*tile*/, Context& /*context*/) const {
    return Values<decltype(splat_lanes<1>(value)), 1, 1, 1>{{{{splat_lanes<1>(value)}}}};
  }
};

/// Each element is its own offset or address.
template <Binding B>
struct OffsetsRead {
  static constexpr Binding binding = B;
  Strided<B> array;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& /*context*/) const {
    const auto addresses = array.addresses(tile);
    return values_t<Pack<index_t, 1>, Shape, B>::of(
        [&](int step, int lane, int element)
            WEFT_INLINED { return Pack<index_t, 1>(addresses.at[step][lane][element]); });
  }
};

/// The words at four indices that are `stride` apart.
WEFT_OUT_OF_LINE LaneArray<std::uint32_t, 4> spaced_words(Stream stream, index_t first,
                                                          index_t stride) {
  LaneArray<std::uint32_t, 4> words{};
  LastBlock block;
  WEFT_NO_UNROLL
  for (int i = 0; i != 4; ++i) {
    const std::uint32_t word =
        block.word_at(stream, static_cast<std::uint64_t>(first + i * stride));
    words = {{words.lane[1], words.lane[2], words.lane[3], word}};
  }
  return words;
}

/// The random words at the offsets of `array`. Four lanes usually share a block of Philox.
template <Binding B>
struct DrawsRead {
  static constexpr Binding binding = B;
  Strided<B> array;
  Stream stream{};

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& /*context*/) const {
    using Out = values_t<Draws<1>, Shape, B>;
    constexpr int fours = (Out::lanes + 3) / 4;
    constexpr int count = Out::steps * Out::width * fours;
    const index_t stride =
        Out::lanes == 1 ? 0 : index_t{tile.walk->lane_step} * array.start.column_stride;
    const auto first_of = [&](int i) WEFT_INLINED {
      return array.at(tile, i / fours / Out::width, i / fours % Out::width) +
             i % fours * stride * 4;
    };
    LaneArray<std::uint32_t, 4> words[count];
    if (Out::width == 1 && Out::lanes >= 4 && array.is_wide(tile)) {
      WEFT_UNROLL
      for (int i = 0; i != count; ++i) words[i] = block_at(first_of(i));
    } else {
      WEFT_UNROLL
      for (int i = 0; i != count; ++i) words[i] = spaced_words(stream, first_of(i), stride);
    }
    return Out::of([&](int step, int lane, int element) WEFT_INLINED {
      const int i = (step * Out::width + element) * fours + lane / 4;
      const auto index = static_cast<std::uint64_t>(first_of(i) + lane % 4 * stride);
      return Draws<1>{stream, index, words[i].lane[lane % 4]};
    });
  }

 private:
  [[nodiscard]] WEFT_INLINE LaneArray<std::uint32_t, 4> block_at(index_t first) const {
    return philox_words(stream.key, static_cast<std::uint64_t>(first) / 4, stream.nonce);
  }
};

}  // namespace weft::detail::cuda
