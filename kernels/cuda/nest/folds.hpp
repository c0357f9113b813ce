// Reductions in a nest: over short axes by one thread, and over long ones by a team.
#pragma once

#include <concepts>

#include <weft/kernels/cuda/memory.hpp>
#include <weft/kernels/cuda/nest/loop.hpp>
#include <weft/kernels/cuda/totals.hpp>
#include <weft/kernels/ops/terms.hpp>

namespace weft::detail::cuda {

/// The total of a partial. If that has left its range, its `Count` terms are taken again, from the
/// array that `list_terms` fills.
template <class Reducer, int Count, class Partial, class ListTerms>
WEFT_INLINE Total<Reducer, 1> checked_total(Partial partial,
                                            [[maybe_unused]] const ListTerms& list_terms) {
  if constexpr (Reducer::can_lose_range) {
    if (any_lane(Reducer::is_lost(partial))) [[unlikely]] {
      Pack<typename Reducer::partial_t, 1> terms[Count];
      list_terms(terms);
      return careful_total<Reducer>(terms, Count);
    }
  }
  return Reducer::to_total(partial, {0, 1});
}

/// A reduction over the short axes `Folded`, which gives `T`. `Taken` takes in its terms.
template <element T, class Reducer, class Taken, Binding B, Binding Folded, class... Argument>
struct ShortFold {
  static constexpr Binding binding = B;
  Fields<Argument...> arguments;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& context) const {
    return arguments.apply([&](const Argument&... argument) WEFT_INLINED {
      return on_values<Shape>(argument.evaluate(tile, context)...);
    });
  }

 private:
  static constexpr int terms = nest::width_of(Folded);

  template <class Shape, class... X>
  static WEFT_INLINE auto on_values(const X&... x) {
    const auto make = [&](int step, int lane, int element) WEFT_INLINED {
      return fold([&](int term, const auto& take) WEFT_INLINED {
        const int at = element * terms + term;
        return take(x.get(step, lane, element_of<Argument::binding, B, Folded>(at))...);
      });
    };
    return values_t<decltype(make(0, 0, 0)), Shape, B>::of(make);
  }

  /// `with(term, take)` calls `take` on the values of one term.
  template <class With>
  static WEFT_INLINE auto fold(const With& with) {
    auto partial = empty_partial<Reducer>();
    WEFT_UNROLL
    for (int term = 0; term != terms; ++term) {
      partial = with(term, [&](auto... x) WEFT_INLINED {
        return Taken::add(partial, position_t<Reducer>(term), x...);
      });
    }
    if constexpr (Reducer::adds_floats && std::same_as<Reducer, SumOf<T>>) {
      if (!any_lane(Reducer::is_lost(partial))) [[likely]] {
        return partial;
      }
    }
    const auto list_terms = [&](auto* each) WEFT_INLINED {
      WEFT_UNROLL
      for (int i = 0; i != terms; ++i)
        each[i] = with(i, [](auto... x) WEFT_INLINED { return Taken::term(x...); });
    };
    return Cast<T>{}(result_of<Reducer>(checked_total<Reducer, terms>(partial, list_terms), terms));
  }
};

/// The phase of a reduction that is inside another, and so is never split.
inline constexpr int no_phase = -1;

/// A reduction over the axes of `Loop`. Each tile's terms make one partial. If it `IsOnlyStored`,
/// only the first thread of the team needs its result.
template <element T, class Reducer, class Taken, Binding B, int OwnPhase, bool IsOnlyStored,
          class Loop, class... Argument>
struct LongFold {
  static constexpr Binding binding = B;
  /// Of the totals for one vector of rows.
  static constexpr int total_bytes =
      sizeof(Total<Reducer, 1>) * Loop::Shape::template lanes_of<B> * nest::width_of(B);
  index_t split_totals = 0;  ///< Their address.
  Loop loop;
  Fields<Argument...> arguments;

  template <class Outer, class Context>
  WEFT_INLINE auto evaluate(const Tile<Outer>& outer, Context& context) const {
    Totals totals;
    for_each(totals, [](One& total, int /*i*/) WEFT_INLINED { total = empty_total<Reducer>(); });
    const bool ends_phase = OwnPhase != no_phase && context.phase.number == OwnPhase;
    if (OwnPhase != no_phase && context.phase.merged > OwnPhase) {
      read_late(*this).merge_splits(totals, context);
    } else {
      loop.run(outer, context, OwnPhase == no_phase ? 0 : context.split,
               [&](const Tile<Shape>& tile) WEFT_INLINED {
                 arguments.apply([&](const Argument&... argument) WEFT_INLINED {
                   add_tile(totals, tile, argument.evaluate(tile, context)...);
                 });
               });
    }
    const IdField team = loop.walk.team;
    for_each(totals, [&](One& total, int /*i*/) WEFT_INLINED {
      total = team_total<Reducer>(context.thread, team, total, !IsOnlyStored && !ends_phase);
    });
    if (ends_phase) read_late(*this).save_split(totals, outer, context);
    const auto make = [&](int /*step*/, int lane, int element) WEFT_INLINED {
      return Cast<T>{}(result_of<Reducer>(totals.at[lane * width + element], loop.walk.elements));
    };
    return values_t<decltype(make(0, 0, 0)), Outer, B>::of(make);
  }

