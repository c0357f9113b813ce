// Why a statement does not run as a nest.
#pragma once

#include <cstdint>

namespace weft::detail::nest {

/// Each is put into words in engine/diagnostics/refusal_text.cpp.
enum class Refusal : std::uint8_t {
  none,
  // What the types show.
  not_compiled,
  unknown_node,
  too_large,
  unlike_stores,
  read_two_ways,
  siblings,
  scattered_draws,
  // What the guard finds.
  empty,
  stretched,
  repeated,
  overlap,
  strided,
  far_apart,
  checked_function,
  // What the planner does faster.
  short_rows,
  many_draws,
  tall_columns,
  unpaired,
  few_rows,
  large_buffers,
  streams,
  // What a run finds. The planner then reports the first bad element.
  failed_check,
};

}  // namespace weft::detail::nest
