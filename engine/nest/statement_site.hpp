// The sites of a statement and of its stores, and the choice of its axes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <utility>

#include <weft/engine/nest/sites.hpp>

namespace weft::detail::nest {

/// Store `Place` of a statement. Each has a type of its own, so that no two are merged.
template <std::size_t Place, tree_node To, tree_node From>
struct Write {
  using Target = To;
  using Source = From;
  const Target& target;
  const Source& source;
};

/// All the stores of a statement, in order.
template <class... Write>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one store.
struct Writes : Write... {};

/// Whether `N` is elementwise, on scalars and on arrays that vary in just these slots.
template <class N, Binding Varying>
inline constexpr bool is_uniform = false;
template <element T, Binding Varying>
inline constexpr bool is_uniform<Scalar<T>, Varying> = true;
template <element T, any_shape S, Residence Place, Binding Varying>
inline constexpr bool is_uniform<Stored<T, S, Place>, Varying> =
    varying_slots<S> == Varying || varying_slots<S> == 0;
template <element T, class Operation, tree_node... Children, Binding Varying>
inline constexpr bool is_uniform<Map<T, Operation, Children...>, Varying> =
    (is_uniform<Children, Varying> && ...);
template <tree_node Child, bool IsLet, Binding Varying>
inline constexpr bool is_uniform<Shared<Child, IsLet>, Varying> = is_uniform<Child, Varying>;

template <class N>
inline constexpr bool is_masked_source = false;
template <element T, tree_node Condition, tree_node Values>
inline constexpr bool is_masked_source<Map<T, StoreWhere, Condition, Values>> = true;

template <class Statement>
inline constexpr bool has_masked_store = false;
template <class... W>
inline constexpr bool has_masked_store<Writes<W...>> =
    (is_masked_source<typename W::Source> || ...);

/// The axes of a destination of shape `S`. Short ones would only add shuffles to a statement that
/// `is_flat`, since all its arrays can be walked as one row. Nor can a static shape have only short
/// axes if it is worth a vector loop.
template <any_shape S>
constexpr Binding axes_of_destination(bool is_flat, bool is_masked) {
  const index_t size = small_size<S>;
  const bool is_tiny = size != 0 && size <= most_short_elements - (is_flat ? 1 : 0);
  const unsigned every_slot = (1U << max_rank) - 1;
  const unsigned short_slots = short_slots_of(static_slots<S>(), every_slot);
  const bool has_short = is_tiny || (!is_flat && !is_masked && size == 0);
  return new_axes(0, static_slots<S>(), every_slot, has_short ? short_slots : 0);
}

inline namespace WEFT_PACK_NAMESPACE {

/// Whether a nest can write the values of the site `S` to `Target`. A plain copy of 16-bit floats
/// keeps their encodings, which the CPU's nest would not, since it widens them.
template <tree_node Target, class S>
inline constexpr bool can_store =
    S::is_known && !(Target::residence == Residence::host && half<typename Target::value_type> &&
                     is_stored<typename S::Node>);

/// The children of a store: its values, after their mask if they have one.
template <class W, Binding B, class Source = typename W::Source>
struct StoreChildren : BasicSite<W, B, site_t<Source, B>> {
  static constexpr bool is_known = can_store<typename W::Target, site_t<Source, B>>;

  template <std::size_t I>
  static WEFT_HOST_INLINE const Source& child(const W& write) {
    return write.source;
  }
};

template <class W, Binding B, element T, tree_node Condition, tree_node Values>
struct StoreChildren<W, B, Map<T, StoreWhere, Condition, Values>>
    : BasicSite<W, B, site_t<Condition, B>, site_t<Values, B>> {
  static constexpr bool is_known =
      site_t<Condition, B>::is_known && can_store<typename W::Target, site_t<Values, B>>;

  template <std::size_t I>
  static WEFT_HOST_INLINE const auto& child(const W& write) {
    return child_at<I>(children(write.source));
  }
};

template <std::size_t Place, tree_node Target, tree_node Source, Binding B>
struct Site<Write<Place, Target, Source>, B> : StoreChildren<Write<Place, Target, Source>, B> {
  using Element = typename Target::value_type;
  static constexpr SiteFacts facts{.kind = SiteKind::store,
                                   .binding = B,
                                   .words = strided_words(B),
                                   .widest = sizeof(Element),
                                   .narrowest = sizeof(Element),
                                   .work = 1};
};

template <class... W>
struct StoresOf {
  static constexpr bool is_flat =
      (is_uniform<typename W::Source, varying_slots<shape_of_t<typename W::Target>>> && ...);
  static constexpr bool is_masked = has_masked_store<Writes<W...>>;

  template <class One>
  using site = Site<One, axes_of_destination<shape_of_t<typename One::Target>>(is_flat, is_masked)>;
};

/// Whether a statement is elementwise on a small static shape that is worth a vector loop. Its nest
/// takes only dense arrays of such shapes, so that the compiler knows all their strides.
template <class Statement>
inline constexpr bool is_small_and_flat = false;
template <class... W>
inline constexpr bool is_small_and_flat<Writes<W...>> =
    StoresOf<W...>::is_flat &&
    ((small_size<shape_of_t<typename W::Target>> >= most_short_elements) && ...);

template <class... W>
struct Site<Writes<W...>, 0>
    : BasicSite<Writes<W...>, 0, typename StoresOf<W...>::template site<W>...> {
  static constexpr SiteFacts facts{.kind = SiteKind::statement};
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::nest
