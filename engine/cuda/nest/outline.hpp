// The outline of one kernel of a nest: its loops, and what is computed in each. It follows from
// types alone. kernels/cuda/nest/layout.hpp has the words.
//
// A kernel writes a statement's destinations, or else the scratch of one *hoisted* subtree, which
// later kernels read as an array.
#pragma once

#include <cstdint>

#include <weft/engine/nest/refusal.hpp>
#include <weft/engine/nest/subtree_facts.hpp>
#include <weft/kernels/cuda/nest/layout.hpp>

namespace weft::detail::cuda {

inline constexpr int most_loops = 16;
inline constexpr int most_stages = 48;
inline constexpr int most_uses = 240;
/// The most instances of a stage within one of the stage around it.
inline constexpr int most_instances = 8;
/// The most values that stay in registers from one loop over a row to the next.
inline constexpr int most_kept = 2;

/// Loop 0 is the one over rows.
struct LoopOutline {
  Binding order = 0;  ///< Its axes from the first slot on, outermost first.
  int parent = 0;
  int owner = 0;  ///< The fold whose loop it is; 0 for the rows and for the loop of the stores.
  int depth = 0;
  bool is_innermost = true;
  bool has_positions = false;  ///< Whether its fold needs its axes to stay in order.

  Axis lane_axis = 0;  ///< Its own last axis, or that of the rows, or none.
  int lanes = 1;
  int steps = 1;
  int groups = 1;
  bool may_transpose = false;
  bool keeps = false;  ///< Whether it has a kept value.

  [[nodiscard]] constexpr AxisSet axes() const { return nest::long_axes(order); }
  [[nodiscard]] constexpr bool has_own_lanes() const {
    return (nest::set_of(lane_axis) & axes()) != 0;
  }
};

/// Stage 0 stands for the kernel itself.
struct StageOutline {
  int site = 0;
  int home = 0;  ///< The loop in which it is computed.
  int loop = 0;  ///< Its own, if it is a long fold.
  int body = 0;  ///< The use of its site that computes it.
  int capacity = 1;
  int phase = 0;        ///< The longest chain of reductions over rows that it waits for.
  unsigned stores = 0;  ///< A bit for each store that reads it.
  bool is_store = false;
  /// Whether it is a row's scalar that reads no memory, checks nothing and calls no user's
  /// function.
  bool is_arithmetic = false;
  bool is_checked = false;  ///< Whether the checks of data need it.
  /// Whether it may run before a store that should come first.
  bool is_early = false;
};

/// One place at which a site occurs in a stage.
struct UseOutline {
  int site = 0;
  int loop = 0;
  int consumer = 0;  ///< That stage.
  int parent = 0;    ///< The use that it is a child of; 0 for the body of a stage.
  int stage = 0;     ///< The stage that gives its value; 0 if none does.
  int first_child = 0;
  int kept = -1;  ///< Its bit in `Phase::reused`, if it has one.
  bool is_first_kept = false;
  bool is_hoisted = false;
  /// Whether nothing beside it can give its loop more indices than it has elements.
  bool is_alone = false;

  [[nodiscard]] constexpr bool is_inlined() const { return stage == 0 && !is_hoisted; }
};

/// What compiled code needs to know of a kernel.
struct KernelFacts {
  int most_threads = block_size;
  int blocks_at_once = 1;
  int lanes = 1;
  int kept_steps = 0;  ///< The steps of a row that its registers hold; 0 if it keeps nothing.
  int store_phase = 0;
  int store_loop = 0;  ///< 0 if its stores have no more axes than the rows.
  bool has_checks = false;
  bool has_functions = false;
};

struct Outline {
  nest::Refusal refusal = nest::Refusal::none;
  KernelFacts facts;
  int loop_count = 1;
  int stage_count = 1;
  int use_count = 1;
  int kept_count = 0;
  LoopOutline loops[most_loops]{};
  StageOutline stages[most_stages]{};
  UseOutline uses[most_uses]{};
  /// The stages after the first, each after those that it reads.
  int order[most_stages]{};
  int kept_uses[most_kept]{};  ///< The first use of each kept value.

  /// The axes of `loop` and of those around it.
  [[nodiscard]] constexpr AxisSet axes_around(int loop) const {
    return loops[loop].axes() | (loop == 0 ? 0 : axes_around(loops[loop].parent));
  }
};

/// What holds for a site in all the kernels of a statement.
enum class Treatment : std::uint8_t { usual, inlined, hoisted };

/// The sites of a statement, and how each is treated.
struct SiteTable {
  constexpr SiteTable(const nest::Vertex* vertices, int count) : forest(vertices, count) {}

  [[nodiscard]] constexpr const nest::SiteFacts& facts(int site) const {
    return forest.vertices[site].facts;
  }
  [[nodiscard]] constexpr const nest::SubtreeFacts& subtree(int site) const {
    return forest.subtrees[site];
  }
  [[nodiscard]] constexpr int statement() const { return forest.size - 1; }

  nest::Forest forest;
  Treatment treatments[nest::most_sites]{};
};

}  // namespace weft::detail::cuda
