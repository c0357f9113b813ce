// The untyped part of running a nest: whether it is the faster route, its scratch, and its threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/cpu/nest/verdict.hpp>

namespace weft::detail::nest {

/// What the guard has found out about one statement.
struct Guard {
  Refusal refusal = Refusal::none;
  /// A refusal for strides or overlap, which compaction may get round.
  Refusal layout = Refusal::none;
  /// A reason to prefer the planner, unless there is little work.
  Refusal doubt = Refusal::none;
  bool is_in_place = false;  ///< Whether a destination is read.
  /// Whether a store would then see an earlier one too early or too late.
  bool is_reordered = false;
  /// Whether all that the outline guesses to be the same is.
  bool is_as_guessed = true;
  /// Whether an array has one element for a whole row of lanes, though its type does not say so.
  bool has_columns = false;
  index_t work = 0;
  index_t serial_work = 0;  ///< The part that comes before the statement's loops.
  Word bytes_read = 0;
  Word bytes_written = 0;
  /// The destination, if there is one only and all those bytes are written.
  void* whole_target = nullptr;
  index_t shared_bytes = 0;  ///< Of the buffers outside all loops.
  index_t own_bytes = 0;     ///< Of the others, which each thread has.
};

/// Less work than this needs no thought: it takes less time in any nest than planning it would.
inline constexpr index_t little_work = 1 << 14;

/// What a row takes however short it is, in the same units.
inline constexpr index_t work_of_row = 64;

/// The arguments of a nest's code, besides its record.
struct Call {
  void* top;  ///< The values of the stages outside all loops.
  std::byte* shared_scratch;
  std::byte* own_scratch;
  bool is_in_place;
  bool is_as_guessed;
  bool has_columns;
  bool only_checks;  ///< Whether to skip all that the checks of data do not need.
  bool prefetches;   ///< Whether rows come from memory, and are worth asking for early.
  bool streams;      ///< Whether to store past the caches.
  /// The range of each of the statement's loops.
  PerAxis begin;
  PerAxis end;
};

using NestFunction = void(const Word* record, const Call& call);

/// Where a record has one use of an array, for each instance of a stage.
struct ArrayUse {
  int table;
  int words;   ///< In the record of one instance.
  int origin;  ///< The word of that record which has it.
  int stride;  ///< The same for its stride along the lanes, if it has lanes.
  std::uint8_t bytes;
  bool is_single;
  bool has_lanes;
  bool is_stored;
};

/// What the types say of a nest.
struct Traits {
  NestFunction* run_top;             ///< Computes the stages outside all loops.
  NestFunction* run_loops;           ///< Runs the statement's loops.
  std::span<const ArrayUse> arrays;  ///< Empty, unless it can run on copies of them.
  int words;                         ///< In its record.
  int loops;
  int shared_loops;
  int lanes_loop;  ///< Which of them fills the lanes, from 0; -1 if none does.
  int lanes;       ///< The fewest elements in one instruction on the widest type.
  bool has_checks;
  bool transposes;
  bool folds_columns;
  bool is_flat;
  bool can_stream;
  const char* pack;
  const char* instructions;
};

/// Runs the nest, unless the planner should run the statement instead; it then says why. After a
/// check of data has failed, the destination is as it was, unless it `is_fresh`.
Refusal drive(const Traits& traits, const Guard& guard, const Word* record, Call& call,
              const Cpu& executor, bool is_fresh);

/// What `drive` would do.
Verdict judge(const Traits& traits, const Guard& guard, const Word* record, const Call& call,
              const Cpu& executor);

}  // namespace weft::detail::nest
