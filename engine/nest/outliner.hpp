// Works out the outline of a nest, at compile time.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/engine/nest/placer.hpp>

namespace weft::detail::nest {

/// Beyond this many operations on packs, straight-line code is too long to be worth its size.
inline constexpr int most_unrolled_work = 3000;

/// A stage or an array with this many readers is guessed to be the same for all of them.
inline constexpr int many_readers = 4;

/// Beside more work than this, the masks of a narrow step cost little.
inline constexpr int most_light_work = 24;

/// Completes an outline whose stages have been placed.
class Outliner {
 public:
  constexpr Outliner(Outline& outline, const Forest& forest) : out_(outline), forest_(forest) {}

  /// Follows the reads from the stores down, to find how many instances each stage may have, and
  /// who needs it.
  constexpr void trace_reads() {
    int reads[most_stages]{1};
    int stores = 0;
    for (int place = out_.stage_count - 1; place >= 0; --place) {
      const int number = out_.order[place];
      Stage& stage = out_.stages[number];
      const SiteFacts& own = facts(stage.site);
      stage.capacity =
          std::min(reads[number] / reads[out_.loops[stage.home].owner], most_instances);
      if (own.kind == SiteKind::store) stage.stores = 1U << (most_children - stores++);
      stage.is_checked = stage.is_checked || own.is_check ||
                         (number != 0 && stage.loops != 0 && subtree(stage.site).has_check);
      // What a `let` reads is read once, for the first store that needs it.
      const unsigned readers = own.is_let ? stage.stores & (0 - stage.stores) : stage.stores;
      for (int use = 0; use != out_.use_count; ++use) {
        const int read = out_.uses[use].stage;
        if (read == 0 || out_.uses[use].consumer != number) continue;
        reads[read] += reads[number];
        out_.stages[read].stores |= readers;
        out_.stages[read].is_checked = out_.stages[read].is_checked || stage.is_checked;
      }
    }
  }

  /// Has the outermost site that several loops would each compute kept in a buffer instead. Says
  /// whether there was one.
  constexpr bool keep_one(KeptSites& kept) const {
    int chosen = -1;
    int level = 0;
    for (int number = 1; number != out_.stage_count; ++number) {
      const int site = out_.stages[number].site;
      if (site < chosen || !subtree(site).is_worth_keeping) continue;
      const int wanted = out_.loops[shared_loop(number)].depth + 1;
      const bool is_new = kept.levels[site] == 0 || wanted < kept.levels[site];
      if (wanted > out_.loops[out_.stages[number].home].depth || !is_new) continue;
      chosen = site;
      level = wanted;
    }
    if (chosen >= 0) kept.levels[chosen] = level;
    return chosen >= 0;
  }

  constexpr void finish(int register_bytes) {
    int work = 0;
    for (int use = 0; use != out_.use_count; ++use) {
      work += note_use(out_.uses[use]);
      find_original(out_.uses[use]);
    }
    if (work > most_unrolled_work) out_.refusal = Refusal::too_large;
    for (int loop = 1; loop != out_.loop_count; ++loop) finish_loop(loop, register_bytes);
    out_.shared_loops = out_.stages[0].loops;
    out_.has_costly_operation = subtree(forest_.size - 1).has_costly_operation;
    for (int place = 0; place != out_.stage_count - 1; ++place) finish_stage(out_.order[place]);
    for (int loop = 1; loop != out_.loop_count; ++loop) {
      if (out_.loops[loop].lanes == loop) weigh_row(loop);
    }
  }

 private:
  [[nodiscard]] constexpr const SiteFacts& facts(int site) const {
    return forest_.vertices[site].facts;
  }
  [[nodiscard]] constexpr const SubtreeFacts& subtree(int site) const {
    return forest_.subtrees[site];
  }

  [[nodiscard]] constexpr int common_loop(int a, int b) const {
    if (a == b) return a;
    return a > b ? common_loop(out_.loops[a].parent, b) : common_loop(a, out_.loops[b].parent);
  }

  /// The innermost loop around all the stages that compute what this one does. A `let` is also
  /// taken out of a reduction that has several instances, since each of those may read it.
  [[nodiscard]] constexpr int shared_loop(int number) const {
    const Stage& stage = out_.stages[number];
    const Stage& around = out_.stages[out_.loops[stage.home].owner];
    if (around.is_buffer && around.site == stage.site) return stage.home;
    int loop = stage.home;
    for (int outer = loop; outer != 0 && facts(stage.site).is_let;
         outer = out_.loops[outer].parent) {
      if (out_.stages[out_.loops[outer].owner].capacity > 1) loop = out_.loops[outer].parent;
    }
    for (int other = 1; other != out_.stage_count; ++other) {
      if (out_.stages[other].site == stage.site) loop = common_loop(loop, out_.stages[other].home);
    }
    return loop;
  }

