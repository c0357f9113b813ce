// Cuts the tree of one kernel into stages, and gives each its loop.
#pragma once

#include <bit>

#include <weft/engine/cuda/nest/outline.hpp>

namespace weft::detail::cuda {

/// The long axes of `binding` that are in `axes`, as the order of a loop. `last` goes to its end.
constexpr Binding order_of(Binding binding, AxisSet axes, Axis last = 0) {
  Binding order = 0;
  int count = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    const Axis axis = nest::axis_at(binding, slot);
    if ((nest::set_of(axis) & axes) != 0 && axis != last) order |= nest::in_slot(axis, count++);
  }
  return last == 0 ? order : order | nest::in_slot(last, count);
}

/// Fills in the loops, the stages and the uses of an outline. It marks as hoisted what cannot be
/// computed in this kernel, and must then be run again.
class Placer {
 public:
  constexpr Placer(Outline& outline, SiteTable& sites) : out_(outline), sites_(sites) {}

  /// `root` is the statement, or a hoisted site.
  constexpr void place_kernel(int root) {
    const nest::Vertex& vertex = sites_.forest.vertices[root];
    const bool is_statement = root == sites_.statement();
    const Binding all = sites_.facts(is_statement ? vertex.children[0] : root).binding;
    root_ = root;
    choose_rows(all);
    const Binding rest = order_of(all, ~out_.loops[0].axes());
    if (rest != 0) out_.facts.store_loop = add_loop(0, 0, rest);
    if (!is_statement) add_stage(root, out_.facts.store_loop, true);
    for (int i = 0; is_statement && i != vertex.arity; ++i) {
      add_stage(vertex.children[i], out_.facts.store_loop, true);
    }
  }

 private:
  /// The rows are the axes that a reduction keeps. Its lanes run across it, along one of those, if
  /// its largest array ends with that.
  constexpr void choose_rows(Binding all) {
    const int fold = widest_fold(root_, nest::long_axes(all));
    if (fold < 0) return;
    const AxisSet rows = sites_.subtree(fold).axes;
    const Axis last = nest::last_long_axis(widest_array(fold));
    const Axis across = (nest::set_of(last) & rows) != 0 ? last : 0;
    out_.loops[0].order = order_of(all, rows, across);
    out_.loops[0].lane_axis = across;
  }

  /// Of the outermost folds under `site` whose results or operands have just the axes `all`, one
  /// that keeps the most; -1 if there is none.
  [[nodiscard]] constexpr int widest_fold(int site, AxisSet all) const {
    const nest::Vertex& vertex = sites_.forest.vertices[site];
    const AxisSet axes = sites_.subtree(site).axes;
    if (is_hoisted(site)) return -1;
    if (sites_.subtree(site).is_long_fold) {
      return axes == all || (axes | nest::long_axes(vertex.facts.folded)) == all ? site : -1;
    }
    int widest = -1;
    for (int i = 0; i != vertex.arity; ++i) {
      const int fold = widest_fold(vertex.children[i], all);
      if (fold >= 0 && (widest < 0 || rank_of_site(fold) > rank_of_site(widest))) widest = fold;
    }
    return widest;
  }

  [[nodiscard]] constexpr int rank_of_site(int site) const {
    return std::popcount(sites_.subtree(site).axes);
  }

  /// The axes of the array or the sampler under `site` that has the most long ones.
  [[nodiscard]] constexpr Binding widest_array(int site) const {
    const nest::Vertex& vertex = sites_.forest.vertices[site];
    if (vertex.arity == 0 || is_hoisted(site)) return vertex.facts.binding;
    Binding widest = 0;
    for (int i = 0; i != vertex.arity; ++i) {
      const Binding child = widest_array(vertex.children[i]);
      if (std::popcount(nest::long_axes(child)) > std::popcount(nest::long_axes(widest)))
        widest = child;
    }
    return widest;
  }

  [[nodiscard]] constexpr bool is_hoisted(int site) const {
    return site != root_ && sites_.treatments[site] == Treatment::hoisted;
  }

