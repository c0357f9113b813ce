// The plan for writing by index.
#pragma once

#include <weft/engine/lower/flat_node.hpp>
#include <weft/kernels/ir/scatter.hpp>

namespace weft::detail {

/// The axis that an operation indexes.
struct IndexedAxis {
  const char* operation;
  index_t number;
  index_t extent;
  bool wraps = true;  ///< Whether a negative index counts from the end.
};

/// The plan that, for each index of `extents`, takes an element of `values` to `destination`, at
/// the position along `axis` that `positions` has there. All three are stored, and broadcast. In
/// `extents`, the indexed axis is replaced by any number of axes.
Scatter plan_scatter(const FlatNode& destination, const IndexedAxis& axis, Extents extents,
                     const FlatNode& positions, const FlatNode& values);

}  // namespace weft::detail
