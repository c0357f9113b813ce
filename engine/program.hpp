// What a call does, in order: loops, and the scratch between them.
#pragma once

#include <cstdint>
#include <span>

#include <weft/engine/term.hpp>
#include <weft/kernels/cpu/loop.hpp>

namespace weft::detail {

/// One trip through memory.
struct Pass {
  /// Why it is there.
  enum class Role : std::uint8_t { result, hoisted, saves_operand, commits_result };

  Role role = Role::result;
  Loop loop;
};

struct Program {
  List<Pass, 2> passes;
  List<index_t, 4> scratch;  ///< The bytes of each scratch buffer.

  /// A port for a new scratch buffer with these extents and strides.
  Port add_scratch(ElementType type, const PerAxis& extents, const PerAxis& strides);
};

/// The program that has the effect of these assignments in order. Throws `ShapeError` if a
/// destination may overlap itself.
Program plan_program(std::span<const Assignment> assignments);

}  // namespace weft::detail
