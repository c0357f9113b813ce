// The loads and the stores of one step.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/engine/cpu/nest/layout.hpp>
#include <weft/engine/cpu/nest/step.hpp>
#include <weft/kernels/cpu/strided_lanes.hpp>
#include <weft/kernels/ops/masked.hpp>
#include <weft/kernels/simd/interleave.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// The elements that a step reads or writes in an array with the layout `L`, as packs `V`.
template <lanes V, class L, int Width, class Step, bool MayBeColumn>
class Access {
 public:
  WEFT_HOST_INLINE Access(const Step& step, Word origin, const Word* strides)
      : step_(step), origin_(origin), strides_(strides) {}

  [[nodiscard]] WEFT_HOST_INLINE Values<V, Width> load() const {
    Values<V, Width> values;
    if constexpr (shuffles) {
      WEFT_UNROLLED
      for (int part = 0; part != parts; ++part) {
        prefetch_ahead<false>(part);
        Shuffled tuples = Shuffled::load(address_of_part(part));
        WEFT_UNROLLED
        for (int member = 0; member != L::tuple; ++member) {
          values.at[part / V::parts * L::tuple + member].part[part % V::parts] = tuples.at[member];
        }
      }
    } else {
      WEFT_UNROLLED
      for (int element = 0; element != Width; ++element) put(values.at[element], load(element));
    }
    return values;
  }

  WEFT_HOST_INLINE void store(const Values<V, Width>& values) const {
    if constexpr (shuffles) {
      WEFT_UNROLLED
      for (int part = 0; part != parts; ++part) {
        Shuffled tuples;
        WEFT_UNROLLED
        for (int member = 0; member != L::tuple; ++member) {
          tuples.at[member] = values.at[part / V::parts * L::tuple + member].part[part % V::parts];
        }
        prefetch_ahead<true>(part);
        tuples.store(address_of_part(part));
      }
    } else {
      WEFT_UNROLLED
      for (int element = 0; element != Width; ++element)
        store(element, copy_of(values.at[element]));
    }
  }

  /// The same past the caches, in a wide step that starts a cache line.
  WEFT_HOST_INLINE void stream(const Values<V, 1>& values) const {
    copy_of(values.at[0]).stream(address(0));
  }

  /// Stores the lanes of one element that `mask` has.
  template <mask_lanes M>
  WEFT_HOST_INLINE void store_where(int element, M mask, V x) const {
    if constexpr (!L::has_lanes || (Step::is_wide && !L::is_crossed)) {
      MaskedLanes<V, M>{x, mask}.store(address(element));
    } else {
      StridedLanes<V>::scatter_where(address(element), lane_stride(), step_.count,
                                     stored_lanes(mask), x);
    }
  }

  [[nodiscard]] WEFT_HOST_INLINE std::byte* address(int element) const {
    return row(element) + L::offset_in_row(step_, element) * element_bytes;
  }

 private:
  static constexpr index_t element_bytes = sizeof(lane_t<V>);
  static constexpr bool shuffles = Step::is_wide && L::tuple > 1;
  static constexpr int parts = Width / L::tuple * V::parts;
  using Shuffled = Tuples<lane_t<V>, shuffles ? V::part_lanes : 2, L::tuple>;

  /// Apart from the place in the row, so that the compiler computes it once for each.
  [[nodiscard]] WEFT_HOST_INLINE std::byte* row(int element) const {
    return pointer_at<std::byte>(static_cast<index_t>(origin_) +
                                 L::row_offset(step_, strides_, element) * element_bytes);
  }

  [[nodiscard]] WEFT_HOST_INLINE std::byte* address_of_part(int part) const {
    constexpr int bytes = sizeof(Shuffled);
    return address(part / V::parts * L::tuple) + index_t{part % V::parts} * bytes;
  }

