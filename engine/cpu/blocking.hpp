// Turns a group of passes into the traversal of loops that runs it.
#pragma once

#include <weft/engine/cpu/grouping.hpp>
#include <weft/engine/cpu/traversal.hpp>

namespace weft::detail {

/// Fills `traversal`, for at most `most_threads` threads (0 for the default). Takes the group's
/// loops out of `program`, and shrinks the scratch between them to one block for each thread.
void build_traversal(Traversal& traversal, const Group& group, Program& program, int most_threads);

}  // namespace weft::detail
