// The leaf for a tensor or a view.
#pragma once

#include <utility>

#include <weft/engine/lower/lower.hpp>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail {

/// Elements in memory. `owner` is empty where the memory is borrowed.
template <element T, any_shape S, Residence Place = Residence::host>
struct Stored {
  using value_type = T;
  static constexpr Residence residence = Place;
  Owner owner;
  T* data = nullptr;
  S shape;
  AxisArray<S> strides{};

  Stored() = default;
  WEFT_HOST_INLINE Stored(Owner keeper, T* first, const S& extents,
                          const AxisArray<S>& given_strides)
      : owner(std::move(keeper)), data(first), shape(extents), strides(given_strides) {}
  WEFT_INLINED_LIFETIME(Stored);
};

template <element T, any_shape S, Residence Place>
inline constexpr bool is_stored<Stored<T, S, Place>> = true;

inline namespace WEFT_PACK_NAMESPACE {

/// The flat node for stored elements.
template <element T, any_shape S, Residence Place>
WEFT_HOST_INLINE FlatNode flat_memory(const Stored<T, S, Place>& node) {
  return flat_array<T>(FlatNode::Kind::memory, node.shape, node.data, node.strides.data());
}

template <element T, any_shape S, Residence Place>
struct Producer<Stored<T, S, Place>> : LeafProducer {
  static WEFT_HOST_INLINE FlatNode flat_node(const Stored<T, S, Place>& node) {
    return flat_memory(node);
  }
};

/// The statement that writes `source` to `destination`. It points into both.
template <element T, any_shape S, Residence Place, tree_node N>
Assignment assignment_of(const Stored<T, S, Place>& destination, const N& source,
                         bool is_fresh = false) {
  return {flat_memory(destination), flat_stage<T>(source), is_fresh};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
