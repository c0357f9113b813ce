// What one evaluation does, in order: loops, and the scratch between them.
#pragma once

#include <cstdint>
#include <span>

#include <weft/engine/plan/graph.hpp>

namespace weft::detail {

/// One stage of one of the statements that are evaluated together.
struct StageId {
  int statement = -1;
  int stage = -1;

  friend bool operator==(StageId, StageId) = default;
};

using StageIds = List<StageId, 2>;

/// One loop over all of its indices.
struct Pass {
  /// Why it is there.
  enum class Role : std::uint8_t { result, hoisted, checks, saves_operand, commits_result };

  Role role = Role::result;
  Loop loop;
  /// Set if the pass is optional: each loop that reads this stage could compute it for itself.
  StageId optional{};
  /// Set if it computes a `let` that later statements read too.
  StageId kept{};
  /// The checks of data among its calls.
  List<DataCheck, 1> checks;

  /// Whether its operands are too large to be found in the nearest caches by another pass.
  [[nodiscard]] bool is_large() const { return loop.size() > 32768; }
};

/// A temporary array.
struct Scratch {
  ElementType type{};
  PerAxis extents{};
  int copies = 1;

  /// The elements from one copy to the next. It is rounded up so that threads with different copies
  /// share no cache line.
  [[nodiscard]] index_t pitch() const;
  /// Throws `ShapeError` if they overflow.
  [[nodiscard]] index_t bytes() const;
};

/// The bytes of all these arrays. Throws `ShapeError` if they overflow.
index_t total_bytes(std::span<const Scratch> scratch);

struct Program {
  List<Pass, 6> passes;
  List<Scratch, 4> scratch;
  /// Whether all its destinations are new, so that nothing is lost if a check fails half way.
  bool is_fresh = false;

  /// An operand for a new scratch buffer with these extents and strides.
  LoopOperand add_scratch(ElementType type, const PerAxis& extents, const PerAxis& strides);
};

/// Whether `pass` must stay before `later`: for what they read and write, or so that a check which
/// fails finds no store done without those before it.
bool must_precede(const Program& program, const Pass& pass, const Pass& later);

/// Whether `pass` is optional, and its scratch is so large that computing the stage again in each
/// loop is cheaper.
bool is_better_repeated(const Program& program, const Pass& pass);

/// The program that has the effect of these assignments in order. The stages in `repeated` are
/// computed by each loop that needs them. Throws `ShapeError` if a destination may overlap itself.
Program plan_program(std::span<const Assignment> assignments, bool check_data,
                     const StageIds& repeated);

}  // namespace weft::detail
