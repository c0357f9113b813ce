// Shares out a thread's registers: what it keeps of a row, and how large its tiles are.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/engine/cuda/nest/outline.hpp>

namespace weft::detail::cuda {

/// Of a thread's 64 registers, these bytes are for values, and the rest for indices and addresses.
inline constexpr int value_bytes = 160;
/// Of those, the copy of a patch takes these, and so does a reduction around a loop.
inline constexpr int outer_bytes = 32;
/// The elements of an array that a thread should take at once: four loads of 128 bits.
inline constexpr int tile_elements = 16;
/// Beyond this work in a tile, more steps would only make the code longer.
inline constexpr int most_tile_work = 480;

class RegisterPlanner {
 public:
  constexpr RegisterPlanner(Outline& outline, const SiteTable& sites)
      : out_(outline), sites_(sites) {}

  constexpr void plan() {
    choose_lanes();
    // Where rows are only reduced, a smaller team that reads them again from cache does less work.
    if (!is_across() && out_.facts.store_loop != 0) choose_kept();
    bool is_light = !out_.facts.has_functions;
    for (int loop = 0; loop != out_.loop_count; ++loop) is_light = size_tiles(loop) && is_light;
    const int threads = is_light ? largest_block : largest_block / 2;
    out_.facts.most_threads = out_.facts.store_phase != 0 && !is_across() ? threads : block_size;
    out_.facts.blocks_at_once = threads / out_.facts.most_threads;
  }

 private:
  [[nodiscard]] constexpr bool is_across() const { return out_.loops[0].lane_axis != 0; }

  [[nodiscard]] constexpr bool is_array(const UseOutline& use) const {
    return use.is_hoisted || sites_.facts(use.site).kind == nest::SiteKind::array;
  }

  /// A vector is 128 bits of the widest array, and at least one block of Philox.
  constexpr void choose_lanes() {
    int widest = 0;
    int narrowest = 8;
    int need = 0;
    for (int number = 1; number != out_.use_count; ++number) {
      const UseOutline& use = out_.uses[number];
      const nest::SiteFacts& own = sites_.facts(use.site);
      need = std::max(need, bytes_needed(number));
      if (own.draws) narrowest = std::min(narrowest, 4);
      const bool is_stored = use.parent == 0 && out_.stages[use.consumer].is_store;
      if (!(is_array(use) || is_stored) || !varies(use)) continue;
      const int bytes = use.is_hoisted || (is_stored && own.kind != nest::SiteKind::store)
                            ? own.widest
                            : own.narrowest;
      widest = std::max(widest, bytes);
      narrowest = std::min(narrowest, bytes);
    }
    int lanes = widest == 0 || widest > 4 || is_across() ? 4 : 16 / widest;
    if (widest == 8 && narrowest == 8) lanes = 2;
    while (lanes != 1 && lanes * need > 2 * value_bytes) lanes /= 2;
    // Across a reduction, each lane has its own scalars of a row.
    while (is_across() && lanes != 1 && lanes * demand_of(0).bytes > value_bytes / 4) lanes /= 2;
    out_.facts.lanes = lanes;
  }

  /// Whether a use has other values in each step of its loop.
  [[nodiscard]] constexpr bool varies(const UseOutline& use) const {
    return (sites_.subtree(use.site).axes & out_.loops[use.loop].axes()) != 0;
  }

  /// What one lane of a site takes. An array stays as narrow as it is in memory, unless it has
  /// short axes, whose elements are taken apart.
  [[nodiscard]] constexpr int bytes_of(int site) const {
    const nest::SiteFacts& own = sites_.facts(site);
    if (own.kind == nest::SiteKind::pass) return bytes_of(sites_.forest.vertices[site].children[0]);
    const bool is_packed = own.kind == nest::SiteKind::array && nest::width_of(own.binding) == 1;
    const int stored = own.kind == nest::SiteKind::array ? own.narrowest : own.widest;
    const int bytes = is_packed ? stored : std::max(stored, 4);
    // A division calls a function for rare arguments, which needs registers of its own.
    if (own.is_slow) return 2 * bytes * nest::width_of(own.binding);
    return (own.draws ? 8 : bytes) * nest::width_of(own.binding);
  }

