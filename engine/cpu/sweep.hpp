// One thread's walk over the tiles of a loop.
#pragma once

#include <cstddef>
#include <span>

#include <weft/engine/cpu/lookahead.hpp>
#include <weft/engine/cpu/tiling.hpp>
#include <weft/kernels/cpu/copy.hpp>

namespace weft::detail {

/// Passes the rows of a loop's tiles to its kernels. It allocates nothing.
class Sweep {
 public:
  /// The memory that one sweep needs, aligned to a cache line.
  static index_t workspace_bytes(const Tiling& tiling);

  /// `scratch` has the address of each scratch buffer.
  Sweep(const Tiling& tiling, std::span<std::byte* const> scratch, std::byte* workspace,
        Lookahead* lookahead = nullptr);

  /// Moves an operand by `shift` elements from where the loop has it, for the next block.
  void move_operand(int operand, index_t shift);

  /// Where the totals of the loop's fold are, for the current block.
  [[nodiscard]] FoldPlane totals() const;

  /// Runs the tiles from `first` up to `last`.
  void run(index_t first, index_t last);

 private:
  /// A part of the loop: `rows` rows, each with `count` indices of the chunked axis.
  struct Tile {
    index_t rows = 0;
    index_t count = 0;
  };

  /// What the sweep knows of one operand.
  struct OperandState {
    const LoopOperand* operand;
    const OperandAccess* access;
    std::byte* base;
    std::byte* buffer;
    index_t shift;
    index_t offset;       ///< Of the current tile, in elements from `base`.
    index_t held_offset;  ///< Of what the buffer holds.
    Tile held;

    [[nodiscard]] std::byte* at(index_t element) const {
      return base + element * operand->type.bytes;
    }

    /// What kernels are given for a generated operand's `element`.
    [[nodiscard]] index_t generated(index_t element) const {
      return operand->is_by_address() ? reinterpret_cast<std::intptr_t>(at(element)) : element;
    }
  };

  Tile enter_tile(const PerAxis& position);
  void run_tile(Tile tile);
  [[nodiscard]] Box box_of(const OperandState& state, Tile tile, bool into_buffer) const;
  void load_buffer(OperandState& state, Tile tile);
  void store_buffer(const OperandState& state, Tile tile) const;
  void store_changed(const OperandState& state, std::size_t slot, index_t extent,
                     index_t in_operand, index_t in_buffer) const;
  [[nodiscard]] FoldPlane tile_origin() const;
  void fold_tile(Tile tile) const;
  [[nodiscard]] const OperandState& state_of(int operand) const {
    return states_[static_cast<std::size_t>(operand)];
  }
  void prepare_tile(Tile tile);
  void run_rows(index_t rows, index_t length);
  void run_row(index_t length);
  index_t align_streams(index_t length);
  [[nodiscard]] Prefetch prefetch_strip(index_t begin, index_t count) const;
  [[nodiscard]] Prefetch prefetch_ahead(index_t begin, index_t count, index_t rows) const;
  void run_calls(const Cursor* cursors, index_t begin, index_t end, index_t rows = 1) const;
  void run_rest(index_t begin, index_t count, index_t length);
  void run_padded(index_t begin, index_t count);
  void run_padded_calls(index_t begin, index_t count) const;
  void run_aside(index_t start, index_t begin, index_t count);

  const Tiling& tiling_;
  std::span<OperandState> states_;
  Cursor* cursors_;
  Cursor* padded_cursors_;
  std::byte* spare_;
  Lookahead* lookahead_;
};

}  // namespace weft::detail
