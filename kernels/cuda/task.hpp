// One thread's share of a task, and how it reads and writes its lanes in any layout.
#pragma once

#include <cstdint>
#include <cstring>

#include <weft/kernels/cuda/plan.hpp>
#include <weft/kernels/line.hpp>

// nvcc keeps an array in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_NO_UNROLL _Pragma("unroll 1")
#else
#define WEFT_UNROLL
#define WEFT_NO_UNROLL
#endif

namespace weft::detail::cuda {

/// A port, at the first lane of a task.
struct PortCursor {
  const PortPlan& port;
  index_t start;
};

/// The lanes that one thread takes at once.
struct Turn {
  const LoopPlan& loop;
  int number;
  int count;  ///< Of the lanes that hold data.
  index_t column;

  [[nodiscard]] WEFT_INLINE index_t first_address(const PortCursor& at) const {
    return at.start + number * at.port.per_turn;
  }

  [[nodiscard]] WEFT_INLINE index_t address(const PortCursor& at, int lane) const {
    const index_t straight = first_address(at) + lane * at.port.per_lane;
    if (at.port.per_wrap == 0) return straight;
    return straight + at.port.per_wrap * loop.wrap.quotient(column + (lane << loop.lane_shift));
  }
};

/// Where a thread is in a loop.
struct Task {
  PlanView plan;
  const LoopPlan& loop;
  std::byte* shared;
  int thread;
  index_t first_row;  ///< Of the block.
  index_t line;
  index_t column;  ///< Of the thread's first lane.

  [[nodiscard]] WEFT_INLINE PortCursor cursor(Ref<PortPlan> ref) const {
    const PortPlan& port = *plan[ref];
    index_t start = port.base + column * port.per_column + line_offset(port);
    if (port.is_shared) {
      start += reinterpret_cast<std::intptr_t>(shared) + index_t{thread} * port.per_thread -
               first_row * port.per_row;
    }
    return {port, start};
  }

  /// Calls `visit(turn)` for each turn that has data, with up to `N` lanes.
  template <int N, std::invocable<Turn> Visit>
  WEFT_INLINE void for_each_turn(const Visit& visit) const {
    index_t first = column;
    WEFT_NO_UNROLL
    for (int turn = 0; turn != loop.turns && first < loop.columns; ++turn) {
      const index_t lanes = ((loop.columns - first - 1) >> loop.lane_shift) + 1;
      visit(Turn{loop, turn, lanes < N ? static_cast<int>(lanes) : N, first});
      first += loop.columns_per_turn;
    }
  }

 private:
  [[nodiscard]] WEFT_INLINE index_t line_offset(const PortPlan& port) const {
    const index_t* stride = plan[port.strides];
    const Divider* axis = plan[loop.axes];
    index_t offset = 0;
    index_t rest = line;
    WEFT_NO_UNROLL
    for (int inner = 1; inner < loop.axis_count; ++inner, ++axis, ++stride) {
      const index_t outer = axis->quotient(rest);
      offset += (rest - outer * axis->divisor()) * *stride;
      rest = outer;
    }
    return offset + rest * *stride;
  }
};

/// `Count` values that are read or written by one instruction, whatever type the memory has.
template <class Unit, int Count = 1>
struct [[gnu::may_alias]] alignas(sizeof(Unit) * Count) Chunk {
  Unit unit[Count];
};

/// `N` elements of `Bytes` bytes, in registers.
template <int Bytes, int N>
class Bundle {
  using Unit = unsigned_t<Bytes>;
  static constexpr int wide_bytes = Bytes * N < 16 ? Bytes * N : 16;
  using Wide = Chunk<std::uint32_t, wide_bytes / 4>;

