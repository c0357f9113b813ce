// A program with its tiles and threads chosen: what `execute` runs and `explain` prints.
#pragma once

#include <functional>
#include <span>
#include <utility>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/cpu/traversal.hpp>
#include <weft/engine/plan/program.hpp>

namespace weft::detail {

struct ScheduledTraversal {
  explicit ScheduledTraversal(Pass::Role purpose) : role(purpose) {}

  Pass::Role role;  ///< That of its last loop.
  Traversal traversal;
};

struct Schedule {
  /// `prepare` may point the operands of the program at other memory.
  Schedule(std::span<const Assignment> assignments, const Cpu& executor,
           const std::function<void(Program&)>& prepare = {});

  /// Allocates all that is needed, and only then writes.
  void run() const;

  List<ScheduledTraversal, 2> traversals;
  List<Scratch, 4> scratch;
  /// Each with the number of the traversal that makes it.
  List<std::pair<int, DataCheck>, 1> checks;
};

}  // namespace weft::detail
