// A loop as data: its operands, which are the arrays that it reads and writes, and the kernels that
// it calls on them.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/kernels/ir/kernel.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail {

/// The elements along an axis that the kernel indexes by itself, as a gather does, so that the loop
/// does not walk it. The extent is 0 if the operand has no such axis.
struct Line {
  index_t extent = 0;
  index_t stride = 0;

  friend bool operator==(const Line&, const Line&) = default;
};

/// One array that a loop reads or writes, with a stride for each of the loop's axes.
struct LoopOperand {
  enum class Kind : std::uint8_t {
    memory,     ///< At `data`.
    scratch,    ///< In the scratch buffer whose number is `scratch`.
    counter,    ///< Not in memory: the element at an offset is that offset.
    temporary,  ///< Passed from one call to another, and never stored.
  };

  Kind kind = Kind::temporary;
  ElementType type{};
  bool is_loaded = false;  ///< Whether a call reads what it held before the loop.
  bool is_stored = false;
  bool is_read = false;  ///< Whether a call reads it at all.
  /// Whether a masked assignment writes it, so that some elements must be left alone. It then
  /// counts as loaded and read, since a buffer that stands in for it must start with its old
  /// values.
  bool is_masked = false;
  int scratch = 0;
  std::byte* data = nullptr;
  index_t offset = 0;  ///< In elements, as the strides are.
  PerAxis strides{};
  Line line{};

  /// Whether kernels are given the address of each element instead of its value.
  [[nodiscard]] bool is_by_address() const { return line.extent != 0; }
  /// Whether kernels are given offsets or addresses that follow from the strides, instead of
  /// elements that are read from memory.
  [[nodiscard]] bool is_generated() const { return kind == Kind::counter || is_by_address(); }
  /// The bytes that a kernel is given for each element.
  [[nodiscard]] int passed_bytes() const {
    return is_generated() ? int{sizeof(index_t)} : type.bytes;
  }
};

/// Whether two operands have the same element at every index of their loop.
inline bool are_same_elements(const LoopOperand& a, const LoopOperand& b) {
  return a.kind != LoopOperand::Kind::temporary && a.kind == b.kind && a.data == b.data &&
         a.scratch == b.scratch && a.offset == b.offset && a.type.bytes == b.type.bytes &&
         a.strides == b.strides && a.line == b.line;
}

/// One call of a kernel in the body of a loop.
struct KernelCall {
  const Kernel* kernel = nullptr;
  List<int, 12> operands;  ///< Indices into `Loop::operands`: its inputs, and then its output.
  List<Word, 6> constants;
  /// How many of the first constants the planner has set. The rest come from the tree.
  int planned = 0;
};

/// The reduction that ends a loop. Each `int` is the index of an operand, or -1.
struct Fold {
  const FoldKernel* kernel = nullptr;
  int values = -1;
  int results = -1;  ///< Its stride is 0 along the axes that are reduced.
  int extras = -1;
  int positions = -1;
  index_t elements = 0;  ///< How many go into each result, however the loop is divided.

  /// Whether `operand` holds the fold's totals or positions, which no kernel call sees.
  [[nodiscard]] bool owns(int operand) const {
    return operand == results || operand == extras || operand == positions;
  }
};

/// Kernel calls that run over the same indices, so that what one writes is still in the cache when
/// a later one reads it.
struct Loop {
  PerAxis extents{};
  List<LoopOperand, 8> operands;
  List<KernelCall, 3> calls;
  Fold fold;

  /// The index of `operand`, which is added unless the loop has those elements already.
  int operand_index(const LoopOperand& operand);

  /// Appends a call, and notes what it reads and writes.
  void add_call(KernelCall call);

  [[nodiscard]] bool folds() const { return fold.kernel != nullptr; }
  /// Whether its last call writes a whole line at each index.
  [[nodiscard]] bool maps_lines() const {
    return !calls.empty() && operands[calls.back().operands.back()].is_by_address();
  }
  /// The elements of each line that it maps; 1 if it maps none.
  [[nodiscard]] index_t line_length() const {
    return maps_lines() ? operands[calls.back().operands.front()].line.extent : 1;
  }
  [[nodiscard]] index_t size() const;

  /// An estimate of its cost: the number of elements times the instructions for each register of
  /// them.
  [[nodiscard]] double work() const;
};

/// The operand to which a loop writes its last result.
const LoopOperand& result_operand(const Loop& loop);

/// The kernel that copies elements of this type.
const Kernel& copy_kernel(ElementType type);

/// The loop that copies `from` to `to`.
Loop copy_loop(const PerAxis& extents, const LoopOperand& from, const LoopOperand& to);

}  // namespace weft::detail