 public:
  /// Lanes past the turn's count are 0, or copies of the first.
  static WEFT_INLINE Bundle load(const PortCursor& at, const Turn& turn) {
    Bundle bundle{};
    const bool is_generated = Bytes == sizeof(index_t) && at.port.is_generated;
    const auto element = [&](index_t address) {
      return is_generated ? static_cast<Unit>(address) : pointer_at<Chunk<Unit>>(address)->unit[0];
    };
    if (!is_generated && is_wide(at, turn)) {
      bundle.load_wide(pointer_at<const Wide>(turn.first_address(at)));
    } else if (at.port.per_lane == 0 && at.port.per_wrap == 0) {
      const Unit value = element(turn.first_address(at));
      WEFT_UNROLL
      for (Unit& lane : bundle.lanes_) lane = value;
    } else {
      WEFT_UNROLL
      for (int i = 0; i != N; ++i) {
        if (i < turn.count) bundle.lanes_[i] = element(turn.address(at, i));
      }
    }
    return bundle;
  }

  /// Writes the lanes that hold data, and touches nothing else.
  WEFT_INLINE void store(const PortCursor& at, const Turn& turn) const {
    if (is_wide(at, turn)) {
      store_wide(pointer_at<Wide>(turn.first_address(at)));
      return;
    }
    WEFT_UNROLL
    for (int i = 0; i != N; ++i) {
      if (i < turn.count) pointer_at<Chunk<Unit>>(turn.address(at, i))->unit[0] = lanes_[i];
    }
  }

  [[nodiscard]] WEFT_INLINE Unit lane(int i) const { return lanes_[i]; }
  WEFT_INLINE void set_lane(int i, Unit value) { lanes_[i] = value; }

 private:
  static constexpr int wides = Bytes * N / wide_bytes;
  static constexpr int words_per_wide = wide_bytes / 4;

  static WEFT_INLINE bool is_wide(const PortCursor& at, const Turn& turn) {
    return at.port.per_lane == Bytes && at.port.per_wrap == 0 && turn.count == N &&
           (turn.first_address(at) & (wide_bytes - 1)) == 0;
  }

  // Shifts, not copies of bytes, so that the lanes stay in registers.
  WEFT_INLINE void load_wide(const Wide* from) {
    Wide words[wides];
    WEFT_UNROLL
    for (int i = 0; i != wides; ++i) words[i] = from[i];
    const auto word = [&](int i) { return words[i / words_per_wide].unit[i % words_per_wide]; };
    WEFT_UNROLL
    for (int i = 0; i != N; ++i) {
      if constexpr (Bytes == 8) {
        lanes_[i] = Unit{word(2 * i + 1)} << 32U | word(2 * i);
      } else {
        lanes_[i] = static_cast<Unit>(word(i * Bytes / 4) >> (i * Bytes % 4 * 8));
      }
    }
  }

  WEFT_INLINE void store_wide(Wide* to) const {
    Wide words[wides]{};
    const auto add = [&](int i, auto bits) {
      words[i / words_per_wide].unit[i % words_per_wide] |= static_cast<std::uint32_t>(bits);
    };
    WEFT_UNROLL
    for (int i = 0; i != N; ++i) {
      add(i * Bytes / 4, std::uint64_t{lanes_[i]} << (i * Bytes % 4 * 8));
      if constexpr (Bytes == 8) add(2 * i + 1, lanes_[i] >> 32U);
    }
    WEFT_UNROLL
    for (int i = 0; i != wides; ++i) to[i] = words[i];
  }

  Unit lanes_[N];
};

/// The element of `bytes` bytes at `address`, in the low bytes of a word.
WEFT_INLINE Word load_word(index_t address, int bytes) {
  if (bytes == 1) return pointer_at<Chunk<std::uint8_t>>(address)->unit[0];
  if (bytes == 2) return pointer_at<Chunk<std::uint16_t>>(address)->unit[0];
  if (bytes == 4) return pointer_at<Chunk<std::uint32_t>>(address)->unit[0];
  return pointer_at<Chunk<Word>>(address)->unit[0];
}

/// The inverse of `load_word`.
WEFT_INLINE void store_word(index_t address, int bytes, Word word) {
  const auto store = [&]<class Unit>(Unit unit) {
    pointer_at<Chunk<Unit>>(address)->unit[0] = unit;
  };
  if (bytes == 1) store(static_cast<std::uint8_t>(word));
  if (bytes == 2) store(static_cast<std::uint16_t>(word));
  if (bytes == 4) store(static_cast<std::uint32_t>(word));
  if (bytes == 8) store(word);
}

}  // namespace weft::detail::cuda
