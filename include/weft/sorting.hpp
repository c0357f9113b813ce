// Sorting, and what follows from order. NaN is the largest, -0 ties with +0, and ties keep their
// order.
#pragma once

#include <concepts>
#include <utility>

#include <weft/detail/folds.hpp>
#include <weft/detail/one_axis.hpp>
#include <weft/engine/diagnostics/bad_order.hpp>
#include <weft/engine/sorting.hpp>
#include <weft/tensor.hpp>

namespace weft {

/// What `topk` gives: two tensors of one shape.
template <expression Values, expression Indices>
struct TopK {
  Values values;
  Indices indices;
};

namespace detail {

/// The type of `descending`.
struct Descending {};

/// The tree of `e` as a pass takes it: 16-bit floats are widened.
template <expression E>
auto orderable(const E& e) {
  return node_as<computed_t<typename E::value_type>>(e);
}

template <int N, expression E>
auto sorted_values(const E& e, bool is_descending) {
  using Axis = OneAxis<N, E::rank>;
  using T = typename E::value_type;
  if constexpr (Axis::exists) {
    return typed_like<T>(wrap_node(computed_by<computed_t<T>>(
        SortedValues<Axis::slot>{is_descending}, e.shape(), orderable(e))));
  } else {
    return stand_in(e);
  }
}

template <int N, expression E>
auto sorted_positions(const E& e, bool is_descending) {
  using Axis = OneAxis<N, E::rank>;
  if constexpr (Axis::exists) {
    return wrap_node(
        computed_by<index_t>(SortedPositions<Axis::slot>{is_descending}, e.shape(), orderable(e)));
  } else {
    return stand_in(e);
  }
}

template <class... Options, expression E>
auto quantile_of(const char* name, const E& e, double q) {
  constexpr unsigned slots = reduced_slots<E::rank, Options...>();
  return reduction_of<E, slots, Options...>(wrap_node(computed_by<real_t<E>>(
      Quantiles<real_t<E>, slots>{name, q}, collapse<slots>(e.shape()), orderable(e))));
}

inline namespace WEFT_PACK_NAMESPACE {

/// The largest elements along `Slot` that `shape` has room for.
template <std::size_t Slot, expression E, any_shape S, any_executor X>
auto top_of(const E& e, const S& shape, const X& executor) {
  using T = typename E::value_type;
  auto values = new_array<computed_t<T>>(shape, executor);
  auto indices = new_array<index_t>(shape, executor);
  const TopValues<Slot> pass{count_along(shape.extents(), 1U << Slot), indices.data};
  if (shape.size() != 0) {
    const auto operand = orderable(e);
    if constexpr (is_stored<std::remove_const_t<decltype(operand)>>) {
      Runner<X>{executor}.run(pass, values, operand);
    } else {
      Runner<X>{executor}.run(pass, values, evaluated(operand, executor));
    }
  }
  const auto typed = [&] {
    if constexpr (half<T>) {
      return own_node(evaluated(node_as<T>(wrap_node(values)), executor));
    } else {
      return own_node(std::move(values));
    }
  };
  return TopK<decltype(typed()), decltype(own_node(indices))>{typed(),
                                                              own_node(std::move(indices))};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace detail

/// Makes `sort` and `argsort` put the largest first. Ties still keep their order.
inline constexpr detail::Descending descending{};

/// The elements in ascending order along an axis, lazily.
template <expression E, int N = -1>
[[nodiscard]] auto sort(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::sorted_values<N>(e, false);
}

/// The same in descending order.
template <expression E, int N>
[[nodiscard]] auto sort(const E& e, detail::Axes<N> /*axis*/, detail::Descending /*order*/) {
  return detail::sorted_values<N>(e, true);
}

/// The same along the last axis.
template <expression E>
[[nodiscard]] auto sort(const E& e, detail::Descending /*order*/) {
  return detail::sorted_values<-1>(e, true);
}

/// The positions along an axis from which `sort` takes its elements, lazily.
template <expression E, int N = -1>
[[nodiscard]] auto argsort(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::sorted_positions<N>(e, false);
}

/// The same for descending order.
template <expression E, int N>
[[nodiscard]] auto argsort(const E& e, detail::Axes<N> /*axis*/, detail::Descending /*order*/) {
  return detail::sorted_positions<N>(e, true);
}

/// The same along the last axis.
template <expression E>
[[nodiscard]] auto argsort(const E& e, detail::Descending /*order*/) {
  return detail::sorted_positions<-1>(e, true);
}

/// The value `q` of the way through the sorted elements, interpolated linearly; a lazy reduction,
/// typed as `mean` is. It is NaN if any element is, or over nothing. Throws `ValueError` unless `q`
/// is from 0 to 1.
template <expression E, class... Options>
[[nodiscard]] auto quantile(const E& e, double q, Options... /*options*/) {
  detail::check_quantile(q);
  return detail::quantile_of<Options...>("quantile", e, q);
}

/// The middle element, or the mean of the middle two: `quantile(e, 0.5)`.
template <expression E, class... Options>
[[nodiscard]] auto median(const E& e, Options... /*options*/) {
  return detail::quantile_of<Options...>("median", e, 0.5);
}

inline namespace WEFT_PACK_NAMESPACE {

/// The `k` largest elements along an axis, largest first, and their positions; of equal ones, the
/// first. It runs at once. Throws `ValueError` unless `k` is from 0 to the extent.
template <expression E, detail::extent K, int N = -1,
          detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] auto topk(const E& e, K k, detail::Axes<N> /*axis*/ = {}, const X& executor = {}) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists && detail::can_run<X, detail::residence_of<E>>()) {
    using From = typename E::shape_type;
    constexpr index_t known = From::static_extents[Axis::number];
    static_assert(known == dyn || detail::static_extent_of<K> <= known,
                  "weft: k is more than the extent of its axis");
    using S = detail::with_extent_t<From, Axis::number, detail::static_extent_of<K>>;
    detail::AxisArray<S> extents = e.shape().extents();
    detail::check_top_count(detail::to_index(k), extents, Axis::number);
    extents[Axis::number] = detail::to_index(k);
    return detail::top_of<Axis::slot>(e, S(extents), executor);
  } else {
    using StandIn = decltype(detail::stand_in(e));
    return TopK<StandIn, StandIn>{detail::stand_in(e), detail::stand_in(e)};
  }
}

/// The same along the last axis.
template <expression E, detail::extent K, detail::any_executor X>
[[nodiscard]] auto topk(const E& e, K k, const X& executor) {
  return weft::topk(e, k, axis<-1>, executor);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
