// Lowers a whole tree to the argument of one GPU kernel.
#pragma once

#include <algorithm>

#include <weft/engine/graph.hpp>
#include <weft/engine/lower.hpp>
#include <weft/kernels/cuda/map_kernel.cuh>

namespace weft::detail::cuda {

/// An array of elements of `bytes` bytes; a counter's elements take 1.
inline StridedArray strided_array(const void* data, const Layout& layout, index_t bytes) {
  StridedArray array{static_cast<std::byte*>(const_cast<void*>(data)), layout.offset * bytes, {}};
  std::ranges::transform(layout.strides, array.strides, [bytes](index_t n) { return n * bytes; });
  return array;
}

/// The launch that writes `source` to `destination`, which does not overlap it.
template <element T, any_shape S, tree_node N>
auto map_launch(const Stored<T, S>& destination, const N& source) {
  using Uncut = StageOf<N, canonical_t<T>, Position::uncut>;
  StageType type = Uncut::type;
  type.is_costly = false;
  const PerAxis extents = in_slots(destination.shape.extents(), 1);
  const Graph graph =
      build_graph(array_term<T>(Term::Kind::stage, source.shape, &source, nullptr, &type), extents);

  MapLaunch<typename Uncut::formula> launch{};
  StridedArray* array = launch.arrays;
  for (const Edge& input : graph.back().inputs) {
    *array++ = strided_array(input.data, input.layout,
                             input.kind == Edge::Kind::counter ? 1 : input.type.bytes);
  }
  const Layout output =
      layout_under(identity_map(extents), destination.shape.extents(), destination.strides);
  *array = strided_array(destination.data, output, sizeof(T));
  std::ranges::copy(graph.back().constants, launch.words);
  std::ranges::copy(extents, launch.extents);
  launch.size = destination.shape.size();
  return launch;
}

}  // namespace weft::detail::cuda
