// Which passes can run block by block with one that consumes them, or reads what they read.
#pragma once

#include <optional>

#include <weft/engine/plan/group.hpp>

namespace weft::detail {

/// The axis of `scratch` that `operand` walks from end to end along the loop's axis `slot`, if
/// there is one.
std::optional<std::size_t> scratch_slot(const Scratch& scratch, const Loop& loop,
                                        const LoopOperand& operand, std::size_t slot);

/// Which passes a group may take.
struct Candidates {
  /// For each pass, the last one of the group that has it; -1 if there is none yet.
  List<int, 16> taken_by;
  /// Whether those may join whose results outlive the group, as several gradients do.
  bool have_outputs = false;
};

/// The group of `last` and the passes that can join it, whose axes are the slots of `last`.
Group group_around(const Program& program, const Member& last, const Candidates& candidates);

/// The elements that the members besides the last one compute.
double fused_size(const Program& program, const Group& group);

}  // namespace weft::detail
