// One of the planner's loops as plain data, which is the argument of the kernel that runs it.
//
// A loop has *outputs*, and each of those has *terms*, more than one only in a reduction. A thread
// takes one term at a time through all the calls of the loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/cuda/user_function.hpp>

namespace weft::detail::cuda {

/// Where some `T`s lie in a descriptor. An offset of 0 stands for none.
template <class T>
struct Ref {
  std::uint32_t offset = 0;
};

/// How a loop finds the elements of one array. All distances are in bytes.
struct OperandDescriptor {
  /// An address; for a temporary, an offset from the thread's own piece of shared memory.
  index_t base = 0;
  Ref<index_t> strides;  ///< One for each of `LoopDescriptor::extents`; none for a temporary.
  std::uint8_t bytes = 0;
  bool is_generated = false;  ///< Whether the address itself is the value.
};

struct CallDescriptor {
  Ref<Ref<OperandDescriptor>> operands;  ///< Its inputs, and then its output.
  Ref<Word> constants;
  int kind = 0;  ///< Its position among the routines that the kernel was built with.
};

/// A running result of any reducer.
struct AnyTotal {
  Word result = 0;
  Word extra = 0;
};

struct FoldDescriptor {
  AnyTotal empty;
  index_t elements = 0;  ///< In each result.
  /// In a split reduction, the totals of each output's splits. One launch writes them, and a
  /// second, which `merges`, has them as its terms.
  AnyTotal* splits = nullptr;
  bool merges = false;
  int kind = 0;
  Ref<OperandDescriptor> values;
  Ref<OperandDescriptor> positions;
  Ref<OperandDescriptor> results;
};

/// The start of a descriptor.
struct LoopDescriptor {
  index_t outputs = 1;
  index_t terms = 1;
  index_t terms_per_split = 1;
  index_t units = 1;       ///< What a block takes at once: some outputs, in one split.
  Divider splits;          ///< Among which the terms of each output are divided.
  int* failure = nullptr;  ///< Set to 1 by a check of data that fails, unless it is null.
  IdField output;          ///< Which of the outputs in hand a thread works on.
  IdField sharer;          ///< Which of its terms.
  int rank = 0;
  int call_count = 0;
  Ref<Divider> extents;  ///< Innermost first: those of the terms, and then those of the outputs.
  Ref<CallDescriptor> calls;
  Ref<FoldDescriptor> fold;
  bool maps_lines = false;
};

/// The kernel's argument. A descriptor that is too long for it goes to device memory first, in
/// pieces that launches carry, since a captured copy would read the host's memory at each replay.
struct PlannedArguments {
  alignas(argument_alignment) std::byte bytes[2048];
  std::byte* elsewhere = nullptr;  ///< Where the descriptor is, or else where this piece goes.
  bool is_piece = false;
};

/// Where an operation's data starts, in words from the first of its call's `constants`.
constexpr int state_position(int constants) {
  return static_cast<int>(round_up(constants, argument_alignment / sizeof(Word)));
}

/// Reads a descriptor.
struct DescriptorView {
  const std::byte* bytes;

  template <class T>
  WEFT_INLINE const T* operator[](Ref<T> ref) const {
    return reinterpret_cast<const T*>(bytes + ref.offset);
  }
  [[nodiscard]] WEFT_INLINE const LoopDescriptor& loop() const {
    return *(*this)[Ref<LoopDescriptor>{}];
  }
};

}  // namespace weft::detail::cuda
