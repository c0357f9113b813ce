// A tree with its types erased. Templates write it; the compiled planner reads it.
#pragma once

#include <cstdint>

#include <weft/engine/shape/index_map.hpp>
#include <weft/engine/tree/residence.hpp>
#include <weft/kernels/ir/kernel.hpp>

namespace weft::detail {

struct StageType;

/// One node with its type erased. A stage is a list of these: one for each of its inputs, each
/// after any `reindex` or `lines` prefixes that apply to it.
struct FlatNode {
  enum class Kind : std::uint8_t {
    memory,   ///< `data` is the first element.
    counter,  ///< Not in memory: the element at an offset is that offset.
    stage,    ///< `data` is a node, and `stage` says how to compute it.
    reused,   ///< A stage that the tree holds several times; `data` identifies it.
    shared,   ///< A `let`: as `reused`, but computed only once in an evaluation.
    /// A prefix: the kernel indexes the next input along the axis in slot `covered`.
    lines,
    reindex,  ///< A prefix: `data` is an `IndexMap` for the next `covered` flat nodes.
  };

  Kind kind;
  ElementType type;
  std::uint8_t rank;
  int covered;
  const void* data;
  const index_t* extent_list;
  const index_t* stride_list;
  const StageType* stage;

  [[nodiscard]] Extents extents() const { return {extent_list, rank}; }
  [[nodiscard]] Extents strides() const { return {stride_list, rank}; }
  /// The strides, aligned to the end of a `PerAxis`, with 0 along each axis of extent 1 so that it
  /// is broadcast.
  [[nodiscard]] PerAxis broadcast_strides() const {
    return layout_under(identity_map(in_slots(extents(), 1)), extents(), strides()).strides;
  }
};

/// A `lines` or `reindex` prefix.
constexpr FlatNode flat_prefix(FlatNode::Kind kind, int covered, const void* data = nullptr) {
  return {kind, {}, 0, covered, data, nullptr, nullptr, nullptr};
}

/// Where the flat nodes and the constants of a stage are written next.
struct FlatWriter {
  FlatNode* nodes;
  Word* constants;
};

/// What all stages that come from one type of node have in common. The cache of plans identifies it
/// by its address, so `execute` may be given only static ones.
struct StageType {
  /// Writes the node's flat nodes and constants, in the order of its formula.
  void (*flatten)(const void* node, FlatWriter& writer) = nullptr;
  int node_count = 0;
  const Kernel* kernel = nullptr;
  /// Whether it is worth hoisting where its result is broadcast.
  bool is_costly = true;
  /// A reduction has this in place of `kernel`. Its flat node has the extents of the reduction's
  /// operand, not those of its result.
  const FoldKernel* fold = nullptr;
  /// The slots that it reduces, as bits.
  unsigned reduced = 0;
  /// Whether the result of that reduction may depend on the order of its terms.
  bool rounds = false;
  /// For a check of data: throws the error for the first bad element, if there is one.
  void (*report)(const void* node) = nullptr;
  /// Whether its kernel writes a whole line of the last axis for each index of the other axes.
  bool maps_lines = false;
  /// For a reduction: the kernel that gives its result over no elements, from one constant.
  const Kernel* constant_kernel = nullptr;
  /// For one result of a `grad`: gives an address that the others have too.
  const void* (*family)(const void* node) = nullptr;
  /// For a tree on the device: copies its operands to the host, so that the CPU can print it or
  /// find what is wrong with it.
  Downloader download = nullptr;
};

/// One statement: `source`, a stage, is broadcast to `destination` and written there.
struct Assignment {
  FlatNode destination;
  FlatNode source;
  /// Whether the destination is new, so that nothing is lost if a check fails half way.
  bool is_fresh = false;
};

}  // namespace weft::detail