 private:
  using Shape = typename Loop::Shape;
  using One = Total<Reducer, 1>;
  static constexpr int width = nest::width_of(B);
  /// Where the lanes run across the reduction, each has totals of its own.
  static constexpr int count = Shape::template lanes_of<B> * width;
  static constexpr int lanes = Shape::has_own_lanes ? Shape::lanes : 1;

  struct Totals {
    One at[count];
  };

  template <std::invocable<One&, int> Visit>
  static WEFT_INLINE void for_each(Totals& totals, const Visit& visit) {
    WEFT_UNROLL
    for (int i = 0; i != count; ++i) visit(totals.at[i], i);
  }

  template <class Context>
  WEFT_INLINE One* totals_of_split(const Context& context, int split) const {
    return pointer_at<One>(split_totals) +
           (index_t{split} * pinned(context.rows) + pinned(context.row)) * count;
  }

  template <class Outer, class Context>
  WEFT_INLINE void save_split(Totals& totals, const Tile<Outer>& outer,
                              const Context& context) const {
    if (!context.is_leader() || !outer.has_step(0)) return;
    One* const saved = totals_of_split(context, context.split);
    for_each(totals, [&](One& total, int i) WEFT_INLINED { saved[i] = total; });
  }

  template <class Context>
  WEFT_INLINE void merge_splits(Totals& totals, const Context& context) const {
    const IdField team = loop.walk.team;
    WEFT_NO_UNROLL
    for (int split = team.of(pinned(context.thread.id())); split < context.phase.totals;
         split += team.count) {
      const One* const saved = totals_of_split(context, split);
      for_each(totals, [&](One& total, int i)
                           WEFT_INLINED { total = Reducer::accumulate(total, saved[i]); });
    }
  }

  template <class... X>
  WEFT_INLINE void add_tile(Totals& totals, const Tile<Shape>& tile, const X&... x) const {
    // Term `i` of total `own`.
    const auto with = [&](int own, int i, const auto& take) WEFT_INLINED {
      const int lane = Shape::has_own_lanes ? i % lanes : own / width;
      return take(x.get(i / lanes, lane, element_of<Argument::binding, B>(own % width))...);
    };
    decltype(empty_partial<Reducer>()) partials[count];
    if (tile.is_full) [[likely]] {
      fill_partials<true>(partials, tile, with);
    } else {
      fill_partials<false>(partials, tile.late(), with);
    }
    for_each(totals, [&](One& total, int own) WEFT_INLINED {
      const auto list_terms = [&](auto* terms) WEFT_INLINED {
        const Tile<Shape> late = tile.late();
        WEFT_UNROLL
        for (int i = 0; i != Shape::steps * lanes; ++i) {
          const auto term = with(own, i, [](auto... y) WEFT_INLINED { return Taken::term(y...); });
          terms[i] = or_neutral(late.has(i / lanes, i % lanes), term);
        }
      };
      total = Reducer::accumulate(
          total, checked_total<Reducer, Shape::steps * lanes>(partials[own], list_terms));
    });
  }

  template <any_lanes V>
  static WEFT_INLINE V or_neutral(bool holds_data, V term) {
    return holds_data ? term : V(Reducer::neutral);
  }

  template <bool IsFull, class Partial, class With>
  WEFT_INLINE void fill_partials(Partial* partials, const Tile<Shape>& tile,
                                 const With& with) const {
    WEFT_UNROLL
    for (int own = 0; own != count; ++own) {
      Partial partial = empty_partial<Reducer>();
      WEFT_UNROLL
      for (int i = 0; i != Shape::steps * lanes; ++i) {
        if (!IsFull && !tile.has(i / lanes, i % lanes)) continue;
        partial =
            with(own, i, [&](auto... x) WEFT_INLINED { return added(partial, tile, i, x...); });
      }
      partials[own] = partial;
    }
  }

  template <class Partial, any_lanes... V>
  WEFT_INLINE Partial added(Partial partial, [[maybe_unused]] const Tile<Shape>& tile,
                            [[maybe_unused]] int i, V... x) const {
    if constexpr (Reducer::has_positions) {
      // Lanes may be far apart, so the terms of a tile are in no order.
      const int position = position_of(loop, tile, i / lanes, i % lanes);
      return Reducer::merge(partial,
                            Reducer::start(Taken::term(x...), position_t<Reducer>(position)));
    } else {
      return Taken::add(partial, position_t<Reducer>(0), x...);
    }
  }
};

}  // namespace weft::detail::cuda
