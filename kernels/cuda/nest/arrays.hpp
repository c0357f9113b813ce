// Reads and writes a tile's elements of an array.
#pragma once

#include <cstdint>

#include <weft/kernels/cuda/memory.hpp>
#include <weft/kernels/cuda/nest/strided.hpp>
#include <weft/kernels/cuda/nest/transposition.hpp>

namespace weft::detail::cuda {

/// The elements of `T` with the axes `B` in a tile, as memory has them. A *run* is those that one
/// or more wide accesses move: the tuples of all the lanes of a step.
template <element T, Binding B, class Shape>
struct Packed {
  using element_type = T;
  using Unit = unsigned_t<sizeof(T)>;
  static constexpr int bytes = sizeof(T);
  static constexpr int steps = Shape::template steps_of<B>;
  static constexpr int lanes = Shape::template lanes_of<B>;
  static constexpr int width = nest::width_of(B);
  static constexpr int tuple = tuple_of(B, Shape::lane_axis);
  static constexpr int runs = width / tuple;
  static constexpr int run_bytes = lanes * tuple * bytes;
  /// The words in a wide access; 0 if it has none.
  static constexpr int wide_words = lanes == 1 ? 0 : wide_bytes(run_bytes) / 4;

  std::uint32_t words[steps][runs][(run_bytes + 3) / 4];

  // Shifts, not copies of bytes, so that the words stay in registers.
  [[nodiscard]] WEFT_INLINE Unit unit(int step, int lane, int element) const {
    const std::uint32_t* const run = words[steps == 1 ? 0 : step][element / tuple];
    const int byte = ((lanes == 1 ? 0 : lane) * tuple + element % tuple) * bytes;
    if constexpr (bytes == 8) {
      return Unit{run[byte / 4 + 1]} << 32U | run[byte / 4];
    } else {
      return static_cast<Unit>(run[byte / 4] >> (byte % 4 * 8));
    }
  }

  [[nodiscard]] WEFT_INLINE auto get(int step, int lane, int element) const {
    using Lane = memory_lane_t<T>;
    return from_memory<T>(bits_as<Lane>(Pack<Unit, 1>(unit(step, lane, element))));
  }

  /// Each element is `make(step, lane, element)`.
  template <std::invocable<int, int, int> Make>
  static WEFT_INLINE Packed of(const Make& make) {
    Packed packed{};
    WEFT_UNROLL
    for (int i = 0; i != steps * lanes * width; ++i) {
      const int step = i / width / lanes;
      const int lane = i / width % lanes;
      const Unit value = make(step, lane, i % width);
      std::uint32_t* const run = packed.words[step][i % width / tuple];
      const int byte = (lane * tuple + i % tuple) * bytes;
      run[byte / 4] |= static_cast<std::uint32_t>(value) << (byte % 4 * 8);
      if constexpr (bytes == 8) run[byte / 4 + 1] = static_cast<std::uint32_t>(value >> 32U);
    }
    return packed;
  }

  /// Calls `visit(address, words)` for each wide access of a step.
  template <class Visit>
  WEFT_INLINE void for_each_access(const Strided<B>& array, const Tile<Shape>& tile, int step,
                                   const Visit& visit) {
    constexpr int accesses = run_bytes / 4 / wide_words;
    WEFT_UNROLL
    for (int i = 0; i != runs * accesses; ++i) {
      const int word = i % accesses * wide_words;
      visit(array.at(tile, step, i / accesses * tuple) + index_t{word} * 4,
            &words[step][i / accesses][word]);
    }
  }
};

/// An array that a nest reads.
template <element T, Binding B>
struct ArrayRead {
  static constexpr Binding binding = B;
  Strided<B> array;

  template <class Shape, class Context>
  WEFT_INLINE Packed<T, B, Shape> evaluate(const Tile<Shape>& tile,
                                           [[maybe_unused]] Context& context) const {
    using P = Packed<T, B, Shape>;
    using Unit = Chunk<typename P::Unit>;
    if constexpr (P::wide_words != 0) {
      if (array.is_wide(tile)) [[likely]] {
        return load_wide(tile);
      }
    }
    if constexpr (Shape::may_transpose && can_transpose(B, Shape::lane_axis)) {
      if (array.start.line_stride != 0) {
        const Unit* const own =
            transposed_patch<Unit>(read_late(array), tile.late(), context.thread);
        return P::of([&](int step, int lane, int /*element*/) WEFT_INLINED {
          return own[lane * patch_pitch(Shape::steps) + step * patch_lines].unit[0];
        });
      }
    }
    const Strided<B>& rare = P::wide_words != 0 ? read_late(array) : array;
    const auto addresses = rare.addresses(tile.late());
    return P::of([&](int step, int lane, int element) WEFT_INLINED {
      return load_global<Unit>(addresses.at[step][lane][element]).unit[0];
    });
  }

