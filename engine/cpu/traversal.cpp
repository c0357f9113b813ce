#include <algorithm>
#include <memory>

#include <weft/engine/cpu/sweep.hpp>
#include <weft/engine/cpu/traversal.hpp>
#include <weft/kernels/cpu/fold.hpp>
#include <weft/kernels/cpu/threads.hpp>
#include <weft/kernels/simd/instructions.hpp>

namespace weft::detail {
namespace {

using Buffers = std::span<std::byte* const>;

index_t sweep_list_bytes(const Traversal& traversal) {
  return round_up(2 * index_t{traversal.loops.count()} * index_t{sizeof(Sweep)}, cache_line);
}

/// One thread's walk over blocks.
class BlockWalker {
 public:
  BlockWalker(const Traversal& traversal, Buffers scratch, std::byte* workspace, int thread)
      : traversal_(traversal), sweeps_(reinterpret_cast<Sweep*>(workspace)), thread_(thread) {
    workspace += sweep_list_bytes(traversal);
    Sweep* sweep = sweeps_;
    for (const BlockedLoop& loop : traversal.loops) {
      for (const Tiling* tiling : {&loop.tiling, static_cast<const Tiling*>(loop.shorter.get())}) {
        if (tiling != nullptr) {
          std::construct_at(sweep, *tiling, scratch, workspace, &lookahead_);
          workspace += Sweep::workspace_bytes(*tiling);
        }
        ++sweep;
      }
    }
  }

  /// Runs the blocks from `first` up to `last`, which belong to `split`.
  void run(index_t first, index_t last, index_t split) {
    PerAxis next{};
    index_t rest = first;
    for (std::size_t axis = traversal_.axes; axis-- != 0; rest /= traversal_.grid[axis]) {
      next[axis] = rest % traversal_.grid[axis];
    }
    for (index_t block = first; block != last; ++block) {
      const PerAxis position = next;
      advance(next);
      lookahead_.clear();
      if (block + 1 != last) look_ahead(next);
      for (int loop = 0; loop != traversal_.loops.count(); ++loop) run_loop(loop, position, split);
    }
  }

 private:
  void advance(PerAxis& position) const {
    for (std::size_t axis = traversal_.axes; axis-- != 0;) {
      if (++position[axis] != traversal_.grid[axis]) return;
      position[axis] = 0;
    }
  }

  [[nodiscard]] index_t shift_of(const Movement& movement, const PerAxis& position,
                                 index_t split) const {
    index_t shift = thread_ * movement.per_thread + split * movement.per_split;
    for (std::size_t axis = 0; axis != traversal_.axes; ++axis) {
      shift += position[axis] * movement.per_block[axis];
    }
    return shift;
  }

  void look_ahead(const PerAxis& position) {
    for (const PrefetchedOperand& prefetched : traversal_.prefetched) {
      const BlockedLoop& loop = traversal_.loops[prefetched.loop];
      const LoopOperand& operand = loop.tiling.loop.operands[prefetched.operand];
      lookahead_.add(operand.data + shift_of(loop.movements[prefetched.operand], position, 0) *
                                        operand.type.bytes,
                     prefetched.bytes);
    }
  }

  void run_loop(int index, const PerAxis& position, index_t split) {
    const BlockedLoop& loop = traversal_.loops[index];
    const bool is_shorter =
        loop.shorter && position[traversal_.axes - 1] + 1 == traversal_.grid[traversal_.axes - 1];
    Sweep& sweep = sweeps_[2 * index + (is_shorter ? 1 : 0)];
    for (int operand = 0; operand != loop.movements.count(); ++operand) {
      sweep.move_operand(operand, shift_of(loop.movements[operand], position, split));
    }
    const Tiling& tiling = is_shorter ? *loop.shorter : loop.tiling;
    const bool folds_block = loop.totals.count != 0 && loop.totals.sets == 0;
    const index_t totals = is_shorter ? loop.totals.in_shorter_block : loop.totals.count;
    if (folds_block) reset_totals(*tiling.loop.fold.kernel, sweep.totals(), totals);
    sweep.run(0, tiling.tiles);
    if (folds_block) finish_totals(tiling.loop.fold, sweep.totals(), totals);
  }

