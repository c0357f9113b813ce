// The loops of a nest, and the stages in each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <weft/engine/cpu/nest/values.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// Computes each stage whose home is the loop `L`. `record` is that of the loop's owner.
template <int L, class Step>
WEFT_FLATTENED void run_stages(Step& step, const Word* record);

/// The store of a statement, if it has only one.
template <class Nest>
inline constexpr Stage only_store = Nest::outline.stages[1];

/// Whether each wide step of a statement writes whole cache lines, once it is aligned. A flat
/// one that is worth streaming is left to the planner.
template <class Nest>
inline constexpr bool can_stream = [] {
  const Loop& loop = Nest::outline.loops[Nest::outline.stages[0].inner_loop()];
  const Vertex& store = Nest::Table::vertices[only_store<Nest>.site];
  return !Nest::outline.is_flat() && Nest::Table::vertices[Nest::Table::size - 1].arity == 1 &&
         store.arity == 1 && width_of(store.facts.binding) == 1 && loop.wide != 0 &&
         !loop.transposes && index_t{loop.wide} * store.facts.widest % cache_line == 0;
}();

/// The address of the element that `step` is at in the destination.
template <class Step>
WEFT_FLATTENED Word address_in_target(const Step& step, const Word* record) {
  using Nest = typename Step::Owner;
  constexpr Stage store = only_store<Nest>;
  constexpr SiteFacts facts = Nest::Table::vertices[store.site].facts;
  constexpr int offset = store.table + 1 + Nest::outline.uses[store.body].offset;
  const Word* const words = record + offset;
  const auto first = static_cast<Word>(Layout<facts.binding, 0>::offset(step, words + 1, 0));
  return words[0] + first * facts.widest;
}

/// The indices from `begin` up to `end`.
struct Range {
  index_t begin;
  index_t end;
};

template <int L, class Step>
WEFT_FLATTENED Range range_of(const Step& step, const Word* record) {
  constexpr int owner = Step::Owner::outline.loops[L].owner;
  constexpr int place = L - Step::Owner::outline.stages[owner].first_loop;
  if constexpr (owner == 0) {
    return {step.context.call.begin[place], step.context.call.end[place]};
  } else {
    return {0, static_cast<index_t>(record[first_extent_word + place])};
  }
}

/// Whether the loop `L` may take wide steps. Only narrow ones ask each array if it is a column.
template <int L, class Step>
WEFT_FLATTENED bool may_step_widely(const Step& step) {
  constexpr bool may_read_column = Step::Owner::outline.loops[L].may_read_column;
  return !may_read_column || !step.context.call.has_columns;
}

/// Runs the loops of one stage from `L` to `Last`, and calls `body(step)` in the innermost.
template <int L, int Last, class Step, class Body>
WEFT_FLATTENED void run_loops(Step& step, const Word* record, const Body& body);

/// One index of the loop `L`.
template <int L, int Last, class Step, class Body>
WEFT_FLATTENED void run_turn(Step& step, index_t index, const Word* record, const Body& body) {
  constexpr Axis axis = Step::Owner::outline.loops[L].axis;
  step.index[axis] = index;
  run_stages<L>(step, record);
  run_loops<L + 1, Last>(step, record, body);
}

/// The wide steps of the loop `L` over a range that has room for one. Gives the index after them.
template <int L, int Last, Pace Wide, class Outer, class Body>
WEFT_FLATTENED index_t run_wide(const Outer& outer, const Word* record, Range range,
                                bool may_repeat, const Body& body) {
  constexpr Loop loop = Outer::Owner::outline.loops[L];
  // Narrow steps take tuples apart one element at a time.
  constexpr int most_left = loop.shuffles ? 0 : loop.wide / 2;
  Slots<typename Outer::Owner, Level::lanes, loop.wide> packs;
  auto step = outer.template on_lanes<Wide>(packs);
  const index_t last = range.end - loop.wide;
  for (index_t at = range.begin;; at = std::min(at, last)) {
    run_turn<L, Last>(step, at, record, body);
    at += loop.wide;
    if (at > last && (range.end - at <= most_left || !may_repeat)) return at;
  }
}

