// Values that a nest keeps: stages, rows in registers, and what an earlier launch has computed.
#pragma once

#include <weft/kernels/cuda/nest/arrays.hpp>

namespace weft::detail::cuda {

/// The registers for the value numbered `Number`. A stage has its first instance there.
template <int Number, class Held>
struct Slot {
  Held value;
};

template <int Number, class Held>
WEFT_INLINE Held& slot(Slot<Number, Held>& slots) {
  return slots.value;
}

/// The further instances of a stage. A second one stays in registers too; more are chosen by an
/// index, which puts them in local memory.
template <class Held, int Capacity>
struct Further {
  Held instances[Capacity > 1 ? Capacity - 1 : 1];

  WEFT_INLINE Held& operator[](int instance) { return instances[Capacity > 2 ? instance - 1 : 0]; }
};

template <int Number, int Capacity, class Context>
WEFT_INLINE auto& further(Context& context) {
  if constexpr (Capacity > 2) {
    return slot<Number>(context.indexed);
  } else {
    return slot<-Number>(context.registers);
  }
}

/// When a stage runs: from the phase `First` on and, unless `IsChecked`, not for the checks alone.
/// If it `IsForLeader`, only the first thread of a team runs it.
template <int First, bool IsChecked, bool IsForLeader>
struct Timing {
  template <class Context>
  static WEFT_INLINE bool is_due([[maybe_unused]] const Context& context) {
    return (!IsForLeader || context.is_leader()) && (First == 0 || context.phase.number >= First) &&
           (IsChecked || !context.phase.only_checks);
  }
};

/// The timing of arithmetic on scalars and other stages, which is harmless even without an
/// instance.
struct Anytime : Timing<0, true, false> {};

/// A subtree whose `Held` values, with the axes `B`, are kept for its readers. Its code exists
/// once, and runs for each of its instances: the subtrees of its type that differ in their data.
template <int Number, class Held, Binding B, int Capacity, class When, class Body>
struct NestStage {
  int count = 0;
  Body instances[Capacity];

  template <class Shape, class Context>
  WEFT_INLINE void run(const Tile<Shape>& tile, Context& context) const {
    if constexpr (Capacity == 1 && std::same_as<When, Anytime>) {
      slot<Number>(context.registers) =
          held_as<Held, Body::binding, B>(instances[0].evaluate(tile, context));
    } else {
      run_instances(tile, context);
    }
  }

 private:
  template <class Shape, class Context>
  WEFT_INLINE void run_instances(const Tile<Shape>& tile, Context& context) const {
    Held values{};
    // Without this, the registers would count as in use all round the loop.
    if constexpr (Capacity == 2) further<Number, Capacity>(context) = {};
    WEFT_NO_UNROLL
    for (int i = When::is_due(context) ? count - 1 : -1; i >= 0; --i) {
      const Body& body = instances[Capacity == 1 ? 0 : i];
      values = held_as<Held, Body::binding, B>(body.evaluate(tile, context));
      if (Capacity == 1 || i == 0) break;
      if constexpr (Capacity != 1) further<Number, Capacity>(context)[i] = values;
    }
    slot<Number>(context.registers) = values;
  }
};

/// A store as a stage.
template <class When, class Body>
struct StoreStage {
  Body body;

  template <class Shape, class Context>
  WEFT_INLINE void run(const Tile<Shape>& tile, Context& context) const {
    if (When::is_due(context)) body.evaluate(tile, context);
  }
};

/// The values of one instance of a stage.
template <int Number, Binding B, int Capacity>
struct StageRead {
  static constexpr Binding binding = B;
  int instance = 0;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& /*tile*/, Context& context) const {
    auto values = slot<Number>(context.registers);
    if constexpr (Capacity != 1) {
      if (instance != 0) values = further<Number, Capacity>(context)[instance];
    }
    return values;
  }
};

/// The number of the slot for the kept value whose bit in `Phase::reused` is `Bit`.
constexpr int kept_slot(int bit) { return 1000 + bit; }

/// Values of `T` that several loops over a row read. If the team holds the whole row at once, they
/// stay in registers after the loop that `IsFirst`; otherwise each loop computes them again.
template <int Bit, bool IsFirst, element T, Binding B, class Source>
struct KeptRead {
  static constexpr Binding binding = B;
  Source source;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& context) const {
    using Held = values_t<held_lane_t<T>, Shape, B>;
    auto& row = slot<kept_slot(Bit)>(context.registers);
    const int first = tile.group * Held::steps;
    if (IsFirst || (context.phase.reused >> Bit & 1U) == 0) {
      const Held values =
          held_as<Held, B, B>((IsFirst ? source : read_late(source)).evaluate(tile, context));
      WEFT_UNROLL
      for (int step = 0; step != Held::steps; ++step) {
        row.fill_step(first + step, [&](int /*step*/, int lane, int element)
                                        WEFT_INLINED { return values.at[step][lane][element]; });
      }
    }
    return Held::of([&](int step, int lane, int element)
                        WEFT_INLINED { return row.at[first + step][lane][element]; });
  }
};

/// Costly values of `T`. If they turn out to be broadcast from a dynamic extent of 1, an earlier
/// launch computes them once, and they are read from its scratch.
template <element T, Binding B, class Source>
struct MaybeHoisted {
  static constexpr Binding binding = B;
  bool is_hoisted = false;
  ArrayRead<T, B> scratch;
  Source source;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& context) const {
    using Held = values_t<held_lane_t<T>, Shape, B>;
    if (is_hoisted) return held_as<Held, B, B>(read_late(scratch).evaluate(tile, context));
    return held_as<Held, B, B>(source.evaluate(tile, context));
  }
};

}  // namespace weft::detail::cuda
