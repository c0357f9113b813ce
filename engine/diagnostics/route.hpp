// What `explain` says of the route that a statement takes on the CPU.
#pragma once

#include <weft/engine/cpu/nest/verdict.hpp>
#include <weft/engine/diagnostics/explain.hpp>

namespace weft::detail {

/// How the assignments would run, given the verdict on their nest.
Plan describe_route(const nest::Verdict& verdict, std::span<const Assignment> assignments,
                    const Cpu& executor);

}  // namespace weft::detail
