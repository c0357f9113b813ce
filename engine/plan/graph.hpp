// The stages of one statement, with slices carried down to the leaves and equal stages merged.
#pragma once

#include <cstdint>

#include <weft/engine/lower/flat_node.hpp>
#include <weft/engine/plan/sharing.hpp>
#include <weft/kernels/ir/loop.hpp>

namespace weft::detail {

/// One input of a stage. The result of another stage counts as a row-major array of its extents.
struct StageInput {
  enum class Kind : std::uint8_t { memory, counter, stage, kept };

  Kind kind = Kind::memory;
  ElementType type{};
  int stage = 0;  ///< For a `let` that an earlier statement has kept, the number of its scratch.
  const void* data = nullptr;
  Layout layout;  ///< Over the axes of the stage that reads it.
  Line line{};

  friend bool operator==(const StageInput&, const StageInput&) = default;
};

/// For a stage that checks data: `report(node)` finds the first bad element and throws its error.
struct DataCheck {
  void (*report)(const void* node) = nullptr;
  const void* node = nullptr;
};

/// One kernel or fold, and its inputs. Its extents cover only the elements that are read, and are 1
/// along each axis where none of its inputs varies.
struct Stage {
  const Kernel* kernel = nullptr;
  ElementType type{};
  PerAxis extents{};
  List<StageInput, 8> inputs;
  List<Word, 6> constants;
  int planned = 0;                   ///< See `KernelCall::planned`.
  bool is_shared = false;            ///< Whether it may not be computed twice.
  bool is_kept = false;              ///< Whether later statements read its result.
  const FoldKernel* fold = nullptr;  ///< For a reduction of its one input, in place of `kernel`.
  unsigned reduced = 0;
  DataCheck check{};
  /// Whether all of it is computed, and kept, before anything is written.
  bool runs_first = false;
  index_t line = 0;  ///< For a line stage, the length of its result's last axis; `extents` has 1.

  /// Its extents, with 1 for those that it reduces.
  [[nodiscard]] PerAxis result_extents() const;
};

/// Each stage comes after those that it reads. The last has the extents of the destination.
using Graph = List<Stage, 8>;

/// The stages that compute the source of `assignment`, which is number `statement` of those that
/// are evaluated together. They are of no use if `sharing` then asks for a restart.
Graph build_graph(const Assignment& assignment, int statement, bool check_data, Sharing& sharing);

/// The strides of a row-major array with these extents; 0 along an axis of extent 1.
PerAxis slot_strides(const PerAxis& extents);

}  // namespace weft::detail
