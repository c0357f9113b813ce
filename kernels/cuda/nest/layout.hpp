// What the host tells a nest's kernel: how its threads walk each loop, and where its arrays are.
//
// A kernel has *rows*, and gives each to a *team* of threads. A loop inside a row has *vectors*: up
// to a fixed number of *lanes* along its last axis, at one index of its other axes. The team's
// threads take the vectors in turn, a few *steps* at a time.
#pragma once

#include <cstddef>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/ir/binding.hpp>

namespace weft::detail::cuda {

using nest::Axis;
using nest::AxisSet;
using nest::Binding;

/// A block that transposes takes a patch of this many vectors by this many lines in each step.
inline constexpr int patch_vectors = 8;
inline constexpr int patch_lines = block_size / patch_vectors;

/// How the threads walk one loop.
struct alignas(16) Walk {
  int vectors = 1;
  int last = 0;
  int per_split = 1;    ///< The vectors that one block takes.
  int turns = 1;        ///< In which its threads take those.
  IdField team;         ///< Which of the threads that share the loop a thread is.
  int full_end = 1;     ///< The vectors before this one have data in every lane.
  int columns = 1;      ///< The extent of the last axis.
  int vector_step = 1;  ///< The columns from one vector to the next.
  int lane_step = 1;    ///< The columns from one lane to the next.
  /// If the blocks take patches: the axis of their lines, and its extent. Otherwise 0.
  Axis patch_axis = 0;
  int lines = 0;
  index_t elements = 1;
};

/// Where an array is. Its strides are in bytes. Offsets count as bytes too.
struct ArrayStart {
  index_t address = 0;
  int wide_end =
      0;  ///< In the vectors before this one, it can be read or written by wide accesses.
  /// If it is read through shared memory, its stride along the lines of a patch. Otherwise 0.
  int line_stride = 0;
  int column_stride = 0;  ///< Its stride along the axis of the lanes is that of whole vectors.
};

/// The elements that lie together for each lane of an array: those of its last short axes.
constexpr int tuple_of(Binding binding, Axis lane_axis) {
  return nest::last_long_axis(binding) == lane_axis ? nest::width_after(binding, lane_axis) : 1;
}

/// The bytes in one wide access to a run of `bytes`; 0 if there is no such access.
constexpr int wide_bytes(int bytes) {
  const int unit = bytes % 16 == 0 ? 16 : bytes & -bytes;
  return unit < 4 ? 0 : unit;
}

/// What differs between the launches of one kernel for one statement.
///
/// Where the rows are too few to fill a GPU, each is divided among `splits` blocks. Those cannot
/// wait for each other, so the kernel runs in *phases*: one launch for each round of reductions,
/// which leaves totals in scratch for the later ones to merge, and one for the stores.
struct alignas(16) Phase {
  int* failure = nullptr;  ///< Set to 1 by a check of data that fails, unless it is null.
  SmallDivider splits;
  int number = 0;  ///< The stages of later phases are passed over.
  int merged = 0;  ///< The phases that earlier launches have run.
  int totals = 0;  ///< The splits of each of those.
  int team_mask = 0;
  /// A bit for each kept value that stays in registers from one loop to the next.
  unsigned reused = 0;
  bool only_checks = false;
};

/// The room for the data of users' functions. It cannot follow from their size, since nvcc gives a
/// lambda another size on the host than on the GPU.
inline constexpr int function_room = 1024;

}  // namespace weft::detail::cuda