  /// Counts a use towards its stage and its lanes, and gives its operations on packs.
  constexpr int note_use(const Use& use) {
    const SiteFacts& own = facts(use.site);
    const int width = width_of(own.binding) * width_of(own.folded);
    const bool is_inlined = use.stage == 0;
    if (width > most_width) out_.refusal = Refusal::too_large;
    if (is_inlined) out_.stages[use.consumer].work += own.work * width;
    if (own.draws) note_draws(use);
    if (own.is_costly && subtree(use.site).has_repeats) out_.refusal = Refusal::repeated;
    out_.has_checks = out_.has_checks || own.is_check;
    out_.has_function = out_.has_function || own.holds_function;
    out_.has_scalar_function = out_.has_scalar_function || own.is_scalar;
    if (out_.loops[use.loop].lanes != 0 && own.kind != SiteKind::statement) note_lanes(use, width);
    return is_inlined ? std::min(own.work, 20) * width : 0;
  }

  /// Tells the loop that fills the lanes what a use under it needs.
  constexpr void note_lanes(const Use& use, int width) {
    const SiteFacts& own = facts(use.site);
    Loop& lanes = out_.loops[out_.loops[use.loop].lanes];
    const bool is_along_lanes = last_long_axis(own.binding) == lanes.axis;
    const bool is_read = own.kind == SiteKind::array && is_along_lanes;
    const bool is_written = own.kind == SiteKind::store && is_along_lanes;
    lanes.width = std::max(lanes.width, width);
    lanes.shuffles = lanes.shuffles || ((is_read || is_written) && has_tuples(own.binding));
    if (use.stage != 0) return;
    // Only the innermost loop runs often enough for its registers to matter.
    const int depth = out_.loops[use.loop].depth;
    int& deepest = deepest_[out_.loops[use.loop].lanes];
    if (depth > deepest) lanes.widest = 0;
    deepest = std::max(deepest, depth);
    if (depth == deepest) lanes.widest = std::max(lanes.widest, own.widest);
    lanes.narrowest = std::min(lanes.narrowest == 0 ? 8 : lanes.narrowest, own.narrowest);
    lanes.may_read_column = lanes.may_read_column || (is_read && own.may_be_column);
  }

  /// Random words are quick to make only at consecutive indices.
  constexpr void note_draws(const Use& use) {
    const Binding binding = facts(use.site).binding;
    const int lanes = out_.loops[use.loop].lanes;
    if (lanes != 0) out_.loops[lanes].draws = true;
    if (width_of(binding) != 1 || (lanes != 0 && last_long_axis(binding) != out_.loops[lanes].axis))
      out_.refusal = Refusal::scattered_draws;
  }

  constexpr void find_original(Use& use) {
    const int lanes = out_.loops[use.loop].lanes;
    if (use.stage != 0 || lanes == 0 || facts(use.site).kind != SiteKind::array ||
        (subtree(use.site).axes & set_of(out_.loops[lanes].axis)) == 0) {
      return;
    }
    int first = 0;
    int count = 0;
    for (int other = out_.use_count - 1; other != 0; --other) {
      if (out_.uses[other].site != use.site || out_.uses[other].consumer != use.consumer) continue;
      if (count == 0 || out_.uses[other].offset < out_.uses[first].offset) first = other;
      ++count;
    }
    if (count <= many_readers) return;
    use.original = first;
    out_.loops[lanes].guesses = true;
  }

  /// A wide step has four registers, which hide the latency of a chain of operations, unless short
  /// axes give it that many already.
  constexpr void finish_loop(int number, int register_bytes) {
    Loop& loop = out_.loops[number];
    loop.may_join = number != out_.stages[loop.owner].inner_loop() && loop.lanes != number;
    if (loop.lanes != number) return;
    const int registers = loop.width == 1 ? 4 : (loop.width <= 4 ? 2 : 1);
    const int narrowest = loop.narrowest == 0 ? 4 : loop.narrowest;
    loop.widest = std::max(loop.widest, 1);
    loop.narrow = register_bytes / std::max(narrowest, 4);
    loop.wide =
        std::max({loop.narrow, std::min(register_bytes, 32) / narrowest,
                  registers * register_bytes / loop.widest, loop.draws ? register_bytes : 0});
    loop.wide = std::min(loop.wide, 64);
    out_.transposes = out_.transposes || loop.transposes;
  }

