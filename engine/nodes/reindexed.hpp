// The node for a slice or a broadcast of a lazy expression.
#pragma once

#include <cstdint>

#include <weft/engine/nodes/stored.hpp>
#include <weft/engine/shape/index_map.hpp>

namespace weft::detail {

/// What the type of a `Reindexed` says of its map.
enum class Picks : std::uint8_t {
  anyhow,
  by_broadcast,
  in_place,  ///< Each axis of the result is the axis of the source in the same slot.
};

/// The elements of `Child` that `map` picks.
template <tree_node Child, any_shape S, Picks How = Picks::anyhow>
struct Reindexed {
  using value_type = typename Child::value_type;
  static constexpr Residence residence = Child::residence;
  S shape;
  IndexMap map;
  children_of_t<Child> children;

  Reindexed(const S& extents, const IndexMap& indices, const Child& child)
      : shape(extents), map(indices), children(child) {}

  template <tree_node Other>
  [[nodiscard]] Reindexed<Other, S, How> with_children(const Other& other) const {
    return {shape, map, other};
  }
};

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Child, any_shape S, Picks How, Position Where>
struct Lower<Reindexed<Child, S, How>, Where> : Lower<Child, Where> {
  static constexpr int node_count = 1 + Lower<Child, Where>::node_count;

  static WEFT_HOST_INLINE void flatten(const Reindexed<Child, S, How>& node, FlatWriter& writer) {
    *writer.nodes++ = flat_prefix(FlatNode::Kind::reindex, node_count - 1, &node.map);
    Lower<Child, Where>::flatten(only_child(node), writer);
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// `source` as `how` indexes it: a `Stored` with other strides, or else a `Reindexed`.
template <any_shape S, Picks How = Picks::anyhow, tree_node N>
auto reindex_node(const N& source, const Reindexing& how) {
  const S shape(Trusted{}, from_slots<S::rank>(how.extents));
  if constexpr (is_stored<N>) {
    const Layout layout = layout_under(how.map, source.shape.extents(), source.strides);
    // The arrays of `explain` have no data, and keep none.
    const index_t offset = source.data == nullptr ? 0 : layout.offset;
    return Stored<typename N::value_type, S, N::residence>{
        source.owner, source.data + offset, shape, from_slots<S::rank>(layout.strides)};
  } else {
    return Reindexed<N, S, How>{shape, how.map, source};
  }
}

}  // namespace weft::detail