  const Traversal& traversal_;
  Sweep* sweeps_;  ///< Two for each loop: for its usual blocks, and for the shorter one.
  Lookahead lookahead_;
  int thread_;
};

/// The totals that `split` has of a fold that spans the blocks.
FoldPlane totals_of(const BlockedLoop& blocked, Buffers scratch, index_t split) {
  const Loop& loop = blocked.tiling.loop;
  const auto address = [&](int index) -> std::byte* {
    if (index < 0) return nullptr;
    const LoopOperand& operand = loop.operands[index];
    return scratch[static_cast<std::size_t>(operand.scratch)] +
           split * blocked.movements[index].per_split * operand.type.bytes;
  };
  return {.results = address(loop.fold.results), .extras = address(loop.fold.extras)};
}

/// Merges the sets of such totals into the first, and finishes that.
void merge_totals(const BlockedLoop& blocked, Buffers scratch) {
  const Fold& fold = blocked.tiling.loop.fold;
  const FoldPlane first = totals_of(blocked, scratch, 0);
  for (int split = 1; split != blocked.totals.sets; ++split) {
    fold.kernel->merge(first, totals_of(blocked, scratch, split), blocked.totals.count);
  }
  finish_totals(fold, first, blocked.totals.count);
}

/// How many tiles, blocks or splits the threads share.
index_t shared_items(const Traversal& traversal) {
  if (traversal.blocks == 0) return traversal.loops[0].tiling.tiles;
  return traversal.splits == 0 ? traversal.blocks : traversal.splits;
}

void run_pieces(const Traversal& traversal, Buffers scratch, std::byte* workspace, Pieces& pieces) {
  if (traversal.blocks == 0) {
    Sweep sweep(traversal.loops[0].tiling, scratch, workspace);
    while (const auto tiles = pieces.take()) sweep.run(tiles->first, tiles->last);
    return;
  }
  BlockWalker walker(traversal, scratch, workspace, pieces.thread());
  if (traversal.splits == 0) {
    while (const auto blocks = pieces.take()) walker.run(blocks->first, blocks->last, 0);
    return;
  }
  while (const auto splits = pieces.take()) {
    for (index_t split = splits->first; split != splits->last; ++split) {
      const Piece blocks = nth_piece(traversal.blocks, traversal.splits, split);
      walker.run(blocks.first, blocks.last, split);
    }
  }
}

}  // namespace

index_t Traversal::workspace_bytes() const {
  index_t bytes = sweep_list_bytes(*this);
  for (const BlockedLoop& loop : loops) {
    bytes += Sweep::workspace_bytes(loop.tiling) +
             (loop.shorter ? Sweep::workspace_bytes(*loop.shorter) : 0);
  }
  return bytes;
}

void Traversal::run(Buffers scratch, std::byte* workspace) const {
  bool streams = false;
  for (const BlockedLoop& loop : loops) {
    for (int split = 0; loop.tiling.loop.folds() && split != loop.totals.sets; ++split) {
      reset_totals(*loop.tiling.loop.fold.kernel, totals_of(loop, scratch, split),
                   loop.totals.count);
    }
    streams = streams || loop.tiling.streamed >= 0 || (loop.shorter && loop.shorter->streamed >= 0);
  }
  parallel_for(threads, shared_items(*this), [&, bytes = workspace_bytes()](Pieces& pieces) {
    run_pieces(*this, scratch, workspace + pieces.thread() * bytes, pieces);
    if (streams) isa::finish_streaming();
  });
  for (const BlockedLoop& loop : loops) {
    if (loop.tiling.loop.folds() && loop.totals.sets != 0) merge_totals(loop, scratch);
  }
}

}  // namespace weft::detail
