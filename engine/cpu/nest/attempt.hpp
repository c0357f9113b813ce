// Running a statement as a nest, if its types and its guard allow that.
#pragma once

#include <algorithm>
#include <cstddef>

#include <weft/engine/cpu/nest/recorder.hpp>
#include <weft/engine/cpu/nest/stages.hpp>
#include <weft/engine/cpu/nest/verdict.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// The fewest elements in one instruction on the widest type.
constexpr int fewest_lanes(const Outline& outline) {
  int lanes = 0;
  for (int number = 1; number != outline.loop_count; ++number) {
    const Loop& loop = outline.loops[number];
    if (loop.lanes == number)
      lanes = std::min(lanes == 0 ? 64 : lanes, register_bytes / loop.widest);
  }
  return outline.has_scalar_function ? 1 : std::max(lanes, 1);
}

/// The traits of a nest but for its code, which `explain` has no need to compile.
template <class Nest>
inline constexpr Traits facts_of = [] {
  const Outline& outline = Nest::outline;
  const Stage& statement = outline.stages[0];
  const int lanes = outline.loops[statement.inner_loop()].lanes;
  return Traits{.run_top = nullptr,
                .run_loops = nullptr,
                .arrays = array_uses_of<Nest>,
                .words = statement.words,
                .loops = statement.loops,
                .shared_loops = outline.shared_loops,
                .lanes_loop = lanes == 0 ? -1 : lanes - statement.first_loop,
                .lanes = fewest_lanes(outline),
                .has_checks = outline.has_checks,
                .transposes = outline.transposes,
                .folds_columns = outline.folds_columns,
                .is_flat = outline.is_flat(),
                .can_stream = can_stream<Nest>,
                .pack = pack_name,
                .instructions = instruction_set};
}();

template <class Nest>
inline constexpr Traits traits_of = [] {
  Traits traits = facts_of<Nest>;
  traits.run_top = &Code<Nest>::top;
  traits.run_loops = &Code<Nest>::loops;
  return traits;
}();

/// The call that runs all of the statement whose record this is.
template <class Nest>
WEFT_FLATTENED void prepare(Call& call, const Word* record, const Guard& guard) {
  call.is_in_place = guard.is_in_place;
  call.is_as_guessed = guard.is_as_guessed;
  call.has_columns = guard.has_columns;
  call.only_checks = call.prefetches = call.streams = false;
  constexpr std::size_t loops = Nest::outline.stages[0].loops;
  WEFT_UNROLLED
  for (std::size_t loop = 0; loop != loops; ++loop) {
    call.begin[loop] = 0;
    call.end[loop] = static_cast<index_t>(record[first_extent_word + loop]);
  }
}

/// Runs a statement as this nest, or else gives the reason for leaving it to the planner.
template <class Nest>
WEFT_FLATTENED Refusal run(const typename Nest::Statement& statement,
                           [[maybe_unused]] const Cpu& executor, bool is_fresh) {
  constexpr bool needs_driver = Nest::outline.has_buffers || Nest::outline.has_checks;
  Word record[Nest::outline.stages[0].words];
  Guard guard = Recorder<Nest>(statement, is_fresh).write(record);
  if (guard.refusal != Refusal::none) [[unlikely]] {
    return guard.refusal;
  }
  typename Code<Nest>::Top top;
  Call call;
  prepare<Nest>(call, record, guard);
  if constexpr (!needs_driver && Nest::outline.loop_count == 1) {
    Code<Nest>::inlined_top(record, call, top);
    return Refusal::none;
  } else if constexpr (!needs_driver && is_small_and_flat<typename Nest::Statement>) {
    call.top = &top;
    Code<Nest>::inlined_top(record, call, top);
    Code<Nest>::inlined_loops(record, call);
    return Refusal::none;
  } else {
    call.top = &top;
    if (needs_driver || guard.work >= little_work || guard.layout != Refusal::none) {
      Guard copy = guard;
      return drive(traits_of<Nest>, copy, record, call, executor, is_fresh);
    }
    if constexpr (stages_of<Nest, 0>.count != 0) Code<Nest>::top(record, call);
    if constexpr (Nest::outline.stages[0].loops != 0) Code<Nest>::loops(record, call);
    return Refusal::none;
  }
}

/// What `run` would do.
template <class Nest>
Verdict verdict_of(const typename Nest::Statement& statement, const Cpu& executor, bool is_fresh) {
  Word record[Nest::outline.stages[0].words];
  const Guard guard = Recorder<Nest>(statement, is_fresh).write(record);
  Call call{};
  prepare<Nest>(call, record, guard);
  return judge(facts_of<Nest>, guard, record, call, executor);
}

/// What the types of a statement say against a nest.
template <class Statement>
constexpr Refusal static_refusal() {
  if constexpr (!Site<Statement, 0>::is_known) {
    return Refusal::unknown_node;
  } else if constexpr (Site<Statement, 0>::nodes > most_nodes) {
    return Refusal::too_large;
  } else {
    return Nest<Statement, true>::outline.refusal;
  }
}

/// Whether the types suggest a table of pairs. If the guard then finds none, a second nest runs
/// along the rows.
template <class Statement>
constexpr bool has_second_nest() {
  if constexpr (Nest<Statement, true>::outline.transposes) {
    return Nest<Statement, false>::outline.refusal == Refusal::none;
  } else {
    return false;
  }
}

constexpr bool calls_for_second_nest(Refusal refusal) {
  return refusal == Refusal::unpaired || refusal == Refusal::large_buffers ||
         refusal == Refusal::short_rows || refusal == Refusal::few_rows;
}

/// Runs the statement as a nest, or else leaves it undone and returns false.
template <class Statement>
__attribute__((flatten)) bool attempt([[maybe_unused]] const Statement& statement,
                                      [[maybe_unused]] const Cpu& executor,
                                      [[maybe_unused]] bool is_fresh) {
  if constexpr (static_refusal<Statement>() != Refusal::none) {
    return false;
  } else {
    Refusal refusal = run<Nest<Statement, true>>(statement, executor, is_fresh);
    if constexpr (has_second_nest<Statement>()) {
      if (calls_for_second_nest(refusal))
        refusal = run<Nest<Statement, false>>(statement, executor, is_fresh);
    }
    return refusal == Refusal::none;
  }
}

/// What `attempt` would do.
template <class Statement>
Verdict verdict_on([[maybe_unused]] const Statement& statement,
                   [[maybe_unused]] const Cpu& executor, [[maybe_unused]] bool is_fresh) {
  if constexpr (constexpr Refusal refusal = static_refusal<Statement>(); refusal != Refusal::none) {
    return {refusal};
  } else {
    Verdict verdict = verdict_of<Nest<Statement, true>>(statement, executor, is_fresh);
    if constexpr (has_second_nest<Statement>()) {
      if (calls_for_second_nest(verdict.refusal))
        verdict = verdict_of<Nest<Statement, false>>(statement, executor, is_fresh);
    }
    return verdict;
  }
}

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
