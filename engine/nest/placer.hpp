// Cuts a statement into stages, and gives each the outermost loop in which it can be computed.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/engine/nest/outline.hpp>
#include <weft/engine/nest/pairs.hpp>
#include <weft/engine/nest/subtree_facts.hpp>

namespace weft::detail::nest {

/// For each site, 0; or else 1 more than the depth of the loop in which it is to be kept in a
/// buffer, since several loops inside that one read it.
struct KeptSites {
  int levels[most_sites]{};
};

/// Whether a site in the loop `home` is worth computing once for each row, should it turn out to be
/// a column. Only a slow function of one array is likely enough to be that. What is costly leaves
/// the statement to the planner in that case.
constexpr bool is_slow_column(const Outline& outline, const Forest& forest, int site, int home) {
  const SiteFacts& own = forest.vertices[site].facts;
  const SubtreeFacts& subtree = forest.subtrees[site];
  const bool has_one_store = forest.vertices[forest.size - 1].arity == 1;
  return own.is_slow && own.may_be_column && !subtree.is_costly && subtree.arrays == 1 &&
         has_one_store && outline.loops[home].lanes == home &&
         outline.loops[home].axis == last_long_axis(own.binding);
}

/// Fills in the loops, the stages and the uses of an outline.
class Placer {
 public:
  constexpr Placer(Outline& outline, const Forest& forest, const KeptSites& kept,
                   bool may_transpose)
      : out_(outline), forest_(forest), kept_(kept), may_transpose_(may_transpose) {}

  constexpr void place_statement() {
    const int root = forest_.size - 1;
    out_.loop_count = 1;
    add_stage(root, 0, false, facts(forest_.vertices[root].children[0]).binding);
  }

 private:
  [[nodiscard]] constexpr const SiteFacts& facts(int site) const {
    return forest_.vertices[site].facts;
  }

  [[nodiscard]] constexpr AxisSet axes_around(int loop) const {
    return loop == 0 ? 0 : set_of(out_.loops[loop].axis) | axes_around(out_.loops[loop].parent);
  }

  /// The innermost loop, at or around `loop`, over one of `axes`.
  [[nodiscard]] constexpr int home_of(AxisSet axes, int loop) const {
    while (loop != 0 && (set_of(out_.loops[loop].axis) & axes) == 0) loop = out_.loops[loop].parent;
    return loop;
  }

