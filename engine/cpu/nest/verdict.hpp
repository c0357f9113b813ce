// Which route a statement takes on the CPU, for `explain`.
#pragma once

#include <weft/engine/nest/refusal.hpp>
#include <weft/kernels/config.hpp>

namespace weft::detail::nest {

/// Why a statement is left to the planner, or else how its nest would run.
struct Verdict {
  Refusal refusal = Refusal::none;
  int lanes = 0;
  int threads = 0;
  index_t shared_bytes = 0;  ///< Of the buffers that are filled before its loops.
  int loops = 0;
  PerAxis extents{};  ///< Of those loops, once they are joined.
  bool transposes = false;
  bool compacts = false;
  bool streams = false;
  const char* pack = nullptr;
  const char* instructions = nullptr;
};

}  // namespace weft::detail::nest
