// The rules of the nodes that give the same elements under other indices, and of gathers.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <utility>

#include <weft/detail/grad/passes.hpp>
#include <weft/detail/grad/step.hpp>
#include <weft/joining.hpp>

namespace weft::detail::reverse {

/// For each of a source's `rank` axes, the one of `count` in `order` that it became, or `new_axis`.
constexpr StaticExtents inverse(AxisOrder order, std::size_t count, std::size_t rank) {
  StaticExtents axes;
  while (axes.rank != rank) axes.push_back(new_axis);
  for (std::size_t axis = 0; axis != count; ++axis) {
    const index_t source = source_axis(order, axis);
    if (source != new_axis)
      axes.extents[static_cast<std::size_t>(source)] = static_cast<index_t>(axis);
  }
  return axes;
}

/// `axes` of an array, for one that lacks the first `lacking` of them.
constexpr StaticExtents without_leading(StaticExtents axes, index_t lacking) {
  for (index_t& axis : axes.extents) axis = axis < lacking ? new_axis : axis - lacking;
  return axes;
}

/// The axes 0 to `rank` of an array that has only the last `own` of them.
constexpr StaticExtents last_of(std::size_t rank, std::size_t own) {
  return without_leading(axes_besides(0, rank), static_cast<index_t>(rank - own));
}

/// The cotangent of a source of `Rank` axes, from `g` at the `Count` axes in `Order`.
template <AxisOrder Order, int Count, int Rank, tree_node G>
auto unpermuted(const Cotangent<G>& g) {
  constexpr StaticExtents axes = inverse(Order, Count, Rank);
  PerAxis extents = in_slots({}, 1);
  for (std::size_t axis = 0; axis != axes.rank; ++axis) {
    if (axes.extents[axis] == new_axis) continue;
    extents[first_slot(Rank) + axis] =
        g.extents[first_slot(Count) + static_cast<std::size_t>(axes.extents[axis])];
  }
  if constexpr (shape_of_t<G>::rank == 0) {
    return Cotangent{g.values, extents};
  } else {
    return Cotangent{with_axes<without_leading(axes, Count - shape_of_t<G>::rank)>(g.values),
                     extents};
  }
}

/// The lazy sequence 0, 1, ... along axis `Axis` of an array of this shape.
template <std::size_t Axis, any_shape S>
auto positions_along(const S& shape) {
  using Line = Shape<S::static_extents[Axis]>;
  return wrap_node(with_axes<only_axis(Axis, S::rank)>(Counter<Line>{Line(shape.extents()[Axis])}));
}

/// `g` where `mask` holds, and else 0.
template <expression Mask, tree_node G>
auto only_where(const Mask& mask, const G& g) {
  using T = typename G::value_type;
  return mapped<T, Where>(node_of(mask), g, Scalar<T>{0});
}

/// The cotangent of `x`, of which `select` gives a view that has the cotangent `g`.
template <class Select, tree_node G, tree_node Y, tree_node X>
auto placed(const Select& select, const Cotangent<G>& g, const Y& y, const X& x) {
  using T = typename G::value_type;
  auto values = computed_by<T>(Placing<Select>{select}, x.shape, Scalar<T>{0}, settled(g, y.shape));
  return Settled<decltype(values)>{{std::move(values), slot_extents(x)}};
}

/// `Rank` axes in `Order`.
template <AxisOrder Order, int Rank>
struct Permutation : Rule {
  template <tree_node X>
  auto operator()(const X& x) const {
    return with_axes<unpacked(Order, Rank)>(x);
  }

  template <tree_node G, tree_node Y, tree_node X>
  [[nodiscard]] auto pull(By<0> /*by*/, const Cotangent<G>& g, const Y& /*y*/,
                          const X& /*x*/) const {
    return unpermuted<Order, Rank, shape_of_t<X>::rank>(g);
  }
};

/// A broadcast, a flip or a diagonal. Slices have the next rule.
template <any_shape S, Picks How>
struct Reindex : Rule {
  Reindexing how;

  template <tree_node X>
  auto operator()(const X& x) const {
    return reindex_node<S, How>(x, how);
  }

  template <tree_node G, tree_node Y, tree_node X>
  [[nodiscard]] auto pull(By<0> /*by*/, const Cotangent<G>& g, [[maybe_unused]] const Y& y,
                          [[maybe_unused]] const X& x) const {
    if constexpr (How == Picks::by_broadcast) {
      return unbroadcast<X, varying<Y>>(g);
    } else if constexpr (How == Picks::in_place) {
      return Cotangent{(*this)(node_of(whole(g, y))), slot_extents(x)};
    } else {
      return placed(*this, g, y, x);
    }
  }
};

/// `e(subscripts...)`.
template <class... Subscripts>
struct Slicing : Rule {
  std::tuple<Subscripts...> subscripts;

  template <tree_node X>
  auto operator()(const X& x) const {
    return std::apply([&x](const Subscripts&... each) { return sliced(x, each...); }, subscripts);
  }

  /// Without a range it stays lazy, so that the elements of a vector of parameters share a pass.
  template <tree_node G, tree_node Y, tree_node X>
  [[nodiscard]] auto pull(By<0> /*by*/, const Cotangent<G>& g, [[maybe_unused]] const Y& y,
                          const X& x) const {
    using S = shape_of_t<X>;
    if constexpr ((std::same_as<Subscripts, Range> || ...)) {
      const auto list = std::apply(
          [](const Subscripts&... each) { return std::array{to_subscript(each)...}; }, subscripts);
      const Reindexing how = slicing(x.shape.extents(), list, shape_of_t<Y>::rank);
      return placed(Reindex<shape_of_t<Y>, Picks::anyhow>{{}, how}, g, y, x);
    } else {
      constexpr AxisOrder order = packed_order(slicing_order<S, Subscripts...>);
      return at_indices<0>(unpermuted<order, shape_of_t<Y>::rank, S::rank>(g), x.shape);
    }
  }