  /// Tuples are touched in bursts, between which the CPU's own prefetching falls behind.
  template <bool IsStored>
  WEFT_HOST_INLINE void prefetch_ahead(int part) const {
    constexpr Word distance = 2048;
    constexpr Word bytes = sizeof(Shuffled);
    WEFT_UNROLLED
    for (Word byte = 0; byte < bytes; byte += cache_line) {
      const Word ahead = address_of(address_of_part(part)) + distance + byte;
      __builtin_prefetch(pointer_at<const void>(static_cast<index_t>(ahead)), IsStored ? 1 : 0);
    }
  }

  [[nodiscard]] WEFT_HOST_INLINE index_t lane_stride() const {
    return L::is_crossed ? L::lane_stride(strides_) : L::tuple;
  }

  static WEFT_HOST_INLINE V copies_of(const std::byte* element) {
    return spread<V::size>(Pack<lane_t<V>, 1>::load(element));
  }

  [[nodiscard]] WEFT_HOST_INLINE V load(int element) const {
    if constexpr (MayBeColumn && !Step::is_wide) {
      if (L::lane_stride(strides_) == 0) return copies_of(row(element));
    }
    if constexpr (!L::has_lanes) {
      return copies_of(address(element));
    } else if constexpr (L::is_crossed || L::tuple > 1) {
      return StridedLanes<V>::gather(address(element), lane_stride(), step_.count);
    } else if constexpr (Step::is_wide) {
      return V::load(address(element));
    } else {
      return StridedLanes<V>::load(address(element), step_.count);
    }
  }

  WEFT_HOST_INLINE void store(int element, V x) const {
    if constexpr (L::is_crossed || L::tuple > 1) {
      StridedLanes<V>::scatter(address(element), lane_stride(), step_.count, x);
    } else if constexpr (!L::has_lanes || Step::is_wide) {
      x.store(address(element));
    } else {
      StridedLanes<V>::store(address(element), step_.count, x);
    }
  }

  const Step& step_;
  Word origin_;
  const Word* strides_;
};

/// The access of a step to an array of `T` with the axes `B`.
template <element T, Binding B, Axis LaneAxis, class Step, bool MayBeColumn = false>
using access_t = Access<Pack<memory_lane_t<T>, Step::lanes>, Layout<B, LaneAxis>, width_of(B), Step,
                        MayBeColumn>;

/// The values of an array of `T` whose origin and strides are in `words`.
template <element T, any_shape S, Binding B, Axis LaneAxis, class Step>
WEFT_HOST_INLINE auto load_array(const Step& step, const Word* words) {
  auto stored =
      access_t<T, B, LaneAxis, Step, may_be_column<S>(B, LaneAxis)>(step, words[0], words + 1)
          .load();
  if constexpr (std::same_as<canonical_t<T>, memory_lane_t<T>>) {
    return stored;
  } else {
    constexpr int width = width_of(B);
    Values<decltype(from_memory<T>(stored.at[0])), width> values;
    WEFT_UNROLLED
    for (int i = 0; i != width; ++i) values.at[i] = from_memory<T>(stored.at[i]);
    return values;
  }
}

/// Asks for the elements that a wide step will read in the next index of `Row`. A prefetch cannot
/// fault, so there need be none.
template <element T, Binding B, Axis LaneAxis, Axis Row, class Step>
WEFT_HOST_INLINE void prefetch_next_row(const Step& step, const Word* words) {
  using L = Layout<B, LaneAxis>;
  const index_t offset = L::offset(step, words + 1, 0) + L::template stride_along<Row>(words + 1);
  const Word first = words[0] + static_cast<Word>(offset) * sizeof(T);
  constexpr Word bytes = sizeof(T) * Step::lanes * L::tuple;
  WEFT_UNROLLED
  for (Word byte = 0; byte < bytes; byte += cache_line) {
    __builtin_prefetch(pointer_at<const void>(static_cast<index_t>(first + byte)), 0, 2);
  }
}