 private:
  template <class Shape>
  WEFT_INLINE auto load_wide(const Tile<Shape>& tile) const {
    using P = Packed<T, B, Shape>;
    P packed;
    WEFT_UNROLL
    for (int step = 0; step != P::steps; ++step) {
      packed.for_each_access(array, tile, step, [](index_t at, std::uint32_t* to) WEFT_INLINED {
        const auto chunk = load_global<Chunk<std::uint32_t, P::wide_words>>(at);
        WEFT_UNROLL
        for (int i = 0; i != P::wide_words; ++i) to[i] = chunk.unit[i];
      });
    }
    return packed;
  }
};

/// `x`, which has the axes `From`, converted for an array of `T` with the axes `B`. Elements that
/// only pass from one array to another keep their bits.
template <element T, Binding B, Binding From, class Shape, class X>
WEFT_INLINE Packed<T, B, Shape> packed_as(const X& x) {
  using P = Packed<T, B, Shape>;
  return P::of([&](int step, int lane, int element) WEFT_INLINED {
    const int own = element_of<From, B>(element);
    if constexpr (std::same_as<X, Packed<T, From, Shape>>) {
      return x.unit(step, lane, own);
    } else {
      return bits_as<typename P::Unit>(to_memory<T>(x.get(step, lane, own))).part[0];
    }
  });
}

/// Writes `Source` to an array of `T`. With two sources, it writes the second where the first
/// holds.
template <element T, Binding B, class... Source>
struct ArrayWrite {
  Strided<B> array;
  Fields<Source...> arguments;

  template <class Shape, class Context>
  WEFT_INLINE void evaluate(const Tile<Shape>& tile, Context& context) const {
    arguments.apply([&](const Source&... source) WEFT_INLINED {
      write<Source::binding...>(tile, source.evaluate(tile, context)...);
    });
  }

 private:
  template <Binding From, class Shape, class X>
  WEFT_INLINE void write(const Tile<Shape>& tile, const X& x) const {
    using P = Packed<T, B, Shape>;
    P packed = packed_as<T, B, From, Shape>(x);
    if constexpr (P::wide_words != 0) {
      if (array.is_wide(tile)) [[likely]] {
        write_wide(tile, packed);
        return;
      }
    }
    write_narrow(read_late(array), tile.late(), packed,
                 [](int /*step*/, int /*lane*/, int /*element*/) { return true; });
  }

  template <Binding Masked, Binding From, class Shape, class M, class X>
  WEFT_INLINE void write(const Tile<Shape>& tile, const M& mask, const X& x) const {
    write_narrow(array, tile, packed_as<T, B, From, Shape>(x),
                 [&](int step, int lane, int element) WEFT_INLINED {
                   return any_lane(mask.get(step, lane, element_of<Masked, B>(element)));
                 });
  }

  template <class Shape, class P>
  WEFT_INLINE void write_wide(const Tile<Shape>& tile, P& packed) const {
    WEFT_UNROLL
    for (int step = 0; step != P::steps; ++step) {
      if (!tile.has_step(step)) return;
      packed.for_each_access(array, tile, step,
                             [](index_t at, const std::uint32_t* from) WEFT_INLINED {
                               Chunk<std::uint32_t, P::wide_words> chunk;
                               WEFT_UNROLL
                               for (int i = 0; i != P::wide_words; ++i) chunk.unit[i] = from[i];
                               store_global(at, chunk);
                             });
    }
  }

  template <class Shape, class P, std::predicate<int, int, int> Wanted>
  static WEFT_INLINE void write_narrow(const Strided<B>& to, const Tile<Shape>& tile,
                                       const P& packed, const Wanted& is_wanted) {
    const auto addresses = to.addresses(tile);
    WEFT_UNROLL
    for (int i = 0; i != P::steps * P::lanes * P::width; ++i) {
      const int step = i / P::width / P::lanes;
      const int lane = i / P::width % P::lanes;
      const int element = i % P::width;
      if (!tile.has(step, lane) || !is_wanted(step, lane, element)) continue;
      store_global(addresses.at[step][lane][element],
                   Chunk<typename P::Unit>{{packed.unit(step, lane, element)}});
    }
  }
};

}  // namespace weft::detail::cuda
