// Puts the stages of one statement into loops. A stage runs inside its consumer's loop if that
// reads each of its elements once. Otherwise it is hoisted: it gets a loop and scratch of its own.
#pragma once

#include <weft/engine/graph.hpp>
#include <weft/engine/program.hpp>

namespace weft::detail {

/// Appends the passes that compute the last stage of `graph` into `destination`.
void place_stages(const Graph& graph, const Port& destination, Program& program);

}  // namespace weft::detail