/// As much of a range as wide steps take. Gives the index after them.
template <int L, int Last, class Outer, class Body>
WEFT_FLATTENED index_t run_middle(const Outer& outer, const Word* record, Range range,
                                  bool may_repeat, const Body& body) {
  constexpr Loop loop = Outer::Owner::outline.loops[L];
  if (range.end - range.begin < loop.wide || !may_step_widely<L>(outer)) return range.begin;
  if constexpr (loop.guesses) {
    if (outer.context.call.is_as_guessed)
      return run_wide<L, Last, Pace::guessed>(outer, record, range, may_repeat, body);
  }
  return run_wide<L, Last, Pace::wide>(outer, record, range, may_repeat, body);
}

/// Narrow steps over a range. The last may be moved back, but not before `earliest`.
template <int L, int Last, class Outer, class Body>
WEFT_FLATTENED void run_narrow(const Outer& outer, const Word* record, Range range,
                               [[maybe_unused]] index_t earliest, const Body& body) {
  constexpr int narrow = Outer::Owner::outline.loops[L].narrow;
  Slots<typename Outer::Owner, Level::lanes, narrow> packs;
  auto step = outer.template on_lanes<Pace::narrow>(packs);
  index_t at = range.begin;
  if constexpr (Outer::Owner::outline.loops[L].is_light) {
    const index_t last = range.end - narrow;
    for (; at <= last || (at < range.end && last >= earliest); at += narrow)
      run_turn<L, Last>(step, std::min(at, last), record, body);
  }
  for (; at < range.end; at += narrow) {
    // AVX-512 loads and stores some lanes as quickly as all.
    if (register_bytes < 64 && range.end - narrow >= earliest)
      at = std::min(at, range.end - narrow);
    step.count = static_cast<int>(std::min<index_t>(range.end - at, narrow));
    run_turn<L, Last>(step, at, record, body);
  }
}

/// The loop `L`, which fills the lanes. Where it does no harm, the last step of a row is moved back
/// to end with the row. A row that is streamed has narrow steps first too, up to a cache line.
template <int L, int Last, class Outer, class Body>
WEFT_FLATTENED void run_lanes(Outer& outer, const Word* record, const Body& body) {
  using Nest = typename Outer::Owner;
  constexpr Loop loop = Nest::outline.loops[L];
  const Call& call = outer.context.call;
  Range row = range_of<L>(outer, record);
  bool may_repeat = !Nest::outline.has_function && (loop.owner != 0 || !call.is_in_place);
  Range part = row;
  if constexpr (loop.owner == 0 && can_stream<Nest>) {
    if (call.streams) [[unlikely]] {
      outer.index[loop.axis] = row.begin;
      const Word first = address_in_target(outer, record);
      constexpr Word bytes = Nest::Table::vertices[only_store<Nest>.site].facts.widest;
      const auto head = static_cast<index_t>((0 - first) % cache_line / bytes);
      // The end of the row takes ordinary stores, which would wait for their cache line.
      const Word last = first + static_cast<Word>(row.end - row.begin) * bytes;
      if (last % cache_line != 0)
        __builtin_prefetch(pointer_at<void>(static_cast<index_t>(last)), 1);
      if (head != 0) part.end = std::min(row.end, row.begin + head);
      may_repeat = false;
    }
  }
  for (;; part = {part.end, row.end}) {
    // A head is shorter than a wide step.
    const index_t at = run_middle<L, Last>(outer, record, part, may_repeat, body);
    run_narrow<L, Last>(outer, record, {at, part.end}, may_repeat ? row.begin : row.end, body);
    if (part.end == row.end) return;
  }
}

template <int L, int Last, class Step, class Body>
WEFT_FLATTENED void run_loops(Step& step, [[maybe_unused]] const Word* record, const Body& body) {
  if constexpr (L > Last) {
    body(step);
  } else if constexpr (Step::Owner::outline.loops[L].lanes == L) {
    run_lanes<L, Last>(step, record, body);
  } else {
    auto [begin, end] = range_of<L>(step, record);
    for (index_t at = begin; at != end; ++at) run_turn<L, Last>(step, at, record, body);
  }
}

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
