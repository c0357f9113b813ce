// The errors of indexing by data.
#pragma once

#include <weft/engine/plan/scatter.hpp>

namespace weft::detail {

/// Evaluates `indices`, which are 64-bit integers, and throws an `IndexError` for the first that is
/// out of range, if there is one.
void report_bad_index(const FlatNode& indices, const IndexedAxis& axis);

[[noreturn]] void throw_nothing_to_index(const IndexedAxis& axis);

/// Throws `ValueError` for a negative number of bins.
void check_bin_count(index_t count);

}  // namespace weft::detail