  /// Whether lanes along `axis` would cut across the rows of a reduction under `site` that runs
  /// for each index of `axes`. That reduction then takes the lanes itself.
  [[nodiscard]] constexpr bool folds_rows(int site, AxisSet axes, Axis axis, int depth) const {
    const Vertex& vertex = forest_.vertices[site];
    const SubtreeFacts& subtree = forest_.subtrees[site];
    if (vertex.facts.kind != SiteKind::statement && (subtree.axes & axes) != axes) {
      if (!subtree.is_long_fold || (long_axes(vertex.facts.folded) & set_of(axis)) == 0)
        return false;
    } else if (subtree.is_long_fold) {
      return (subtree.crossed & set_of(axis)) != 0;
    }
    for (int i = 0; i != vertex.arity; ++i) {
      const int child = vertex.children[i];
      const bool is_outside = kept_.levels[child] != 0 && kept_.levels[child] <= depth;
      if (!is_outside && (forest_.subtrees[child].axes & axes) == axes &&
          folds_rows(child, axes, axis, depth)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] constexpr bool has_pairs(const Stage& stage, AxisSet axes) const {
    const Vertex& vertex = forest_.vertices[stage.site];
    if (stage.is_buffer) return nest::has_pairs(forest_.vertices, stage.site, axes);
    for (int i = 0; i != vertex.arity; ++i) {
      if (nest::has_pairs(forest_.vertices, vertex.children[i], axes)) return true;
    }
    return false;
  }

  constexpr int add_loop(int stage, int parent, Axis axis, bool takes_lanes) {
    const int loop = out_.loop_count++;
    const Loop& outer = out_.loops[parent];
    out_.loops[loop] = {axis, parent, stage, outer.depth + 1, takes_lanes ? loop : outer.lanes};
    ++out_.stages[stage].loops;
    return loop;
  }

  /// Gives a stage a loop for each long axis of `own`, and the lanes to the last if that suits.
  /// Across a table of pairs that loop goes first, so that rows are transposed once.
  constexpr void add_loops(int number, Binding own) {
    Stage& stage = out_.stages[number];
    const Axis last = last_long_axis(own);
    stage.first_loop = out_.loop_count;
    if (last == 0) return;
    const AxisSet axes = axes_around(stage.home) | long_axes(own);
    const bool is_free = out_.loops[stage.home].lanes == 0;
    const bool has_rows = is_free && folds_rows(stage.site, axes, last, std::popcount(axes));
    const bool transposes = has_rows && may_transpose_ &&
                            (number == 0 || long_axes(own) == set_of(last)) &&
                            has_pairs(stage, axes);
    int loop = transposes ? add_loop(number, stage.home, last, true) : stage.home;
    if (transposes) out_.loops[loop].transposes = true;
    for (int slot = 0; slot != max_rank; ++slot) {
      const Axis axis = axis_at(own, slot);
      if (!is_long(axis) || (transposes && axis == last)) continue;
      loop = add_loop(number, loop, axis, axis == last && is_free && !has_rows);
    }
  }

  constexpr int add_stage(int site, int home, bool is_buffer, Binding own) {
    if (out_.stage_count == most_stages || out_.loop_count + max_rank > most_loops ||
        out_.use_count == most_uses) {
      out_.refusal = Refusal::too_large;
      return 0;
    }
    const int number = out_.stage_count++;
    Stage& stage = out_.stages[number];
    stage = {.site = site, .home = home, .is_buffer = is_buffer, .body = out_.use_count++};
    add_loops(number, own);
    stage.words = stage.rest_word() + 1;
    out_.uses[stage.body] = {site, stage.inner_loop(), number};
    if (is_buffer && forest_.subtrees[site].is_long_fold) {
      refer(stage.body, stage.inner_loop(), false);
    } else {
      inline_use(stage.body);
    }
    out_.order[finished_++] = number;
    return number;
  }

  /// Has a use read the stage of its site in the loop `home`.
  constexpr void refer(int use, int home, bool is_buffer) {
    const int site = out_.uses[use].site;
    int number = 1;
    const auto is_it = [&](const Stage& stage) {
      return stage.site == site && stage.home == home && stage.is_buffer == is_buffer;
    };
    while (number != out_.stage_count && !is_it(out_.stages[number])) ++number;
    if (number == out_.stage_count) {
      const Binding own =
          is_buffer ? only(facts(site).binding, ~axes_around(home)) : facts(site).folded;
      number = add_stage(site, home, is_buffer, own);
    }
    out_.uses[use].stage = number;
    reserve(use, is_buffer ? out_.stages[number].buffer_words() : 1);
  }

  constexpr void reserve(int use, int words) {
    int& taken = out_.stages[out_.uses[use].consumer].words;
    out_.uses[use].offset = taken;
    taken += words;
  }

  constexpr void inline_use(int number) {
    Use& use = out_.uses[number];
    const Vertex& vertex = forest_.vertices[use.site];
    if (out_.use_count + vertex.arity > most_uses) out_.refusal = Refusal::too_large;
    if (out_.refusal != Refusal::none) return;
    reserve(number, vertex.facts.words);
    use.binding = vertex.facts.binding;
    use.first_child = out_.use_count;
    out_.use_count += vertex.arity;
    for (int i = 0; i != vertex.arity; ++i) {
      out_.uses[use.first_child + i] = {vertex.children[i], use.loop, use.consumer};
      place(use.first_child + i);
    }
  }

  /// The loop in which the values of a use are to be put in a buffer; its `home` if in none.
  [[nodiscard]] constexpr int buffer_loop(const Use& use, int home) const {
    const SubtreeFacts& subtree = forest_.subtrees[use.site];
    const Loop& lanes = out_.loops[out_.loops[home].lanes];
    const bool is_transposed = facts(use.site).kind == SiteKind::array && lanes.transposes &&
                               (subtree.crossed & set_of(lanes.axis)) != 0;
    const int level = kept_.levels[use.site];
    int chosen = home;
    for (int loop = home; loop != 0; loop = out_.loops[loop].parent) {
      const Loop& each = out_.loops[loop];
      const bool repeats = (set_of(each.axis) & subtree.axes) == 0;
      const Stage& owner = out_.stages[each.owner];
      const bool calls_again =
          subtree.has_function && !owner.is_buffer && facts(owner.site).may_repeat;
      if (calls_again || (repeats && (subtree.is_costly || subtree.is_slow)) ||
          (level != 0 && each.depth >= level) ||
          (is_transposed && each.depth > lanes.depth && each.owner != lanes.owner)) {
        chosen = each.parent;
      }
    }
    return chosen == home ? home : home_of(subtree.axes, chosen);
  }

  /// Whether the value of a use is worth keeping in `home`, or has to be.
  [[nodiscard]] constexpr bool is_stage(const Use& use, int home) const {
    const SubtreeFacts& subtree = forest_.subtrees[use.site];
    const SiteFacts& own = facts(use.site);
    if (subtree.is_long_fold || own.is_check || own.is_let || own.kind == SiteKind::store)
      return true;
    // Such a stage can rest, if its operands turn out to be broadcast along those rows.
    if (own.is_costly && out_.loops[home].owner == 0 && out_.loops[home].lanes == 0) return true;
    const Use& body = out_.uses[out_.stages[use.consumer].body];
    const bool is_stored =
        facts(body.site).kind == SiteKind::store && &use == &out_.uses[body.first_child];
    if (!is_stored && is_slow_column(out_, forest_, use.site, home)) return true;
    const bool is_shuffled = own.kind == SiteKind::array && subtree.is_heavy &&
                             last_long_axis(own.binding) == out_.lane_axis(use.loop);
    if (!subtree.computes && !is_shuffled) return false;
    return home != use.loop || (subtree.is_heavy && subtree.readers > 1);
  }

  constexpr void place(int number) {
    const Use& use = out_.uses[number];
    const int home = home_of(forest_.subtrees[use.site].axes, use.loop);
    if (const int loop = buffer_loop(use, home); loop != home) {
      refer(number, loop, true);
    } else if (is_stage(use, home)) {
      refer(number, home, false);
    } else {
      inline_use(number);
    }
  }

  Outline& out_;
  const Forest& forest_;
  const KeptSites& kept_;
  bool may_transpose_;
  int finished_ = 0;
};

}  // namespace weft::detail::nest
