// The errors for the `k` and the `p` of a truncation.
#pragma once

#include <weft/engine/diagnostics/bad_parameter.hpp>

namespace weft::detail {

/// Throws the `ValueError` of the function `operation`.
struct BadCutoff {
  const char* operation;
  bool is_count;

  [[noreturn]] void operator()(const Place& place, double value) const;
};

/// Throws a `ShapeError` unless `values` broadcasts to one for each row of `logits`.
void check_cutoff_shape(Extents values, Extents logits, const char* operation);

}  // namespace weft::detail
