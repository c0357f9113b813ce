// Row fusion. Passes that hand each other scratch, and agree on some outer axes, are run together
// on one block of those axes at a time. Their scratch then holds one block instead of everything.
//
// Nothing here looks at the number of threads, since the blocks decide the order of a sum.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/engine/plan/program.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {

/// One pass of a group.
struct Member {
  /// What becomes of its result.
  enum class Result : std::uint8_t {
    local,     ///< Only later members read it, so its scratch holds one block.
    by_block,  ///< It outlives the group, and each block of it is ready for later members.
    at_end,    ///< It outlives the group, and no member reads it. Totals may span the blocks.
  };

  int pass = 0;
  SlotList slots;  ///< For each of the group's axes, the slot that it has in this pass's loop.
  Result result = Result::at_end;
};

/// Passes that run block by block. A block has `chunk` indices of the last of the group's axes, one
/// index of each of the others, and all of the rest of each loop.
struct Group {
  List<Member, 2> members;          ///< In order.
  List<index_t, max_rank> extents;  ///< Of the group's axes.
  index_t chunk = 1;
  /// If members reduce along the group's axes: the splits of those reductions, each of which
  /// has totals of its own.
  int splits = 0;

  [[nodiscard]] index_t blocks() const;
};

/// Whether `member` reduces along one of its group's axes.
bool reduces_blocks(const Program& program, const Member& member);

/// The most splits whose totals a loop that folds has room for.
index_t splits_affordable(const Loop& loop);

/// With fewer, threads could not share a reduction well.
inline constexpr index_t fewest_splits = 8;

}  // namespace weft::detail
