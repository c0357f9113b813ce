// What the data of a tree says of its regions. Nothing in such a tree goes first any more.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include <boost/hana/unpack.hpp>

#include <weft/engine/parts/cuts.hpp>

namespace weft::detail::parts {

/// The region of `child` that `region` of `node` reads. The node is no join.
template <tree_node N, tree_node Child>
Region region_below(const N& node, const Child& child, const Region& region) {
  if constexpr (kind_of<N> == Kind::permuted) {
    return region.permuted(N::map);
  } else if constexpr (kind_of<N> == Kind::sliced) {
    return region.sliced(node.map, varying<N>);
  } else if constexpr (kind_of<N> == Kind::pointwise) {
    return region.for_operand(child.shape.extents(), node.shape.extents());
  } else {
    return region;
  }
}

/// The slot along which a `Joined` joins.
template <tree_node N>
inline constexpr auto seam_slot = static_cast<std::size_t>(std::countr_zero(own_slots<N>));

/// The segment of a join in which `region` starts.
template <tree_node N>
Segment first_segment(const N& node, const Region& region) {
  return node.segments.get().at(region.map[seam_slot<N>].start);
}

/// A seam that `region` of `node` crosses, if there is one.
template <tree_node N>
std::optional<Seam> seam_in([[maybe_unused]] const N& node, [[maybe_unused]] const Region& region) {
  std::optional<Seam> seam;
  if constexpr (kind_of<N> == Kind::joined) {
    const Segment segment = first_segment(node, region);
    seam = region.end_of(seam_slot<N>, segment);
    const Region inner = region.in_segment(seam_slot<N>, segment);
    std::size_t source = 0;
    hana::unpack(children(node), [&](const auto&... child) {
      ((seam = !seam && source++ == segment.source ? seam_in(child, inner) : seam), ...);
    });
  } else if constexpr (kind_of<N> == Kind::choice) {
    seam = node.takes_first ? seam_in(child_at<0>(children(node)), region)
                            : seam_in(child_at<1>(children(node)), region);
  } else if constexpr (has_parts<N>) {
    hana::unpack(children(node), [&]<class... Child>(const Child&... child) {
      ((seam =
            has_parts<Child> && !seam ? seam_in(child, region_below(node, child, region)) : seam),
       ...);
    });
  }
  return seam;
}

/// Calls `visit` with regions that make up `region`, and in which `find_seam` finds none.
template <std::invocable<Region> Find, std::invocable<Region> Visit>
void each_region(Region region, const Find& find_seam, const Visit& visit) {
  while (const std::optional<Seam> seam = find_seam(region)) {
    each_region(region.before(*seam), find_seam, visit);
    region = region.after(*seam);
  }
  visit(region);
}

/// Whether there are more of those than a matrix has that is padded all round.
template <std::invocable<Region> Find>
bool has_many_regions(const Region& region, const Find& find_seam) {
  index_t count = 0;
  each_region(region, find_seam, [&count](const Region& /*each*/) { ++count; });
  return count > 9;
}

/// Whether `child` has costly work, and a dynamic extent of 1 that is stretched along `cut`.
template <tree_node Child>
bool stretches_work([[maybe_unused]] const Child& child, [[maybe_unused]] Extents to,
                    [[maybe_unused]] unsigned cut) {
  if constexpr (contents_of<Child>.costly) {
    return count_along(child.shape.extents(), cut) != count_along(to, cut);
  } else {
    return false;
  }
}

/// Whether the type of a tree allows that anywhere in it.
template <tree_node N, class Children = children_t<N>>
inline constexpr bool may_repeat_work = false;
template <tree_node N, tree_node... Children>
  requires(contents_of<N>.costly)
inline constexpr bool may_repeat_work<N, hana::basic_tuple<Children...>> =
    (may_repeat_work<Children> || ...) ||
    (kind_of<N> == Kind::pointwise && (0 + ... + (varying<Children> != 0 ? 1 : 0)) > 1 &&
     (contents_of<Children>.costly || ...));

/// Whether several regions would compute one element of a costly node.
template <tree_node N>
bool repeats_work([[maybe_unused]] const N& node, [[maybe_unused]] unsigned cut) {
  if constexpr (may_repeat_work<N>) {
    return hana::unpack(children(node), [&]<class... Child>(const Child&... child) {
      return (
          ((kind_of<N> == Kind::pointwise && stretches_work(child, node.shape.extents(), cut)) ||
           repeats_work(child, cut_below<N, Child>(cut))) ||
          ...);
    });
  } else {
    return false;
  }
}

/// The elements that are read of the largest line pass in a tree.
template <tree_node N>
index_t line_pass_elements([[maybe_unused]] const N& node, [[maybe_unused]] unsigned cut) {
  if constexpr (kind_of<N> == Kind::sliced) {
    const index_t all_lines =
        std::max<index_t>(count_along(only_child(node).shape.extents(), cut), 1);
    return line_pass_elements(only_child(node), cut) / all_lines *
           count_along(node.shape.extents(), cut);
  } else if constexpr (has_parts<N>) {
    return hana::unpack(children(node), [&]<class... Child>(const Child&... child) {
      return std::max({index_t{0}, (kind_of<N> == Kind::lines ? child.shape.size() : 0)...,
                       line_pass_elements(child, cut_below<N, Child>(cut))...});
    });
  } else {
    return 0;
  }
}

/// Whether `N` is a line pass whose operand, in a block, is cut at seams of its own.
template <class N>
inline constexpr bool has_joined_lines = false;
template <line_pass Pass, element T, any_shape S, tree_node Child>
inline constexpr bool has_joined_lines<Computed<Pass, T, S, Child>> =
    !summary_pass<Pass> && cuts_of<Child>.seams != 0 && cuts_of<Child>.blocks() == 0 &&
    !may_repeat_work<Child>;

inline namespace WEFT_PACK_NAMESPACE {

/// Whether one region of `node` may read what another has written to `target`. `is_aligned` says
/// that each region reads the node at its own indices.
template <tree_node N>
bool reads_other_regions(const N& node, const FlatNode& target, bool is_aligned = true) {
  if constexpr (is_stored<N>) {
    const FlatNode array = flat_memory(node);
    return may_share_bytes(array, target) && !(is_aligned && are_same_array(array, target));
  } else if constexpr (is_array_list<N>) {
    return std::ranges::any_of(node.arrays.get(), [&](const auto& array) {
      return reads_other_regions(array, target, false);
    });
  } else {
    is_aligned = is_aligned && (kind_of<N> == Kind::pointwise || kind_of<N> == Kind::lines);
    return hana::unpack(children(node), [&](const auto&... child) {
      return (reads_other_regions(child, target, is_aligned) || ...);
    });
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::parts
