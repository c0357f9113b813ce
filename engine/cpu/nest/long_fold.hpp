// A reduction over long axes. Its terms are combined in runs, each in a partial, which then joins
// the total. A run whose partial has left its type's range is taken again, term by term.
#pragma once

#include <algorithm>

#include <weft/engine/cpu/nest/loops.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// One instance of the stage `Number`, which is such a reduction, inside a step of the type
/// `Outer`.
template <int Number, class Outer>
class LongFold {
  using Nest = typename Outer::Owner;
  using S = typename Nest::template site_of_stage<Number>;
  using R = typename S::Reducer;
  using Own = Partials<R, Outer::lanes>;
  static constexpr int first_loop = Nest::outline.stages[Number].first_loop;
  static constexpr int inner = Nest::outline.stages[Number].inner_loop();
  static constexpr int body = Nest::outline.stages[Number].body;
  static constexpr Axis axis = Nest::outline.loops[inner].axis;
  static constexpr int wide = Nest::outline.loops[inner].wide;
  static constexpr int narrow = Nest::outline.loops[inner].narrow;
  /// The terms that a lane of a partial takes in turn, which keeps a float sum as accurate as a
  /// pairwise one.
  static constexpr index_t run_length = 16;

  template <int N>
  using Run = Values<typename Partials<R, N>::Partial, S::width>;
  using Totals = Values<typename Own::Totals, S::width>;

