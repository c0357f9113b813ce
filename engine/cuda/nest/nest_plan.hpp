// What the guard learns of a statement: its launches in order, its scratch, and the memory that it
// reads. Making one needs no GPU.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <weft/engine/cuda/nest/outline.hpp>
#include <weft/engine/cuda/runtime/grid.hpp>
#include <weft/engine/lower/flat_node.hpp>

namespace weft::detail {
struct Loop;
}  // namespace weft::detail

namespace weft::detail::cuda {

/// How the blocks of a kernel's launches are made up.
struct Seating {
  Grid grid;  ///< Without the splits.
  int team = 1;
  int team_mask = 0;
  int splits = 1;
  bool holds_rows = false;  ///< Whether a team holds its row at once, alike in all its loops.
};

/// One kernel of a nest, ready to launch but for the address of the scratch.
struct KernelRun {
  const void* entry = nullptr;
  Phase* phase = nullptr;  ///< The start of its argument.
  const Outline* outline = nullptr;
  Seating seating;
  unsigned fold_phases = 0;  ///< A bit for each phase that comes before that of its stores.
  bool transposes = false;
};

/// A kernel, or else a stretched subtree that the planner computes into scratch.
struct NestStep {
  KernelRun kernel;
  FlatNode stretched{};
  index_t offset = 0;
};

/// When a kernel reads an array, as against the statement's stores.
enum class ReadTime : std::uint8_t {
  in_turn,  ///< After the stores before its own.
  early,    ///< Perhaps before those.
  hoisted,  ///< Before all of them.
};

/// Stands for the axes of an array of which any element may be read at any index.
inline constexpr Binding any_binding = ~Binding{0};

/// A node, and how to tell whether another of its type has the same values.
struct NodeIdentity {
  const void* scope;  ///< Only nodes with one scope are compared, and those have one type.
  const void* node;
  bool (*are_same)(const void* a, const void* b);
};

class NestPlan {
 public:
  /// With a detour, the one store writes to scratch, which is then copied to its destination.
  NestPlan(std::span<const FlatNode> destinations, bool is_fresh, bool has_detour);

  void refuse(nest::Refusal reason) {
    if (refusal == nest::Refusal::none) refusal = reason;
  }

  /// The number that has been remembered for such a node, or -1.
  [[nodiscard]] index_t recall(const NodeIdentity& identity) const;
  void remember(const NodeIdentity& identity, index_t number);

  /// Adds a step that has the planner compute `source` into the scratch at `offset`.
  void add_stretched(const FlatNode& source, index_t offset);

  /// Room for a kernel's argument, which lasts as long as the plan.
  void* new_argument(std::size_t bytes);
  /// The offset of a new array in the scratch.
  index_t new_scratch(Extents extents, index_t element_bytes);

  /// Refuses the statement if a store could harm this read.
  void note_read(const FlatNode& array, Binding binding, ReadTime time);
  /// The same for a read of a destination at the indices of its store.
  void note_read_in_place(ReadTime time);
  /// Whether a store may change what a later one reads.
  [[nodiscard]] bool has_order() const { return targets.size() > 1 && !is_fresh_; }

  std::span<const FlatNode> targets;
  std::array<Binding, nest::most_children> target_bindings{};
  nest::Refusal refusal = nest::Refusal::none;
  std::vector<NestStep> steps;  ///< The last is the kernel of the stores.
  std::vector<const void*> reads;
  index_t scratch_bytes = 0;
  std::vector<index_t*> scratch_offsets;  ///< To each of these the address of the scratch is added.
  index_t detour = -1;                    ///< Its offset in the scratch, if there is one.
  int reads_in_place = 0;
  bool has_checks = false;
  bool is_masked = false;
  /// Whether an operand that overlaps a destination is so small that a copy of it beats a detour.
  bool has_small_overlap = false;

 private:
  struct Known {
    NodeIdentity identity;
    index_t number;
  };

  struct Footprint {
    index_t first;
    index_t last;
  };

  static Footprint footprint_of(const FlatNode& array);
  [[nodiscard]] bool meets_target(const FlatNode& array, Footprint footprint,
                                  std::size_t place) const;

  bool is_fresh_;
  Footprint footprints_[nest::most_children];
  std::size_t footprint_count_ = 0;
  std::vector<Known> known_;
  alignas(16) std::byte room_[4096];
  std::size_t used_ = 0;
  std::vector<std::vector<std::byte>> more_room_;
};

/// Whether an axis has one element several times, as after `broadcast_to`.
bool repeats_elements(const FlatNode& array);

/// A loop over `array`, and that as its operand.
Loop loop_over(const FlatNode& array);

}  // namespace weft::detail::cuda
