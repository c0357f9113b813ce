// Which passes can run block by block with the one that consumes them.
#pragma once

#include <optional>

#include <weft/engine/grouping.hpp>

namespace weft::detail {

/// The port to which a pass writes its result.
const Port& result_port(const Loop& loop);

/// The axis of `scratch` that a stride of `port` walks whole, if it is one.
std::optional<std::size_t> scratch_slot(const Scratch& scratch, const Loop& loop, const Port& port,
                                        std::size_t slot);

/// `last` and the passes before it whose results are read by members only, and only within the
/// block that they have just computed.
List<Member, 2> find_members(const Program& program, const Member& last);

/// The group of `last` and the passes that can join it, whose axes are the slots of `last`.
Group group_around(const Program& program, const Member& last);

/// The elements that the members besides the last one compute.
double fused_size(const Program& program, const Group& group);

}  // namespace weft::detail
