// What a thread has in hand at one time: a few steps of a loop, and values for each of their lanes.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include <weft/kernels/cuda/nest/layout.hpp>
#include <weft/kernels/ops/cast.hpp>

namespace weft::detail::cuda {

/// A value for each step, lane and element of the short axes. A count of 1 is broadcast.
template <class V, int Steps, int Lanes, int Width>
struct Values {
  static constexpr int steps = Steps;
  static constexpr int lanes = Lanes;
  static constexpr int width = Width;
  V at[Steps][Lanes][Width];

  [[nodiscard]] WEFT_INLINE V get(int step, int lane, int element) const {
    return at[Steps == 1 ? 0 : step][Lanes == 1 ? 0 : lane][element];
  }

  /// Sets one step to `make(step, lane, element)`.
  template <std::invocable<int, int, int> Make>
  WEFT_INLINE void fill_step(int step, const Make& make) {
    WEFT_UNROLL
    for (int i = 0; i != Lanes * Width; ++i) {
      at[step][i / Width][i % Width] = make(step, i / Width, i % Width);
    }
  }

  template <std::invocable<int, int, int> Make>
  static WEFT_INLINE Values of(const Make& make) {
    Values values;
    WEFT_UNROLL
    for (int step = 0; step != Steps; ++step) values.fill_step(step, make);
    return values;
  }
};

/// The element of `Source` that an element of `Result` reads, with its terms along `Folded`
/// innermost.
template <Binding Source, Binding Result, Binding Folded = 0>
WEFT_INLINE int element_of([[maybe_unused]] int element) {
  if constexpr (nest::width_of(Source) == 1) {
    return 0;
  } else {
    constexpr auto elements = nest::elements_read<Source, Result, Folded>;
    return elements[static_cast<std::size_t>(element)];
  }
}

/// What the types say of a loop's tiles. Its steps run along `StepAxes`.
template <int Steps, AxisSet StepAxes, int Lanes, Axis LaneAxis, bool MayTranspose = false>
struct TileShape {
  static constexpr int steps = Steps;
  static constexpr int lanes = Lanes;
  static constexpr Axis lane_axis = LaneAxis;
  static constexpr bool has_own_lanes = (nest::set_of(LaneAxis) & StepAxes) != 0;
  static constexpr bool may_transpose = MayTranspose;

  /// The counts for a value with the axes `B`.
  template <Binding B>
  static constexpr int steps_of = (nest::long_axes(B) & StepAxes) != 0 ? Steps : 1;
  template <Binding B>
  static constexpr int lanes_of = (nest::long_axes(B) & nest::set_of(LaneAxis)) != 0 ? Lanes : 1;
};

template <class V, class Shape, Binding B>
using values_t =
    Values<V, Shape::template steps_of<B>, Shape::template lanes_of<B>, nest::width_of(B)>;

/// The one lane that a value of `T` is kept in.
template <element T>
using held_lane_t = std::conditional_t<std::same_as<T, bool>, Mask<1, 1>, Pack<T, 1>>;

/// `x`, which has the axes `From`, as `Held` values with the axes `B`.
template <class Held, Binding From, Binding B, class X>
WEFT_INLINE Held held_as(const X& x) {
  return Held::of([&](int step, int lane, int element) WEFT_INLINED {
    const auto value = x.get(step, lane, element_of<From, B>(element));
    using T = lane_t<std::remove_cvref_t<decltype(value)>>;
    return from_memory<T>(to_memory<T>(value));
  });
}

/// Where a thread is. A step or a lane past the end of its loop repeats one that is not, so it can
/// be read and computed, but must not be stored or counted.
template <class Counts>
struct Tile {
  using Shape = Counts;

  /// For each step, the index along each long axis; along that of the lanes, it counts vectors.
  int index[Shape::steps][max_rank + 1];
  /// Step `s` is in the loop if `first + s * stride < end`.
  int first;
  int stride;
  int end;
  int last_vector;   ///< In the loop that has the lanes.
  int group;         ///< Its place among the tiles that fill the registers of a kept value.
  bool is_full;      ///< Whether all its steps are in the loop, and all its own lanes.
  const Walk* walk;  ///< Of the loop that has the lanes.

  /// The index of a lane along its axis.
  [[nodiscard]] WEFT_INLINE int column(int step, int lane) const {
    return index[step][Shape::lane_axis] * walk->vector_step + lane * walk->lane_step;
  }

  /// This tile, for a rare path; see `read_late`.
  [[nodiscard]] WEFT_INLINE Tile late() const {
    Tile tile = *this;
    if constexpr (Shape::lanes != 1) tile.walk = &read_late(*walk);
    return tile;
  }

  [[nodiscard]] WEFT_INLINE bool has_step(int step) const { return first + step * stride < end; }

  [[nodiscard]] WEFT_INLINE bool has_lane(int step, int lane) const {
    return lane == 0 || column(step, lane) < walk->columns;
  }

  [[nodiscard]] WEFT_INLINE bool has(int step, int lane) const {
    return has_step(step) && has_lane(step, lane);
  }

  /// The columns from the first lane to this one, or to the one that it repeats.
  [[nodiscard]] WEFT_INLINE int lane_offset(int step, int lane) const {
    return least(lane * walk->lane_step, walk->columns - 1 - column(step, 0));
  }
};

template <std::size_t Position, class T>
struct Field {
  T value;
};

template <class Positions, class... T>
struct FieldsAt;

template <std::size_t... Position, class... T>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one field.
struct FieldsAt<std::index_sequence<Position...>, T...> : Field<Position, T>... {
  /// `f(fields...)`.
  template <class F>
  WEFT_INLINE decltype(auto) apply(const F& f) const {
    return f(static_cast<const Field<Position, T>&>(*this).value...);
  }
};

/// A tuple that can be copied bit by bit, as a kernel's argument is.
template <class... T>
using Fields = FieldsAt<std::index_sequence_for<T...>, T...>;

template <std::size_t Position, class T>
WEFT_INLINE T& field(Field<Position, T>& fields) {
  return fields.value;
}

}  // namespace weft::detail::cuda
