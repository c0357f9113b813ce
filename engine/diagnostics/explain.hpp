// What `explain` says of a statement.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>

#include <weft/engine/lower/flat_node.hpp>

namespace weft {

struct Cpu;

/// The two ways in which a statement runs.
enum class Route : std::uint8_t {
  nest,     ///< As one piece of code that was compiled for its tree.
  planner,  ///< As kernels that are arranged at run time, which takes microseconds.
};

/// How a statement would run; see `explain`.
struct Plan {
  /// The passes over memory: one, and one more for each operand that is hoisted or copied.
  int kernels = 0;
  /// The temporary memory for hoisted operands and overlap, without the tiles that stay in cache.
  index_t scratch_bytes = 0;
  /// The elements in one instruction of the widest type, in the narrowest loop.
  int lanes = 0;
  /// The most threads that any kernel uses.
  int threads = 0;
  Route route = Route::planner;
  /// The route and the reason for it, the loops and what is hoisted, as text for people.
  std::string description;
};

/// Prints the plan's figures and its description.
std::ostream& operator<<(std::ostream& out, const Plan& plan);

namespace detail {

/// One plan after another, under the route of the second. The first may be empty.
Plan joined(const Plan& first, Plan second);

/// How `execute` would run the assignments. A destination without data stands for a new tensor.
Plan describe(std::span<const Assignment> assignments, const Cpu& executor);

}  // namespace detail
}  // namespace weft
