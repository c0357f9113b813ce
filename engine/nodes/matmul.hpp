// The two nodes for a matrix product: a pass, and a tree for small static extents.
#pragma once

#include <weft/engine/nodes/composed.hpp>
#include <weft/engine/nodes/computed.hpp>
#include <weft/kernels/ir/matmul.hpp>

namespace weft::detail {

/// The pass that multiplies its two operands, as NumPy's `matmul` does.
struct MatrixProduct {
  static constexpr const char* name = "matmul";

  template <tree_node Result, tree_node A, tree_node B>
  static products::Batch batch_of(const Result& result, const A& a, const B& b) {
    return {{a.data, a.shape.extents(), a.strides},
            {b.data, b.shape.extents(), b.strides},
            result.data,
            element_type_of<typename Result::value_type>};
  }
};

/// The recipe of a `Composed` that is the product of the nodes `A` and `B`, as a `Tree` that sums
/// their broadcast elements.
template <tree_node A, tree_node B, tree_node Tree>
struct SmallProduct {
  using type = Tree;
};

}  // namespace weft::detail
