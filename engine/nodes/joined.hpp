// The node whose elements come from different places along one axis: a concatenation, a padding or
// a roll. It is never lowered. engine/parts cuts its statement at the seams.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <weft/engine/nodes/stored.hpp>
#include <weft/engine/shape/segments.hpp>

namespace weft::detail {

/// The only child of a `Joined` whose sources are counted at run time. It has the first one's
/// shape.
template <tree_node Array>
struct ArrayList {
  using value_type = typename Array::value_type;
  static constexpr Residence residence = Array::residence;
  shape_of_t<Array> shape;
  SharedValue<std::vector<Array>> arrays;

  explicit ArrayList(std::vector<Array> sources)
      : shape(sources.front().shape), arrays(std::move(sources)) {}
};

template <class N>
inline constexpr bool is_array_list = false;
template <tree_node Array>
inline constexpr bool is_array_list<ArrayList<Array>> = true;

/// The `segments` of its sources, one after another along the axis in `Slot`. The sources have one
/// element type. Each is a scalar, or has this node's extents along the other axes.
template <std::size_t Slot, any_shape S, tree_node First, tree_node... Others>
struct Joined {
  using value_type = typename First::value_type;
  static_assert(are_together<First::residence, Others::residence...>,
                "weft: host and device data in one expression; use to_device() or to_host()");
  static constexpr Residence residence = joint_residence({First::residence, Others::residence...});
  S shape;
  SharedValue<Segments> segments;  ///< Its address is the same in all the copies of this node.
  children_of_t<First, Others...> children;

  Joined(SharedValue<Segments> shared, const S& extents, const First& first,
         const Others&... others)
      : shape(extents), segments(std::move(shared)), children(first, others...) {}

  template <tree_node... Sources>
  [[nodiscard]] Joined<Slot, S, Sources...> with_children(const Sources&... sources) const {
    return {segments, shape, sources...};
  }
};

template <std::size_t Slot, any_shape S, tree_node... Sources>
inline constexpr Origin origin_of<Joined<Slot, S, Sources...>> = Origin::arrays;

template <std::size_t Slot, any_shape S, tree_node... Sources>
inline constexpr bool has_parts<Joined<Slot, S, Sources...>> = true;

/// The node that joins `sources` along `Axis` of `S`. Its other extents are the first source's.
template <std::size_t Axis, any_shape S, tree_node First, tree_node... Others>
auto joined_along(Segments segments, const First& first, const Others&... others) {
  AxisArray<S> extents = first.shape.extents();
  extents[Axis] = segments.extent();
  return Joined<first_slot(S::rank) + Axis, S, First, Others...>(
      SharedValue<Segments>(std::move(segments)), S(extents), first, others...);
}

}  // namespace weft::detail