  /// The bytes that one lane needs at once to compute a use, with its children from left to right.
  [[nodiscard]] constexpr int bytes_needed(int number) const {
    const UseOutline& use = out_.uses[number];
    const bool is_fold = sites_.subtree(use.site).is_long_fold && use.is_inlined();
    if (use.stage != 0 || (!varies(use) && !is_fold) || (use.kept >= 0 && is_array(use))) return 0;
    int need = is_fold || use.kept >= 0 ? 0 : bytes_of(use.site);
    int held = 0;
    for (int i = 0; use.is_inlined() && i != sites_.forest.vertices[use.site].arity; ++i) {
      const int child = use.first_child + i;
      const int own = bytes_needed(child);
      need = std::max(need, held + own);
      if (own != 0 && out_.uses[child].kept < 0) held += bytes_of(out_.uses[child].site);
    }
    return need;
  }

  /// Keeps what several loops over a row read, from the last sites down, since a costly result
  /// spares its operands too.
  constexpr void choose_kept() {
    int bytes = 0;
    bool has_long_formula = false;
    for (int site = sites_.statement(); site >= 0 && out_.kept_count != most_kept; --site) {
      const nest::SiteFacts& own = sites_.facts(site);
      const bool is_costly = own.kind == nest::SiteKind::operation && own.is_costly;
      if (!is_costly && own.kind != nest::SiteKind::array) continue;
      if (nest::width_of(own.binding) != 1 || !keep(site)) continue;
      bytes += std::max(own.widest, 4);
      has_long_formula = has_long_formula || own.work > costly_work;
    }
    if (bytes == 0) return;
    const int elements = bytes > 8 ? tile_elements / (has_long_formula ? 4 : 2) : tile_elements;
    out_.facts.kept_steps = std::max(elements / out_.facts.lanes, 1);
  }

  /// Marks one use of `site` in each loop, if there are several loops. Those of folds are numbered
  /// in no order, so they are taken in that of their stages.
  constexpr bool keep(int site) {
    int found[most_loops]{};
    int count = 0;
    for (int place = 0; place != out_.stage_count; ++place) {
      const int loop = place + 1 == out_.stage_count ? out_.facts.store_loop
                                                     : out_.stages[out_.order[place]].loop;
      const int use = use_to_keep(site, loop);
      if (use != 0 && (count == 0 || order_of(use) == order_of(found[0]))) found[count++] = use;
    }
    if (count < 2) return false;
    for (int i = 0; i != count; ++i) out_.uses[found[i]].kept = out_.kept_count;
    out_.uses[found[0]].is_first_kept = true;
    out_.kept_uses[out_.kept_count++] = found[0];
    return true;
  }

  [[nodiscard]] constexpr Binding order_of(int use) const {
    return out_.loops[out_.uses[use].loop].order;
  }

  [[nodiscard]] constexpr int use_to_keep(int site, int loop) const {
    const LoopOutline& own = out_.loops[loop];
    if (own.depth != 1 || !own.is_innermost || sites_.subtree(site).axes != out_.axes_around(loop))
      return 0;
    for (int number = 1; number != out_.use_count; ++number) {
      const UseOutline& use = out_.uses[number];
      if (use.site == site && use.loop == loop && use.stage == 0 && !is_spared(use)) return number;
    }
    return 0;
  }

  /// Whether a use is part of a value that an earlier loop keeps.
  [[nodiscard]] constexpr bool is_spared(const UseOutline& use) const {
    const UseOutline& parent = out_.uses[use.parent];
    return use.parent != 0 && ((parent.kept >= 0 && !parent.is_first_kept) || is_spared(parent));
  }

  /// What a loop has in registers.
  struct Demand {
    int bytes = 0;       ///< For each lane of a tile.
    int kept_bytes = 0;  ///< For each lane of a kept row.
    int work = 0;
    bool has_doubles = false;
    bool has_long_formula = false;
    bool has_instances = false;  ///< Whether one of its stages may have several.
  };