/// The offsets of such an array's elements, added to its origin.
template <Binding B, Axis LaneAxis, class S>
WEFT_HOST_INLINE auto load_offsets(const S& step, const Word* words) {
  using V = Pack<index_t, S::lanes>;
  using L = Layout<B, LaneAxis>;
  V along(0);
  if constexpr (L::has_lanes) {
    along = lane_numbers<V>();
    if constexpr (!S::is_wide) along = select(along < V(step.count), along, V(0));
    along = along * V(L::lane_stride(words + 1));
  }
  constexpr int width = width_of(B);
  Values<V, width> values;
  WEFT_UNROLLED
  for (int i = 0; i != width; ++i) {
    values.at[i] =
        V(static_cast<index_t>(words[0]) + Layout<B, 0>::offset(step, words + 1, i)) + along;
  }
  return values;
}

/// The random words of a step, from a stream's key, the strides of its indices, and its nonce.
template <Binding B, class S>
WEFT_HOST_INLINE auto load_draws(const S& step, const Word* words) {
  Stream stream{words[0], words[strided_words(B)]};
  const index_t first = Layout<B, 0>::offset(step, words + 1, 0);
  if constexpr (S::lanes == 1) {
    const auto index = static_cast<std::uint64_t>(first);
    return Values<Draws<1>, 1>{{{stream, index, LastBlock{}.word_at(stream, index)}}};
  } else {
    return Values<Draws<S::lanes>, 1>{{{stream, run_address(first)}}};
  }
}

/// The scratch of the buffer that is stage `Number`. It has one plane for each element of the short
/// axes. Inside the loop that fills the lanes, each of its elements is a whole pack.
template <int Number, Axis LaneAxis, class Step>
class Buffer {
  using Nest = typename Step::Owner;
  using Own = typename Nest::template site_of_stage<Number>;
  using T = value_t<typename Own::Node>;
  using V = Pack<memory_lane_t<T>, Step::lanes>;
  static constexpr int home = Nest::outline.stages[Number].home;
  static constexpr bool holds_packs = Nest::outline.loops[home].lanes != 0;
  static constexpr Binding axes = only(Own::binding, Nest::outline.own_axes(Number));

 public:
  /// `words` has its offset in scratch, its strides, and the bytes in a plane.
  WEFT_HOST_INLINE Buffer(const Step& step, const Word* words) : step_(step), words_(words) {}

  [[nodiscard]] WEFT_HOST_INLINE auto load() const {
    Values<decltype(from_memory<T>(V{})), Own::width> values;
    WEFT_UNROLLED
    for (int i = 0; i != Own::width; ++i) {
      if constexpr (holds_packs) {
        values.at[i] = from_memory<T>(V::load(pack(i)));
      } else {
        values.at[i] = from_memory<T>(plane(i).load().at[0]);
      }
    }
    return values;
  }

  template <class X>
  WEFT_HOST_INLINE void store(const X& values) const {
    WEFT_UNROLLED
    for (int i = 0; i != Own::width; ++i) {
      // Spare lanes fall on what is written next, or on the padding at the end of a plane.
      to_memory<T>(values.at[i]).store(holds_packs ? pack(i) : plane(i).address(0));
    }
  }

 private:
  [[nodiscard]] WEFT_HOST_INLINE Word origin(int element) const {
    const Call& call = step_.context.call;
    return address_of(home == 0 ? call.shared_scratch : call.own_scratch) + words_[0] +
           static_cast<Word>(element) * words_[strided_words(axes)];
  }

  [[nodiscard]] WEFT_HOST_INLINE auto plane(int element) const {
    return access_t<T, axes, LaneAxis, Step>(step_, origin(element), words_ + 1);
  }

  [[nodiscard]] WEFT_HOST_INLINE std::byte* pack(int element) const {
    return pointer_at<std::byte>(static_cast<index_t>(origin(element))) +
           Layout<axes, 0>::offset(step_, words_ + 1, 0) * index_t{sizeof(V)};
  }

  const Step& step_;
  const Word* words_;
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
