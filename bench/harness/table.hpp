// The summary of a run.
#pragma once

#include <deque>
#include <iosfwd>

#include "harness/measurement.hpp"

namespace bench {

/// Prints a line for each workload and thread count that was timed, under a heading for each group.
void print_table(std::ostream& out, const std::deque<Measurement>& measurements);

}  // namespace bench
