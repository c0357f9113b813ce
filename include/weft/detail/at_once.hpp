// For the functions that read their operands at once, from memory.
#pragma once

#include <utility>

#include <weft/reshape.hpp>

namespace weft::detail {

/// The executor for reading these operands, unless one is named.
template <value... E>
using reader_t = executor_for_t<joint_residence({residence_of<E>...})>;

inline namespace WEFT_PACK_NAMESPACE {

/// `source` itself if it is stored, and else a new array of its values.
template <tree_node N, any_executor X>
auto in_memory(const N& source, [[maybe_unused]] const X& executor) {
  if constexpr (is_stored<N>) {
    return source;
  } else {
    return evaluated(source, executor);
  }
}

/// The same for two trees. A `let` in both is computed once.
template <tree_node A, tree_node B, any_executor X>
auto in_memory(const A& first, const B& second, const X& executor) {
  if constexpr (is_stored<A> || is_stored<B>) {
    return std::pair{in_memory(first, executor), in_memory(second, executor)};
  } else {
    return evaluated_together(first, second, executor);
  }
}

/// A row-major copy of an array, for a case that is not worth compiling a nest for.
template <tree_node N, any_executor X>
N rare_copy(const N& array, const X& executor) {
  N copy = new_array<typename N::value_type>(array.shape, executor);
  Runner<X, true>{executor}.write(copy, array, true);
  return copy;
}

/// The elements of an array in row-major order along one axis; with no copy if they lie so already.
template <element T, any_shape S, Residence Place, any_executor X>
Stored<T, Shape<dyn>, Place> in_one_row(const Stored<T, S, Place>& array, const X& executor) {
  const auto dense =
      is_dense(array.shape.extents(), array.strides) ? array : rare_copy(array, executor);
  return {dense.owner, dense.data, weft::shape(array.shape.size()), {1}};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