 private:
  /// `g` at the index of subscript `I` and of each later one, and 0 elsewhere.
  template <std::size_t I, tree_node G, any_shape S>
  [[nodiscard]] auto at_indices(const Cotangent<G>& g, [[maybe_unused]] const S& shape) const {
    if constexpr (I == sizeof...(Subscripts)) {
      return g;
    } else if constexpr (!extent<std::tuple_element_t<I, decltype(subscripts)>>) {
      return at_indices<I + 1>(g, shape);
    } else {
      constexpr std::size_t along = subscript_axes<S, Subscripts...>[I];
      const index_t index = checked_index<along>(to_index(std::get<I>(subscripts)), shape);
      auto wider = g.with(only_where(positions_along<along>(shape) == index, g.values));
      wider.extents[first_slot(S::rank) + along] = shape.extents()[along];
      return at_indices<I + 1>(wider, shape);
    }
  }
};

/// A concatenation or a padding along the axis in `Slot`.
template <std::size_t Slot, any_shape S>
struct Join : Rule {
  SharedValue<Segments> segments;
  S shape;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    return Joined<Slot, S, X...>(segments, shape, x...);
  }

  /// One of several sources is one segment. A lone one, as under `Pad`, may be read many times.
  template <int I, tree_node G, tree_node Y, tree_node... X>
  [[nodiscard]] auto pull(By<I> /*by*/, const Cotangent<G>& g, const Y& y, const X&... x) const {
    const auto& source = nth<I>(x...);
    if constexpr (sizeof...(X) > 1) {
      return Cotangent{sliced_along<along>(node_of(whole(g, y)), range_of(I)),
                       slot_extents(source)};
    } else {
      const Counter<Shape<dyn>> own{Shape<dyn>(source.shape.extents()[along])};
      const Joined<max_rank - 1, Shape<dyn>, Counter<Shape<dyn>>> read(
          segments, Shape<dyn>(shape.extents()[along]), own);
      const auto indices = wrap_node(with_axes<only_axis(along, S::rank)>(read));
      return cotangent_of(scattered_along<along>(source.shape, indices, whole(g, y)), source);
    }
  }

 private:
  static constexpr std::size_t along = Slot - first_slot(S::rank);

  [[nodiscard]] Range range_of(std::size_t source) const {
    for (index_t index = 0; index != segments.get().extent();) {
      const Segment segment = segments.get().at(index);
      if (segment.source == source) return range(segment.first, segment.last);
      index = segment.last;
    }
    return range(0, 0);
  }
};

/// A gather from the lines along `Slot`, whose other axes are the `Rank` in `Order`. Its operands
/// are the source and the indices.
template <element T, std::size_t Slot, AxisOrder Order, int Rank>
struct Gathering : Rule {
  template <tree_node X, tree_node I>
  auto operator()(const X& x, const I& indices) const {
    return mapped<T, Gather<held_t<X>>>(Scalar<index_t>{0}, lines_of(x), indices);
  }

  /// With one index for each line it stays lazy.
  template <tree_node G, tree_node Y, tree_node X, tree_node I>
  [[nodiscard]] auto pull(By<0> /*by*/, const Cotangent<G>& g, [[maybe_unused]] const Y& y,
                          const X& x, const I& indices) const {
    constexpr int rank = shape_of_t<Y>::rank;
    constexpr std::size_t along = Slot - first_slot(shape_of_t<X>::rank);
    constexpr AxisOrder order = with_line_last(rank, along);
    static_assert(rank < max_rank, "weft: the gradient of a gather needs a rank below 8");
    const auto at = wrap_node(before_new_axis<rank>(indices));
    if constexpr ((varying<Y> & ~varying<decltype(lines_of(x))>) == 0) {
      const Shape<shape_of_t<X>::static_extents[along]> line(x.shape.extents()[along]);
      PerAxis extents{};
      std::copy(g.extents.begin() + 1, g.extents.end(), extents.begin());
      extents.back() = line.size();
      const auto values =
          only_where(positions_along<0>(line) == at, before_new_axis<rank>(g.values));
      return unpermuted<order, rank + 1, shape_of_t<X>::rank>(Cotangent{values, extents});
    } else {
      const auto values = wrap_node(before_new_axis<rank>(settled(g, y.shape)));
      return cotangent_of(scattered<order, -1>(x.shape, at, values), x);
    }
  }

 private:
  template <tree_node X>
  static auto lines_of(const X& x) {
    return with_axes<unpacked(Order, Rank)>(Lines<Slot, X>(x));
  }

  /// The source's axes as those of a result of this rank, and then the axis of its lines.
  static constexpr AxisOrder with_line_last(int rank, std::size_t along) {
    StaticExtents axes;
    for (int axis = Rank - rank; axis != Rank; ++axis) {
      const index_t source =
          axis < 0 ? new_axis : source_axis(Order, static_cast<std::size_t>(axis));
      axes.push_back(source == static_cast<index_t>(along) ? new_axis : source);
    }
    axes.push_back(static_cast<index_t>(along));
    return packed_order(axes);
  }

  /// `node` with `Count` axes, and then a new one.
  template <int Count, tree_node N>
  static auto before_new_axis(const N& node) {
    constexpr StaticExtents axes = [] {
      StaticExtents own = last_of(Count, shape_of_t<N>::rank);
      own.push_back(new_axis);
      return own;
    }();
    return with_axes<axes>(node);
  }
};

}  // namespace weft::detail::reverse