 public:
  static WEFT_FLATTENED auto results(Outer& outer, const Word* record) {
    Totals totals = empty_totals();
    index_t done = 0;
    run_loops<first_loop, inner - 1>(outer, record, [&](Outer& step) WEFT_FLATTENED_LAMBDA {
      const index_t length = range_of<inner>(step, record).end;
      for (index_t first = 0; first != length;) {
        Range run{first, end_of_run(step, first, length)};
        add_run(totals, step, record, run, {done + first, 1});
        first = run.end;
      }
      done += length;
    });
    Values<decltype(as_result<S>(Own::results(totals.at[0], 0))), S::width> values;
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i)
      values.at[i] = as_result<S>(Own::results(totals.at[i], done));
    return values;
  }

 private:
  static constexpr bool has_lanes = Nest::outline.loops[inner].lanes == inner;

  /// Along the lanes, the last run also takes what would be too little for one more.
  static WEFT_FLATTENED index_t end_of_run([[maybe_unused]] const Outer& outer, index_t first,
                                           index_t length) {
    if constexpr (has_lanes) {
      const index_t lanes = !S::facts.rounds || may_step_widely<inner>(outer) ? wide : narrow;
      return length - first < (run_length + 1) * lanes ? length : first + run_length * lanes;
    } else {
      return std::min(length, first + (S::facts.rounds ? run_length : 64 * run_length));
    }
  }

  static WEFT_FLATTENED Totals empty_totals() {
    Totals totals;
    WEFT_UNROLLED
    for (auto& total : totals.at) total = Own::empty_totals();
    return totals;
  }

  template <int N>
  static WEFT_FLATTENED Run<N> empty_run() {
    Run<N> run;
    WEFT_UNROLLED
    for (auto& partial : run.at) partial = Partials<R, N>::empty();
    return run;
  }

  /// Calls `take(element, packs...)` with the packs of the children at one index.
  template <class Step, class Take>
  static WEFT_FLATTENED void read_terms(Step& step, const Word* record, index_t index,
                                        const Take& take) {
    step.index[axis] = index;
    run_stages<inner>(step, record);
    Combine<S>::template for_each_element<body>(step, record, take);
  }

  /// A run whose terms are each a whole pack, or a scalar.
  static WEFT_FLATTENED void add_run(Totals& totals, Outer& step, const Word* record, Range run,
                                     Positions positions)
    requires(!has_lanes)
  {
    Run<Outer::lanes> partials = empty_run<Outer::lanes>();
    [[maybe_unused]] Totals careful;
    bool is_careful = false;
    do {
      for (index_t at = run.begin; at != run.end; ++at) {
        read_terms(step, record, at, [&](int i, auto... x) WEFT_FLATTENED_LAMBDA {
          if constexpr (R::can_lose_range) {
            if (is_careful) [[unlikely]] {
              careful.at[i] = Own::add_carefully(careful.at[i], S::Taken::term(x...));
              return;
            }
          }
          partials.at[i] = S::Taken::add(partials.at[i], typename Own::Index(at - run.begin), x...);
        });
      }
    } while (must_repeat(partials, careful, is_careful));
    add_partials(totals, partials, positions, is_careful ? &careful : nullptr);
  }

  /// A run whose terms fill the lanes.
  static WEFT_FLATTENED void add_run(Totals& totals, Outer& outer, const Word* record, Range run,
                                     Positions positions)
    requires has_lanes
  {
    Run<narrow> partials = empty_run<narrow>();
    index_t at = run.begin;
    if (run.end - at >= wide && may_step_widely<inner>(outer)) {
      constexpr Pace quickest = Nest::outline.loops[inner].guesses ? Pace::guessed : Pace::wide;
      if (quickest == Pace::wide || outer.context.call.is_as_guessed) {
        partials = wide_steps<quickest>(outer, record, run);
      } else if constexpr (quickest != Pace::wide) {
        partials = wide_steps<Pace::wide>(outer, record, run);
      }
      at = run.end - (run.end - at) % wide;
    }
    Run<1> merged;
    [[maybe_unused]] Totals careful;
    bool is_careful = false;
    do {
      narrow_steps(partials, outer, record, run, is_careful ? run.begin : at,
                   is_careful ? &careful : nullptr);
      WEFT_UNROLLED
      for (int i = 0; i != S::width; ++i)
        merged.at[i] = Partials<R, narrow>::merged(partials.at[i]);
    } while (must_repeat(merged, careful, is_careful));
    add_partials(totals, merged, positions, is_careful ? &careful : nullptr);
  }

  /// As much of a run as whole wide steps cover.
  template <Pace Wide>
  static WEFT_FLATTENED auto wide_steps(const Outer& outer, const Word* record, Range run) {
    using P = Partials<R, wide>;
    Slots<Nest, Level::lanes, wide> packs;
    auto step = outer.template on_lanes<Wide>(packs);
    Run<wide> partials = empty_run<wide>();
    index_t at = run.begin;
    do {
      auto index = lane_numbers<typename P::Index>() + typename P::Index(at - run.begin);
      read_terms(step, record, at, [&](int i, auto... x) WEFT_FLATTENED_LAMBDA {
        partials.at[i] = S::Taken::add(partials.at[i], index, x...);
      });
      at += wide;
    } while (at <= run.end - wide);
    Run<narrow> fewer;
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) fewer.at[i] = P::template narrowed<narrow>(partials.at[i]);
    return fewer;
  }

  /// The rest of a run from `at` on, which goes to `careful` if that is given.
  template <class Partial>
  static WEFT_FLATTENED void narrow_steps(Partial& partials, const Outer& outer, const Word* record,
                                          Range run, index_t at, [[maybe_unused]] Totals* careful) {
    using P = Partials<R, narrow>;
    using Index = typename P::Index;
    Slots<Nest, Level::lanes, narrow> packs;
    auto step = outer.template on_lanes<Pace::narrow>(packs);
    for (; at < run.end; at += narrow) {
      // Without instructions that load some lanes, the last step is moved back if it can be.
      const bool moves = register_bytes < 64 && !Nest::outline.has_function && run.end >= narrow;
      const index_t start = moves ? std::min(at, run.end - narrow) : at;
      step.count = static_cast<int>(std::min<index_t>(run.end - start, narrow));
      auto lane = lane_numbers<Index>();
      auto is_new = lane < Index(step.count);
      if constexpr (register_bytes < 64) is_new = is_new & (lane >= Index(at - start));
      read_terms(step, record, start, [&](int i, auto... x) WEFT_FLATTENED_LAMBDA {
        auto term = S::Taken::term(x...);
        if constexpr (R::has_neutral) term = select(is_new, term, decltype(term)(R::neutral));
        if constexpr (R::can_lose_range) {
          if (careful != nullptr) [[unlikely]] {
            careful->at[i] = P::add_lanes_carefully(careful->at[i], term);
            return;
          }
        }
        if constexpr (R::has_neutral) {
          partials.at[i] =
              R::append(partials.at[i], R::start(term, lane + Index(start - run.begin)));
        } else {
          partials.at[i] = R::append(partials.at[i], R::start_where(is_new, term));
        }
      });
    }
  }

  /// Whether a run has to be taken again, with care. If so, this prepares for that.
  static WEFT_FLATTENED bool must_repeat([[maybe_unused]] const Run<Outer::lanes>& partials,
                                         [[maybe_unused]] Totals& careful,
                                         [[maybe_unused]] bool& is_careful) {
    if constexpr (R::can_lose_range) {
      if (Own::template is_any_lost<S::width>(partials.at) && !is_careful) [[unlikely]] {
        careful = empty_totals();
        return is_careful = true;
      }
    }
    return false;
  }

  static WEFT_FLATTENED void add_partials(Totals& totals, const Run<Outer::lanes>& partials,
                                          Positions positions,
                                          [[maybe_unused]] const Totals* careful) {
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) {
      auto total = R::to_total(partials.at[i], positions);
      if constexpr (R::can_lose_range) {
        if (careful != nullptr) [[unlikely]] {
          total = select_totals(R::is_lost(partials.at[i]), careful->at[i], total);
        }
      }
      totals.at[i] = has_lanes && positions.first == 0 ? total : R::accumulate(totals.at[i], total);
    }
  }
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
