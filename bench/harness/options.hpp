// The command line.
#pragma once

#include <string>
#include <vector>

#include "harness/entry.hpp"

namespace bench {

struct Options {
  Size size = Size::large;
  int rounds = 5;
  std::vector<int> thread_counts;
  /// The groups and workloads to run; empty for all.
  std::vector<std::string> names;
  /// Leaves out op-by-op evaluation and xtensor.
  bool is_quick = false;
  /// Whether `--benchmark_format` asks for Google Benchmark's own output instead of the table.
  bool has_format = false;

  [[nodiscard]] bool selects(const Entry& entry) const;
};

/// Hands Google Benchmark its flags and reads the rest. Throws `std::invalid_argument`.
Options parse_options(int argc, char** argv);

}  // namespace bench