  [[nodiscard]] constexpr Demand demand_of(int loop) const {
    Demand demand;
    int stage_bytes = 0;
    for (int number = 1; number != out_.use_count; ++number) {
      const UseOutline& use = out_.uses[number];
      if (use.loop != loop || use.stage != 0) continue;
      const nest::SiteFacts& own = sites_.facts(use.site);
      const StageOutline& stage = out_.stages[use.consumer];
      demand.work +=
          (own.draws ? costly_work : own.work) * nest::width_of(own.binding | own.folded);
      if (use.kept >= 0) demand.kept_bytes += std::max(own.widest, 4);
      demand.has_doubles = demand.has_doubles || (own.widest == 8 && varies(use));
      const bool is_slow_double = own.is_costly && own.work > 4 && own.widest == 8;
      if (is_slow_double || own.work > costly_work) demand.has_long_formula = true;
      if (use.parent != 0) continue;
      demand.bytes = std::max(demand.bytes, bytes_needed(number));
      if (stage.home != loop || stage.is_store) continue;
      stage_bytes += bytes_of(stage.site) * (stage.capacity > 1 ? 3 : 1);
      demand.has_instances = demand.has_instances || stage.capacity > 1;
    }
    demand.bytes += stage_bytes;
    return demand;
  }

  /// Says whether 64 registers should do.
  constexpr bool size_tiles(int number) {
    LoopOutline& loop = out_.loops[number];
    const bool is_tiled = number != 0 && loop.is_innermost;
    if (is_across()) {
      loop.lane_axis = out_.loops[0].lane_axis;
    } else if (is_tiled) {
      loop.lane_axis = nest::last_long_axis(loop.order);
    }
    if (loop.lane_axis != 0) loop.lanes = out_.facts.lanes;
    if (!is_tiled) return true;
    const Demand demand = demand_of(number);
    loop.keeps = demand.kept_bytes != 0;
    loop.may_transpose = out_.loop_count == 2 && out_.facts.store_loop == number &&
                         nest::rank_of(loop.order) > 1 && loop.lanes > 1;
    const auto fits = [&] {
      return fixed_bytes(loop, demand) + loop.steps * step_bytes(loop, demand) <= value_bytes;
    };
    loop.steps = loop.keeps ? out_.facts.kept_steps : std::max(tile_elements / loop.lanes, 2);
    loop.steps = std::min(loop.steps, is_across() ? 8 : 4);
    while (loop.steps != 1 && (!fits() || loop.steps * loop.lanes * demand.work > most_tile_work)) {
      loop.steps /= 2;
    }
    if (loop.keeps) loop.groups = out_.facts.kept_steps / loop.steps;
    const bool is_small = loop.keeps ? fits() : step_bytes(loop, demand) <= value_bytes;
    return is_small && !demand.has_long_formula && !(loop.keeps && demand.has_instances);
  }

  /// Narrow elements are also packed for a store, and a step has an index for each outer axis.
  [[nodiscard]] constexpr int step_bytes(const LoopOutline& loop, const Demand& demand) const {
    const int indices = nest::rank_of(loop.order) - (is_across() ? 0 : 1);
    return (demand.bytes + (loop.lanes > 4 ? 1 : 0)) * loop.lanes + 4 * indices;
  }

  /// What the scalars of a row take that have several instances, and so outlive its loops.
  [[nodiscard]] constexpr int row_instance_bytes() const {
    int bytes = 0;
    for (int number = 1; number != out_.stage_count; ++number) {
      const StageOutline& stage = out_.stages[number];
      if (stage.home == 0 && stage.capacity > 1) bytes += 2 * bytes_of(stage.site);
    }
    return bytes;
  }

  /// What a loop takes however many steps it has. Long formulas have many addresses and constants.
  [[nodiscard]] constexpr int fixed_bytes(const LoopOutline& loop, const Demand& demand) const {
    if (loop.keeps) return out_.facts.kept_steps * demand.kept_bytes * loop.lanes;
    const int of_rows = is_across() ? demand_of(0).bytes * loop.lanes : 0;
    // Doubles take aligned pairs of registers, which leaves no gaps for the scalars of a row.
    const int of_instances = !is_across() && demand.has_doubles ? row_instance_bytes() : 0;
    return 2 * std::min(demand.work, 24) + of_rows + of_instances +
           (loop.may_transpose || loop.depth > 1 ? outer_bytes : 0);
  }

  Outline& out_;
  const SiteTable& sites_;
};

}  // namespace weft::detail::cuda
