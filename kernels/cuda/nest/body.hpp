// The body of a nest's kernel. Its argument is its code: a tree of small structs, each of which has
// the data of one node and computes that node for a tile.
#pragma once

#include <cstddef>

#include <weft/kernels/cuda/nest/folds.hpp>
#include <weft/kernels/cuda/nest/generated.hpp>
#include <weft/kernels/cuda/nest/operation.hpp>
#include <weft/kernels/cuda/nest/stages.hpp>
#include <weft/kernels/cuda/user_function.hpp>

namespace weft::detail::cuda {

template <class... Slot>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one slot.
struct Slots : Slot... {};

/// What all the nodes of a kernel share, on one thread.
template <gpu_thread Thread, class Registers, class Indexed>
struct Context {
  const Thread& thread;
  const Phase& phase;
  const std::byte* functions;
  Registers& registers;
  Indexed& indexed;
  int rows;  ///< The vectors in the loop over rows.
  int row;
  int split;
  bool has_failed = false;

  /// Whether this is the first thread of its team.
  [[nodiscard]] WEFT_INLINE bool is_leader() const {
    return (pinned(thread.id()) & phase.team_mask) == 0;
  }
};

/// The loop of the stores, as the last stage of a row.
template <class When, class Loop>
struct StoreLoop {
  Loop loop;

  template <class Shape, class Context>
  WEFT_INLINE void run(const Tile<Shape>& tile, Context& context) const {
    if (!When::is_due(context)) return;
    loop.run(tile, context, context.split, [](const auto& /*tile*/) {});
  }
};

template <bool HasFunctions, class Rows>
struct NestArguments {
  Phase phase;
  Rows rows;
  alignas(argument_alignment) std::byte functions[HasFunctions ? function_room : 1]{};
};

/// A kernel whose blocks take the loop `Rows`. Its registers allow `MostThreads * BlocksAtOnce`
/// threads on a multiprocessor.
template <int MostThreads, int BlocksAtOnce, bool HasFunctions, class Registers, class Indexed,
          class Rows>
struct NestBody {
  using Arguments = NestArguments<HasFunctions, Rows>;
  static constexpr int most_threads = MostThreads;
  static constexpr int blocks_at_once = BlocksAtOnce;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    const Walk& walk = arguments.rows.walk;
    auto block = static_cast<int>(thread.block());
    int split = block;
    Tile<typename Rows::Shape> tile{};
    tile.walk = &walk;
    if constexpr (Rows::rank == 0) {
      tile.first = walk.team.of(thread.id());
      tile.end = 1;
    } else {
      split = arguments.phase.splits.take_digit(block);
      const int row = pinned(block * walk.team.count + walk.team.of(thread.id()));
      arguments.rows.locate(tile, row, {0, walk.last, walk.vectors});
      WEFT_UNROLL
      for (int position = 0; position != Rows::rank; ++position) {
        int& index = tile.index[0][nest::axis_at(Rows::order, position)];
        index = pinned(index);
      }
    }
    Registers registers;
    Indexed indexed;
    Context<Thread, Registers, Indexed> context{
        thread,  arguments.phase, arguments.functions,          registers,
        indexed, walk.vectors,    least(tile.first, walk.last), pinned(split)};
    arguments.rows.run_stages(tile, context);
    if (context.has_failed && arguments.phase.failure != nullptr) *arguments.phase.failure = 1;
  }
};

}  // namespace weft::detail::cuda
