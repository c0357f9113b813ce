// The part of the guard that needs no types. It is told the loops and the arrays of one kernel,
// writes them into the kernel's argument, and adds the kernel to a plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <weft/engine/cuda/nest/nest_plan.hpp>

namespace weft::detail::cuda {

enum class OperandKind : std::uint8_t { read, written, masked, offsets, draws };

/// One use of an array. It points into the kernel's argument too.
struct OperandRecord {
  Binding binding;
  ArrayStart* start;
  int* strides;
  OperandKind kind;
  int bytes = 1;  ///< Of an element; 1 if it is not in memory.
  int loop = 0;

  /// Its stride along `axis`; null if its type has no such axis.
  [[nodiscard]] int* find_stride(Axis axis) const;
  [[nodiscard]] index_t stride(Axis axis) const {
    const int* const found = find_stride(axis);
    return found == nullptr ? 0 : *found;
  }
  [[nodiscard]] bool is_in_memory() const { return kind < OperandKind::offsets; }
};

/// It is left out of users' files, since its containers take nvcc seconds to parse.
struct Geometry;

class KernelPlan {
 public:
  KernelPlan(NestPlan& plan, const Outline& outline);
  KernelPlan(const KernelPlan&) = delete;
  KernelPlan& operator=(const KernelPlan&) = delete;
  ~KernelPlan();

  /// Starts an instance of the loop `number`. Its extents are among `extents`, whose axes are
  /// `binding`. All that is added in that loop from now on belongs to this instance.
  void open_loop(int number, Walk& walk, SmallDivider* dividers, Binding binding, Extents extents);

  /// Whether a node has an element of its own for each index of its axes in the loop `number`.
  [[nodiscard]] bool fills(int number, Binding binding, Extents extents) const;

  /// Adds an operand at `address`. `operand.loop` is the number of a loop, and `strides` count its
  /// elements.
  void add_operand(OperandRecord operand, const void* address, Extents extents, Extents strides);
  /// The same for a row-major array in the scratch.
  void add_scratch(const OperandRecord& operand, index_t offset, Extents extents);
  /// The same for the destination of the store `place`.
  void add_target(const OperandRecord& operand, std::size_t place);

  /// Notes a reduction over rows, and where it wants the address of the totals of its splits.
  void add_fold(int phase, index_t& totals, int bytes_per_row);

  /// Notes one place at which a kept value is read. It is reused only if it is the same in all.
  void add_kept(int bit, bool is_first, const NodeIdentity& identity);

  /// Copies the data of a user's function into `room`, and gives its offset there.
  int add_function(std::byte* room, const void* data, std::size_t bytes);

  /// Fits the kernel to what has been added, and makes it the plan's next step.
  void finish(const void* entry, Phase& phase);

 private:
  struct FoldRecord {
    int phase;
    index_t* totals;
    int bytes_per_row;
  };

  struct KeptRecord {
    const void* node = nullptr;
    bool is_filled = false;
    bool is_mixed = false;
  };

  [[nodiscard]] index_t extent_along(int number, Axis axis) const;

  NestPlan& plan_;
  const Outline& outline_;
  Geometry* geometry_;      ///< Owned. <memory> too is slow to parse.
  int open_[most_loops]{};  ///< The latest instance of each loop.
  std::vector<FoldRecord> folds_;
  KeptRecord kept_[most_kept];
  std::size_t function_bytes_ = 0;
};

}  // namespace weft::detail::cuda
