// What `explain` says of a statement that runs as several.
#pragma once

#include <string>

#include <weft/engine/diagnostics/explain.hpp>

namespace weft::detail::parts {

/// The plans of the steps, in order, as one. Its route is that of the last.
class Account {
 public:
  void add_scratch(index_t bytes);
  void add(const Plan& step);

  /// Says that the last step is the largest of this many regions.
  void note_regions(index_t count);

  /// Adds the steps that run for each of `count` blocks. They make one pass over memory.
  void add_blocks(const Account& block, index_t count, int threads);

  [[nodiscard]] Plan plan() const;

 private:
  Plan total_;
};

/// The plan of a pass that is one kernel.
Plan plan_of_pass(const std::string& description, int lanes, int threads,
                  index_t scratch_bytes = 0);

}  // namespace weft::detail::parts