  constexpr int add_loop(int owner, int parent, Binding order) {
    out_.loops[parent].is_innermost = false;
    out_.loops[out_.loop_count] = {order, parent, owner, out_.loops[parent].depth + 1};
    return out_.loop_count++;
  }

  constexpr bool has_room(int uses) {
    if (out_.stage_count == most_stages || out_.loop_count == most_loops ||
        out_.use_count + uses > most_uses) {
      out_.refusal = nest::Refusal::too_large;
    }
    return out_.refusal == nest::Refusal::none;
  }

  /// The body of a hoisted site's store is a use of that site itself.
  constexpr int add_stage(int site, int home, bool is_store) {
    if (!has_room(1)) return 0;
    const int number = out_.stage_count++;
    StageOutline& stage = out_.stages[number];
    stage = {.site = site, .home = home, .body = out_.use_count++, .is_store = is_store};
    const bool is_fold = !is_store && sites_.subtree(site).is_long_fold;
    if (is_fold) {
      stage.loop = add_loop(number, home, order_of(sites_.facts(site).folded, ~0U));
      out_.loops[stage.loop].has_positions = sites_.facts(site).has_positions;
    }
    out_.uses[stage.body] = {.site = site, .loop = is_fold ? stage.loop : home, .consumer = number};
    out_.uses[stage.body].is_alone = is_store || is_fold;
    if (is_store && site == root_) {
      place(stage.body);
    } else {
      inline_use(stage.body);
    }
    out_.order[finished_++] = number;
    return number;
  }

  constexpr void inline_use(int number) {
    UseOutline& use = out_.uses[number];
    const nest::Vertex& vertex = sites_.forest.vertices[use.site];
    if (!has_room(vertex.arity)) return;
    use.first_child = out_.use_count;
    out_.use_count += vertex.arity;
    int varying = 0;
    for (int i = 0; i != vertex.arity; ++i) {
      varying += sites_.facts(vertex.children[i]).binding != 0 ? 1 : 0;
    }
    for (int i = 0; i != vertex.arity; ++i) {
      out_.uses[use.first_child + i] = {vertex.children[i], use.loop, use.consumer, number};
      out_.uses[use.first_child + i].is_alone = use.is_alone && varying == 1;
      place(use.first_child + i);
    }
  }

  /// Whether computing a site in `home` would repeat costly work. Every thread of a team computes
  /// its row's scalars anyway, so those do not count.
  [[nodiscard]] constexpr bool would_repeat(int site, int home) const {
    const nest::SubtreeFacts& subtree = sites_.subtree(site);
    const bool is_broadcast = (out_.axes_around(home) & ~subtree.axes) != 0;
    return is_broadcast && (home == 0 ? subtree.is_long_fold : subtree.is_costly);
  }

  [[nodiscard]] constexpr bool is_stage(const UseOutline& use, int home) const {
    const nest::SubtreeFacts& subtree = sites_.subtree(use.site);
    const nest::SiteFacts& own = sites_.facts(use.site);
    if (subtree.is_long_fold || own.is_check || own.is_let) return true;
    if (subtree.computes && home != use.loop) return true;
    return subtree.is_costly && subtree.readers > 1 && use.site != root_ &&
           sites_.treatments[use.site] != Treatment::inlined;
  }

  constexpr void place(int number) {
    UseOutline& use = out_.uses[number];
    int home = use.loop;
    while (home != 0 && (out_.loops[home].axes() & sites_.subtree(use.site).axes) == 0) {
      home = out_.loops[home].parent;
    }
    if (would_repeat(use.site, home)) sites_.treatments[use.site] = Treatment::hoisted;
    if (is_hoisted(use.site)) {
      use.is_hoisted = true;
    } else if (is_stage(use, home)) {
      use.stage = stage_of(use.site, home);
    } else {
      inline_use(number);
    }
  }

  constexpr int stage_of(int site, int home) {
    for (int number = 1; number != out_.stage_count; ++number) {
      const StageOutline& stage = out_.stages[number];
      if (stage.site == site && stage.home == home && !stage.is_store) return number;
    }
    return add_stage(site, home, false);
  }

  Outline& out_;
  SiteTable& sites_;
  int root_ = 0;
  int finished_ = 0;
};

}  // namespace weft::detail::cuda
