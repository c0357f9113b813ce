// Writing and combining values into the elements that indices name. Each function runs at once, as
// if its indices and values were evaluated first. A negative index counts from the end; one that is
// out of range is an `IndexError`, and the destination stays as it was.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <weft/detail/at_once.hpp>
#include <weft/gather.hpp>
#include <weft/kernels/cpu/scatter_kernel.hpp>

namespace weft {
namespace detail {

/// Whether `X` can combine `V` into `D` at `I`; if not, this gives the one compile error.
template <class Combine, expression D, value I, value V, any_executor X>
constexpr bool can_scatter() {
  if constexpr (can_assign<D, value_of_t<D>>()) {
    constexpr bool adds_bool = std::same_as<Combine, Add> && std::same_as<value_of_t<D>, bool>;
    constexpr bool has_integers = integer<typename node_t<I>::value_type>;
    static_assert(!adds_bool,
                  "weft: no arithmetic on bool alone; use scatter_max for a logical or");
    static_assert(has_integers, "weft: indices must be integers");
    return !adds_bool && has_integers &&
           can_run<X, residence_of<std::remove_cvref_t<D>>, residence_of<I>, residence_of<V>>();
  }
  return false;
}

/// Whether static extents let `Values` go to `Indices` of `Lines`; if not, this gives the one
/// compile error.
template <any_shape Lines, any_shape Indices, any_shape Values>
constexpr bool fits_indices() {
  static_assert(broadcasts_with<Lines, Indices>,
                "weft: cannot broadcast the other axes of these shapes");
  if constexpr (broadcasts_with<Lines, Indices>) {
    static_assert(broadcasts_to<Values, broadcast_t<Lines, Indices>>,
                  "weft: cannot broadcast the values to the indices");
    return broadcasts_to<Values, broadcast_t<Lines, Indices>>;
  }
  return false;
}

/// The tree of the values that go into elements of `T`. 16-bit floats are not rounded before they
/// are combined.
template <class Combine, element T, value V>
auto scattered_values(const V& values, const char* operation) {
  if constexpr (std::same_as<Combine, Replace> ||
                (is_stored<node_t<V>> && std::same_as<typename node_t<V>::value_type, T>)) {
    return operand_as<canonical_t<T>>(values, operation);
  } else {
    return operand_as<canonical_t<computed_t<T>>>(values, operation);
  }
}

inline namespace WEFT_PACK_NAMESPACE {

/// `array`, or a copy if writing to `target` might change it.
template <tree_node N, tree_node Target, any_executor X>
N apart_from(const Target& target, const N& array, const X& executor) {
  return parts::may_share_bytes(flat_memory(array), flat_memory(target))
             ? rare_copy(array, executor)
             : array;
}

/// Runs a plan whose arrays have these types. It gives false if an index is out of range.
template <class Combine, element T, element Value, integer Index>
bool run_scatter_plan(const Scatter& plan, const Cpu& executor) {
  check_thread_count(executor.threads);
  const ScatterRun run(plan, scatter_kernels<Combine, T, Value, Index>(), executor.threads,
                       executor.check_data);
  const Buffer scratch = run.scratch_bytes() == 0 ? Buffer{} : allocate(run.scratch_bytes());
  return run(scratch.data);
}

/// For each index of `shape`, combines one of `values` into `target`. `Order` gives `indices` the
/// axes of that shape. The CPU checks them as it reads them, and the GPU beforehand.
template <class Combine, StaticExtents Order, bool Wraps = true, tree_node Target, any_shape S,
          expression I, value V, any_executor X>
void scatter_into(const Target& target, const IndexedAxis& axis, const S& shape, const I& indices,
                  const V& values, const X& executor) {
  using T = typename Target::value_type;
  check_broadcast_to(node_of(values).shape.extents(), shape.extents(), axis.operation);
  if (shape.size() == 0) return;
  if (axis.extent == 0) throw_nothing_to_index(axis);
  const auto plan_for = [&](const auto& positions, const auto& elements) {
    return plan_scatter(flat_memory(target), axis, shape.extents(),
                        flat_memory(with_axes<Order>(positions)), flat_memory(elements));
  };
  const auto source = scattered_values<Combine, T>(values, axis.operation);
  using Element = scattered_t<Combine, T>;
  using Value = scattered_t<Combine, typename decltype(source)::value_type>;
  if constexpr (std::same_as<X, Cpu>) {
    const auto [given, elements] = in_memory(node_of(indices), source, executor);
    const auto positions = apart_from(target, given, executor);
    if (!run_scatter_plan<Combine, Element, Value, lane_type_t<I>>(
            plan_for(positions, apart_from(target, elements, executor)), executor)) {
      IndexReport<std::remove_const_t<decltype(positions)>>{positions, axis}();
    }
  } else {
    const auto [positions, elements] =
        in_memory(checked_indices<Wraps>(indices, axis), source, executor);
    Backend<X>::template scatter<Combine, Element, Value>(
        plan_for(positions, apart_from(target, elements, executor)), executor);
  }
}

/// Combines `values` into the elements that `take_along` would read.
template <class Combine, int N, expression D, expression I, value V, any_executor X>
void scatter_along(const char* operation, D&& dst, const I& indices, const V& values,
                   const X& executor) {
  using Target = std::remove_cvref_t<D>;
  if constexpr (can_scatter<Combine, D, I, V, X>() && can_index_along<Target, I, N>()) {
    using Axis = GatheredAxis<Target, N>;
    auto lines = collapse<Axis::slots>(dst.shape());
    if constexpr (fits_indices<decltype(lines), shape_t<I>, shape_t<V>>()) {
      scatter_into<Combine, axes_besides(0, I::rank)>(
          node_of(dst), Axis::of(dst, operation),
          broadcast_shapes(operation, lines, indices.shape()), indices, values, executor);
    }
  }
}

/// Combines `values` into the slices that `take` would read.
template <class Combine, int N, expression D, value I, value V, any_executor X>
void scatter_slices(const char* operation, D&& dst, const I& indices, const V& values,
                    const X& executor) {
  using Target = std::remove_cvref_t<D>;
  if constexpr (can_scatter<Combine, D, I, V, X>() && can_take<Target, I, N>()) {
    using Axis = GatheredAxis<Target, N>;
    constexpr StaticExtents of_lines =
        take_order(Target::rank, Axis::number, shape_t<I>::rank, true);
    constexpr StaticExtents of_indices =
        take_order(Target::rank, Axis::number, shape_t<I>::rank, false);
    using Source = Lines<Axis::slot, node_t<Target>>;
    auto lines = with_axes<of_lines>(Source(node_of(dst))).shape;
    auto positions = with_axes<of_indices>(node_of(indices)).shape;
    if constexpr (fits_indices<decltype(lines), decltype(positions), shape_t<V>>()) {
      scatter_into<Combine, of_indices>(node_of(dst), Axis::of(dst, operation),
                                        broadcast_shapes(operation, lines, positions),
                                        wrap_node(node_of(indices)), values, executor);
    }
  }
}

/// `n` bins of `T`, to which each of `e` adds its weight.
template <element T, expression E, extent N, value W, any_executor X>
auto counted_in_bins(const E& e, N n, const W& weights, const X& executor) {
  if constexpr (std::same_as<typename E::value_type, bool>) {
    return counted_in_bins<T>(cast<std::uint8_t>(e), n, weights, executor);
  } else {
    check_bin_count(to_extent(n));
    auto bins = own_node(new_array<T>(weft::shape(n), executor));
    if constexpr (can_scatter<Add, decltype(bins)&, E, W, X>() &&
                  fits_indices<Shape<>, shape_t<E>, shape_t<W>>()) {
      weft::assign(bins, T{}, executor);
      scatter_into<Add, axes_besides(0, E::rank), false>(
          node_of(bins), {"bincount", 0, bins.size(), false}, e.shape(), e, weights, executor);
    }
    return bins;
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace detail

inline namespace WEFT_PACK_NAMESPACE {

/// Writes `values` to the elements that `take_along(dst, indices, axis)` would read. Of repeated
/// indices, the last in row-major order wins.
template <expression D, expression I, detail::value V, int N = -1,
          detail::any_executor X = detail::writer_t<D>>
void put_along(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
               const X& executor = {}) {
  detail::scatter_along<detail::Replace, N>("put_along", dst, indices, values, executor);
}

/// Adds `values` to the slices that `take(dst, indices, axis)` would read. Repeated indices all
/// count.
template <expression D, detail::value I, detail::value V, int N = 0,
          detail::any_executor X = detail::writer_t<D>>
void scatter_add(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                 const X& executor = {}) {
  detail::scatter_slices<detail::Add, N>("scatter_add", dst, indices, values, executor);
}

/// Adds `values` to the elements that `take_along(dst, indices, axis)` would read.
template <expression D, expression I, detail::value V, int N = -1,
          detail::any_executor X = detail::writer_t<D>>
void scatter_add_along(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                       const X& executor = {}) {
  detail::scatter_along<detail::Add, N>("scatter_add_along", dst, indices, values, executor);
}

/// As `scatter_add`, but each element becomes the `maximum` of itself and its values.
template <expression D, detail::value I, detail::value V, int N = 0,
          detail::any_executor X = detail::writer_t<D>>
void scatter_max(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                 const X& executor = {}) {
  detail::scatter_slices<detail::Maximum, N>("scatter_max", dst, indices, values, executor);
}

/// The same for the elements that `take_along` would read.
template <expression D, expression I, detail::value V, int N = -1,
          detail::any_executor X = detail::writer_t<D>>
void scatter_max_along(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                       const X& executor = {}) {
  detail::scatter_along<detail::Maximum, N>("scatter_max_along", dst, indices, values, executor);
}

/// As `scatter_add`, but each element becomes the `minimum` of itself and its values.
template <expression D, detail::value I, detail::value V, int N = 0,
          detail::any_executor X = detail::writer_t<D>>
void scatter_min(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                 const X& executor = {}) {
  detail::scatter_slices<detail::Minimum, N>("scatter_min", dst, indices, values, executor);
}

/// The same for the elements that `take_along` would read.
template <expression D, expression I, detail::value V, int N = -1,
          detail::any_executor X = detail::writer_t<D>>
void scatter_min_along(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
                       const X& executor = {}) {
  detail::scatter_along<detail::Minimum, N>("scatter_min_along", dst, indices, values, executor);
}

/// How often each of 0 ... `n - 1` occurs in `e`, which has any rank: a tensor of `index_t`. Any
/// other value, a negative one too, is an `IndexError`. Throws `ValueError` if `n` is negative.
template <expression E, detail::extent N, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto bincount(const E& e, N n, const X& executor = {}) {
  return detail::counted_in_bins<index_t>(e, n, 1, executor);
}

/// The same with the sum of the `weights`, which broadcast to `e`, in the type that `sum` gives.
template <expression E, detail::extent N, detail::value W,
          detail::any_executor X = detail::reader_t<E, W>>
[[nodiscard]] auto bincount(const E& e, N n, const W& weights, const X& executor = {}) {
  using T = detail::canonical_t<typename detail::node_t<W>::value_type>;
  using Total = std::conditional_t<detail::half<T>, T, detail::total_t<detail::computed_t<T>>>;
  return detail::counted_in_bins<Total>(e, n, weights, executor);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