  constexpr void finish_stage(int number) {
    Stage& stage = out_.stages[number];
    Loop& home = out_.loops[stage.home];
    Stage& around = out_.stages[home.owner];
    const SiteFacts& own = facts(stage.site);
    stage.table = around.words;
    around.words += 1 + stage.capacity * stage.words;
    home.may_join = false;
    if (home.lanes != 0 && stage.capacity >= many_readers) out_.loops[home.lanes].guesses = true;
    out_.has_buffers = out_.has_buffers || stage.is_buffer;
    if (stage.home != 0 && home.owner == 0 && subtree(stage.site).is_costly) {
      // Each thread computes it anew, which a user's function could tell.
      if (!home.transposes || out_.has_function)
        out_.shared_loops = std::min(out_.shared_loops, home.depth);
      stage.may_rest = home.lanes == 0 && !out_.has_function && own.kind != SiteKind::store;
    }
    stage.may_be_column = !stage.is_buffer && is_slow_column(out_, forest_, stage.site, stage.home);
    const bool has_stores = forest_.vertices[forest_.size - 1].arity > 1;
    if (has_stores &&
        (stage.loops != 0 || own.is_check || (std::popcount(stage.stores) > 1 && !own.is_let))) {
      out_.reorders_stores = true;
    }
    if (!stage.is_buffer && stage.loops != 0) note_fold(stage);
    for (int other = 1; other != number; ++other) check_twins(stage, out_.stages[other]);
  }

  /// The work for one index of a loop, without the loops inside it.
  [[nodiscard]] constexpr int work_in(int loop) const {
    int work = 0;
    for (int number = 1; number != out_.stage_count; ++number) {
      if (out_.stages[number].inner_loop() == loop) work += out_.stages[number].work;
    }
    return work;
  }

  /// Compares a loop that fills the lanes with what else is done for each of its rows.
  constexpr void weigh_row(int number) {
    Loop& loop = out_.loops[number];
    int passes = 0;
    bool is_slowest = true;
    for (int other = 1; other != out_.loop_count; ++other) {
      if (out_.loops[other].parent != loop.parent) continue;
      ++passes;
      is_slowest =
          is_slowest && (out_.loops[other].owner == 0 || work_in(other) <= work_in(number));
    }
    loop.prefetches = passes > 1 && is_slowest && loop.parent != 0 && loop.owner != 0;
    const bool is_innermost = deepest_[number] == loop.depth;
    const int registers = (passes == 1 ? 2 : 3) + work_in(loop.parent) / 8;
    const bool has_rows = is_innermost && loop.parent != 0 && loop.width == 1;
    loop.least_row = loop.narrow * (has_rows ? std::min(registers, 8) : 1);
    if (!is_innermost && !loop.transposes) loop.least_row /= 2;
    loop.is_light = has_rows && work_in(number) <= most_light_work;
    // Work on single rows is little beside that on their pairs.
    if (out_.loops[1].transposes && out_.is_serial(number)) loop.least_row = 0;
  }

  constexpr void note_fold(const Stage& fold) {
    const int lanes = out_.loops[fold.inner_loop()].lanes;
    if (lanes != 0 && lanes != fold.inner_loop() && !out_.loops[lanes].transposes)
      out_.folds_columns = true;
  }

  /// A number for the steps in which a fold adds its terms; 0 if it adds them in turn.
  [[nodiscard]] constexpr int lanes_along(const Stage& fold) const {
    const Loop& loop = out_.loops[fold.inner_loop()];
    return (loop.wide * 128 + loop.narrow) * 2 + (loop.may_read_column ? 1 : 0);
  }

  /// Within a statement a node has one value, so a sum must not be added in two orders.
  constexpr void check_twins(const Stage& a, const Stage& b) {
    if (!facts(a.site).rounds || !facts(b.site).rounds || a.is_buffer || b.is_buffer) return;
    if (forest_.vertices[a.site].twin != forest_.vertices[b.site].twin || a.loops == 0) return;
    if (a.loops > 1 || lanes_along(a) != lanes_along(b)) out_.refusal = Refusal::read_two_ways;
  }

  Outline& out_;
  const Forest& forest_;
  /// For each loop that fills the lanes, the depth of the innermost loop in it.
  int deepest_[most_loops]{};
};

constexpr Outline outline_of(const Forest& forest, int register_bytes, bool may_transpose) {
  Outline outline;
  for (KeptSites kept;; outline = {}) {
    Placer(outline, forest, kept, may_transpose).place_statement();
    if (outline.refusal != Refusal::none) return outline;
    Outliner outliner(outline, forest);
    outliner.trace_reads();
    if (outliner.keep_one(kept)) continue;
    outliner.finish(register_bytes);
    return outline;
  }
}

/// The outline of the nest for these sites, on registers of this size.
constexpr Outline outline_of(const Vertex* vertices, int count, int register_bytes,
                             bool may_transpose) {
  if (const Refusal refusal = first_refusal(vertices, count); refusal != Refusal::none)
    return {.refusal = refusal};
  const auto needs_guess = [&](const Vertex& vertex) { return lacks_new_axis(vertices, vertex); };
  if (may_transpose && std::any_of(vertices, vertices + count, needs_guess)) {
    Vertex guessed[most_sites];
    std::copy_n(vertices, count, guessed);
    guess_pairs(guessed, count);
    const Outline outline = outline_of(Forest(guessed, count), register_bytes, true);
    if (outline.transposes && outline.refusal == Refusal::none) return outline;
    may_transpose = false;
  }
  return outline_of(Forest(vertices, count), register_bytes, may_transpose);
}

}  // namespace weft::detail::nest
