// The random words of a node. A plane holds one 32-bit word for each element, and a sampler that
// needs more bits reads further planes. Word `i` of a plane is word `i % 4` of the Philox block
// whose counter is (i / 4, nonce + plane); docs/sampling.md has the whole layout, which never
// changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/kernels/ir/formula.hpp>
#include <weft/kernels/ir/run_address.hpp>
#include <weft/kernels/math/format.hpp>
#include <weft/kernels/random/philox_blocks.hpp>

namespace weft::detail {

/// What tells the words of one random node from those of all others.
struct Stream {
  std::uint64_t key;
  std::uint64_t nonce;

  /// The stream whose first plane is plane `number` of this one.
  [[nodiscard]] WEFT_INLINE Stream plane(unsigned number) const { return {key, nonce + number}; }
};

inline namespace WEFT_PACK_NAMESPACE {

/// The word at each of any indices. Three quarters of each block go unused.
template <double_word_lanes V>
WEFT_INLINE Words<V::size> words_at(Stream stream, V index) {
  const PhiloxBlock<V> block = philox(stream.key, index >> 2, stream.nonce);
  const V pair = select((index & V(2)) == V(0), block.low(), block.high());
  return convert<std::uint32_t>(select((index & V(1)) == V(0), pair, pair >> 32));
}

/// Whether `indices` is a `run_address`, which stands for consecutive indices, and `whole_blocks`
/// can give their `N` words.
template <int N>
WEFT_HOST_INLINE bool is_plain_run(const std::byte* indices) {
  return is_run(indices) && is_without_carry(first_of_run(indices) / 4, N / 4);
}

/// `N` consecutive words, from the start of block `first` on.
template <int N>
WEFT_HOST_INLINE Words<N> whole_blocks(Stream stream, std::uint64_t first) {
  return PhiloxBlocks<N>::words(stream.key, first, stream.nonce);
}

/// The lanes of two registers from lane `Skip` on.
template <int Skip, class Register, int... Lane>
WEFT_HOST_INLINE Register splice(Register a, Register b, std::integer_sequence<int, Lane...>) {
  return pick_lanes<(Skip + Lane)...>(a, b);
}

/// `words` without its first `Skip` lanes, and with as many of `next` after it.
template <int Skip, word_lanes W, int... I>
WEFT_HOST_INLINE W slide(W words, typename W::Part next, std::integer_sequence<int, I...>) {
  return W::of(splice<Skip>(words.part[I], I + 1 < W::parts ? words.part[(I + 1) % W::parts] : next,
                            std::make_integer_sequence<int, W::part_lanes>{})...);
}

/// `N` consecutive words from index `first` on. The one more block that they reach into is computed
/// by the scalar units, which are otherwise idle.
template <int N>
WEFT_HOST_INLINE Words<N> straddled_blocks(Stream stream, std::uint64_t first) {
  const auto last = philox(stream.key, Pack<std::uint64_t, 1>(first / 4 + N / 4), stream.nonce);
  const auto next = typename Words<N>::Part(
      vector_t<std::uint64_t, register_bytes / 8>{last.low().part[0], last.high().part[0]});
  const Words<N> words = whole_blocks<N>(stream, first / 4);
  constexpr std::make_integer_sequence<int, Words<N>::parts> each_part;
  switch (first % 4) {
    case 0:
      return words;
    case 1:
      return slide<1>(words, next, each_part);
    case 2:
      return slide<2>(words, next, each_part);
    default:
      return slide<3>(words, next, each_part);
  }
}

/// The words at `N` stored indices, or at a run of them.
template <int N>
__attribute__((noinline)) Words<N> any_words(Stream stream, const std::byte* indices) {
  if constexpr (N >= fewest_block_words) {
    if (is_plain_run<N>(indices)) return straddled_blocks<N>(stream, first_of_run(indices));
  }
  // Two registers at a time: more would not fit.
  using V = Pack<std::uint64_t, register_bytes / 4>;
  LaneArray<std::uint32_t, N> words;
  for (std::size_t i = 0; i != N; i += V::size) {
    const V index = is_run(indices) ? V(first_of_run(indices) + i) + lane_numbers<V>()
                                    : V::load(indices + i * sizeof(index_t));
    words_at(stream, index).store(words.lane + i);
  }
  return Words<N>::load(words.lane);
}

/// `N` elements of a random node, from which an operation takes the words that it needs.
template <int N>
struct Draws {
  Stream stream;
  const std::byte* indices;

  /// The words of the first plane.
  [[nodiscard]] WEFT_INLINE Words<N> words() const {
    if constexpr (N >= fewest_block_words) {
      if (is_plain_run<N>(indices) && first_of_run(indices) % 4 == 0) [[likely]] {
        return whole_blocks<N>(stream, first_of_run(indices) / 4);
      }
    }
    return further_words(0);
  }

  /// The words of any plane, by a call that keeps the caller's loop small.
  [[nodiscard]] WEFT_INLINE Words<N> further_words(unsigned plane) const {
    return any_words<N>(stream.plane(plane), indices);
  }
};

/// The block that a GPU thread has computed last. Its next lanes are usually in it too.
struct LastBlock {
  std::uint64_t number = ~std::uint64_t{0};
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  WEFT_INLINE std::uint32_t word_at(Stream stream, std::uint64_t index) {
    if (index / 4 != number) {
      number = index / 4;
      const auto block = philox(stream.key, Pack<std::uint64_t, 1>(number), stream.nonce);
      low = block.low().part[0];
      high = block.high().part[0];
    }
    return static_cast<std::uint32_t>((index % 4 < 2 ? low : high) >> (index % 2 * 32));
  }
};

/// One element, as a GPU thread has it.
template <>
struct Draws<1> {
  Stream stream;
  std::uint64_t index;
  std::uint32_t first_word;

  [[nodiscard]] WEFT_INLINE Words<1> words() const { return Words<1>(first_word); }
  [[nodiscard]] WEFT_INLINE Words<1> further_words(unsigned plane) const {
    return words_at(stream.plane(plane), Pack<std::uint64_t, 1>(index));
  }

  /// The same element, with `plane` as its first.
  [[nodiscard]] WEFT_INLINE Draws from_plane(unsigned plane) const {
    return {stream.plane(plane), index, further_words(plane).part[0]};
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// The formula that gives `Draws`. The next two constants are the stream, and the next input is the
/// row-major index.
struct StreamInput {
  static constexpr FormulaFacts facts{
      .inputs = 1, .constants = 2, .tokens = 4, .widest = sizeof(std::uint32_t), .takes_run = true};

  template <int FirstInput, int FirstConstant, class Source>
  static WEFT_INLINE Draws<Source::size> evaluate(const Source& source) {
    const Stream stream{source.constants[FirstConstant], source.constants[FirstConstant + 1]};
    if constexpr (Source::size == 1) {
      const auto index = Pack<std::uint64_t, 1>::load(source.inputs[FirstInput]).part[0];
      return {stream, index, LastBlock{}.word_at(stream, index)};
    } else {
      return {stream, source.inputs[FirstInput]};
    }
  }

  static constexpr void spell(Token*& out) {
    *out++ = {Token::Kind::operation, element_type_of<index_t>, 3, false, "stream"};
    Constant<std::uint64_t>::spell(out);
    Constant<std::uint64_t>::spell(out);
    Input<index_t>::spell(out);
  }
};

/// The base of an operation that makes random values and is worth a loop of its own.
using SamplingOp = Op<Domain::values, Cost::high>;

/// One plane of words. As a stage of its own it is compiled once, whichever samplers read it.
struct RandomWords : SamplingOp {
  static constexpr const char* name = "philox";
  static constexpr bool is_deep = true;

  template <int N>
  WEFT_INLINE Words<N> operator()(Draws<N> draws) const {
    return draws.words();
  }
};

}  // namespace weft::detail
