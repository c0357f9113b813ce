// A region is a box of a statement's indices, which runs as a statement of its own.
#pragma once

#include <cstddef>
#include <optional>

#include <weft/engine/lower/flat_node.hpp>
#include <weft/engine/shape/axis_sets.hpp>
#include <weft/engine/shape/segments.hpp>

namespace weft::detail::parts {

/// The slots in which a shape has an extent other than a static 1, as bits.
template <any_shape S>
inline constexpr unsigned varying_slots = [] {
  unsigned slots = 0;
  for (std::size_t axis = 0; axis != S::rank; ++axis) {
    if (S::static_extents[axis] != 1) slots |= 1U << (first_slot(S::rank) + axis);
  }
  return slots;
}();

/// Where a region has to be divided: after `offset` of its indices along a slot of the statement.
struct Seam {
  std::size_t slot;
  index_t offset;
};

/// The elements of one node that a region reads. Only the slots that are cut have a meaning.
struct Region {
  PerAxis counts{};
  IndexMap map{};  ///< From the indices of the region, in the statement's slots, to the node's.

  /// All the indices of a statement.
  static Region whole(Extents extents);

  /// The same for an operand of these `extents`, which is broadcast to those of the node.
  [[nodiscard]] Region for_operand(Extents extents, Extents node) const;
  /// The same for the source of a permutation.
  [[nodiscard]] Region permuted(const IndexMap& order) const;
  /// The same for the source of a slice whose axes stay in place. `varying` are its own slots.
  [[nodiscard]] Region sliced(const IndexMap& slice, unsigned varying) const;
  /// The same for the source of `segment`, which holds all of this region along `slot`.
  [[nodiscard]] Region in_segment(std::size_t slot, const Segment& segment) const;
  /// The same for `part` of a buffer that holds this region, which is cut along `cut`.
  [[nodiscard]] Region narrowed(const Region& part, unsigned cut) const;
  /// The first element of a source, as often as this region has elements.
  [[nodiscard]] Region idle() const;

  /// Where this region leaves `segment`, in which it starts along `slot`.
  [[nodiscard]] std::optional<Seam> end_of(std::size_t slot, const Segment& segment) const;

  /// For a region of the statement itself: what comes before a seam, and what comes after.
  [[nodiscard]] Region before(Seam seam) const;
  [[nodiscard]] Region after(Seam seam) const;

  /// How the region indexes an array of these extents, which it takes whole but along `cut`.
  [[nodiscard]] Reindexing indexing(Extents extents, unsigned cut) const;
};

template <any_shape S, unsigned Cut>
struct CutRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : S::static_extents) {
      result.push_back(has_axis(Cut & varying_slots<S>, result.rank, S::rank) ? dyn : extent);
    }
    return result;
  }();
};

/// The shape of a region of an `S`.
template <any_shape S, unsigned Cut>
using cut_shape_t = shape_from_t<CutRule<S, Cut>>;

template <unsigned Cut, any_shape S>
cut_shape_t<S, Cut> cut_shape(const S& shape, const Region& region) {
  AxisArray<S> extents = shape.extents();
  for (std::size_t axis = 0; axis != S::rank; ++axis) {
    if (has_axis(Cut & varying_slots<S>, axis, S::rank))
      extents[axis] = region.counts[first_slot(S::rank) + axis];
  }
  return {Trusted{}, extents};
}

/// A statement as regions whose lines stay in cache from the pass that writes them to their
/// readers. They follow from the shapes alone, so that no rounding depends on the threads.
class Blocks {
 public:
  /// `elements` are those of the largest line pass. `is_across` says that some lines do not lie
  /// along the last axis, so that narrow blocks would use little of each page that they touch.
  Blocks(Extents extents, unsigned cut, index_t elements, bool is_across);

  [[nodiscard]] index_t count() const { return count_; }
  [[nodiscard]] Region operator[](index_t number) const;

 private:
  Region whole_;
  PerAxis sizes_;
  index_t count_ = 1;
};

/// Whether none of these is infinite or NaN.
bool are_finite(const double* values, index_t count);

/// Whether two arrays in memory may share a byte.
bool may_share_bytes(const FlatNode& a, const FlatNode& b);

/// Whether they have the same element at each index.
bool are_same_array(const FlatNode& a, const FlatNode& b);

}  // namespace weft::detail::parts
