// Searching a sorted axis, and results whose shape depends on data. Those are tensors, and are
// computed at once.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/creation.hpp>
#include <weft/detail/at_once.hpp>
#include <weft/gather.hpp>
#include <weft/joining.hpp>
#include <weft/kernels/cpu/selection.hpp>
#include <weft/kernels/ops/search.hpp>
#include <weft/scans.hpp>
#include <weft/scatter.hpp>
#include <weft/sorting.hpp>

namespace weft {

/// Whether `searchsorted` gives the place before the elements that equal a value, or after them.
enum class Side : std::uint8_t { left, right };

/// For each of `values`, the index at which it would keep `sorted` in order. That has one axis and
/// ascends, with any NaN last. The two are compared in their common type. Lazy `index_t`.
template <expression S, detail::value V>
[[nodiscard]] auto searchsorted(const S& sorted, const V& values, Side side = Side::left) {
  using Common = detail::promoted_t<S, V>;
  static_assert(S::rank == 1, "weft: searchsorted needs a sorted operand of rank 1");
  if constexpr (S::rank == 1 && detail::is_in_domain<detail::Domain::values, Common>()) {
    using Source = detail::node_t<S>;
    using Lane = detail::domain_lane_t<detail::Domain::values, Common>;
    using Constant = detail::Scalar<index_t>;
    // The first constant is the stride of the line, which the planner fills in.
    const auto found = detail::combine_operands<index_t>(
        detail::Bisect<detail::held_t<Source>>{}, Constant{0}, Constant{sorted.size()},
        Constant{side == Side::right ? 1 : 0},
        detail::with_axes<detail::StaticExtents{}>(
            detail::Lines<detail::max_rank - 1, Source>(detail::node_of(sorted))),
        detail::operand_as<Lane, detail::computed_t<Common>>(values, "searchsorted"));
    // A line cannot be empty.
    return detail::either_of(sorted.size() != 0, found,
                             weft::broadcast_to(detail::wrap_node(Constant{0}), found.shape()));
  } else {
    return detail::stand_in(values, sorted);
  }
}

/// Whether each element of `e` equals any of `candidates`, which has any shape. Lazy.
template <expression E, expression C>
[[nodiscard]] auto isin(const E& e, const C& candidates) {
  const auto sorted = weft::sort(
      detail::viewed_by(detail::Reshaping{}, weft::shape(candidates.size()), candidates));
  const auto x = detail::reusable(e);
  return weft::searchsorted(sorted, x) != weft::searchsorted(sorted, x, Side::right) &&
         !weft::isnan(x);
}

namespace detail::inline WEFT_PACK_NAMESPACE {

/// The true elements of a mask along one axis.
template <tree_node Mask>
Selection selection_of(const Mask& mask, const Cpu& executor) {
  check_thread_count(executor.threads);
  return {mask.data, mask.shape.size(), executor.threads};
}

/// The GPU finds their indices in the mask's running count, for whose end it waits.
template <tree_node Mask, std::same_as<Cuda> X>
auto selection_of(const Mask& mask, const X& executor) {
  const auto counts = evaluated(node_of(weft::cumsum(cast<index_t>(wrap_node(mask)))), executor);
  const index_t size = mask.shape.size();
  const index_t count = size == 0 ? 0 : Backend<X>::read(counts.data + size - 1, executor);
  return weft::eval(weft::searchsorted(wrap_node(counts), indices(count), Side::right), executor);
}

/// What a `selection_of` picks from an array along one axis.
template <tree_node N>
auto selected(const Selection& selection, const N& array, const Cpu& executor) {
  using T = typename N::value_type;
  auto result = new_array<T>(weft::shape(selection.count()), executor);
  selection.copy(array.data, result.data, sizeof(T));
  return own_node(std::move(result));
}

/// The same for a tensor of indices that are in range.
template <expression Positions, tree_node N, any_executor X>
auto selected(const Positions& positions, const N& array, const X& executor) {
  auto result = new_array<typename N::value_type>(positions.shape(), executor);
  write_node(result,
             node_of(gather_slices<0>(array, node_of(positions), {"extract", 0, array.shape[0]})),
             executor, true);
  return own_node(std::move(result));
}

/// The indices of what it picks from an array of this shape, a row for each element.
template <any_shape S>
auto selected_indices(const Selection& selection, const S& shape, const Cpu& executor) {
  auto result = new_array<index_t>(weft::shape(selection.count(), dim<S::rank>), executor);
  selection.write_indices(shape.extents(), result.data);
  return own_node(std::move(result));
}

template <expression Positions, any_shape S, std::same_as<Cuda> X>
auto selected_indices(const Positions& positions, const S& shape, const X& executor) {
  auto result = own_node(new_array<index_t>(weft::shape(positions.size(), dim<S::rank>), executor));
  if constexpr (S::rank != 0) {
    const auto strides = dense_strides(shape);
    for (std::size_t axis = 0; axis != S::rank && result.size() != 0; ++axis) {
      weft::assign(result(all, axis),
                   weft::floor_div(positions, strides[axis]) % shape.extents()[axis], executor);
    }
  }
  return result;
}

}  // namespace detail::inline WEFT_PACK_NAMESPACE

inline namespace WEFT_PACK_NAMESPACE {

/// The elements of `e` where `mask` is not zero, in row-major order: a tensor of rank 1. The two
/// are broadcast together.
template <expression M, expression E, detail::any_executor X = detail::reader_t<M, E>>
[[nodiscard]] auto extract(const M& mask, const E& e, const X& executor = {}) {
  static_assert(broadcastable<M, E>, "weft: cannot broadcast the mask and the operand together");
  if constexpr (broadcastable<M, E> &&
                detail::can_run<X, detail::residence_of<M>, detail::residence_of<E>>()) {
    const auto shape = detail::broadcast_shapes("extract", mask.shape(), e.shape());
    const auto [truths, elements] =
        detail::in_memory(detail::node_as<bool>(mask), detail::node_of(e), executor);
    const auto in_row = [&](const auto& array) {
      return detail::in_one_row(
          detail::node_of(weft::broadcast_to(detail::wrap_node(array), shape)), executor);
    };
    return detail::selected(detail::selection_of(in_row(truths), executor), in_row(elements),
                            executor);
  } else {
    return detail::stand_in(e);
  }
}

/// The indices of the elements that are not zero, in row-major order: a tensor of `index_t` with
/// one row for each element, and one column for each axis of `e`.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto nonzero(const E& e, const X& executor = {}) {
  if constexpr (detail::can_run<X, detail::residence_of<E>>()) {
    const auto mask =
        detail::in_one_row(detail::in_memory(detail::node_as<bool>(e), executor), executor);
    return detail::selected_indices(detail::selection_of(mask, executor), e.shape(), executor);
  } else {
    return detail::stand_in(e);
  }
}

}  // namespace WEFT_PACK_NAMESPACE

/// What `unique_counts` gives.
template <expression Values, expression Indices>
struct UniqueCounts {
  Values values;
  Indices counts;  ///< How often each value occurs.
};

/// What `unique_inverse` gives.
template <expression Values, expression Inverse>
struct UniqueInverse {
  Values values;
  Inverse inverse_indices;  ///< For each element of the operand, its index in `values`.
};

/// What `unique_all` gives.
template <expression Values, expression Indices, expression Inverse>
struct UniqueAll {
  Values values;
  Indices indices;  ///< The row-major index at which each value first occurs.
  Inverse inverse_indices;
  Indices counts;
};

namespace detail::inline WEFT_PACK_NAMESPACE {

/// The runs of equal elements in a sorted tensor.
template <expression Sorted, any_executor X>
class Runs {
 public:
  Runs(Sorted sorted, bool joins_nans, const X& executor)
      : sorted_(std::move(sorted)),
        starts_(own_node(new_array<bool>(sorted_.shape(), executor))),
        executor_(executor) {
    const auto before = sorted_(range(0, -1));
    weft::assign(starts_(range(0, 1)), true, executor);
    weft::assign(starts_(range(1, {})),
                 sorted_(range(1, {})) != before && !(joins_nans && weft::isnan(before)), executor);
  }

  [[nodiscard]] auto values() const { return first_of(sorted_); }

  /// What `e` has at the start of each.
  template <expression E>
  [[nodiscard]] auto first_of(const E& e) const {
    return weft::extract(starts_, e, executor_);
  }

  [[nodiscard]] auto lengths() const {
    const auto firsts = weft::nonzero(starts_, executor_);
    return weft::eval(weft::diff(weft::pad(firsts(all, 0), {{0, 1}}, sorted_.size())), executor_);
  }

  /// The number of the run of each element of the array that `order` sorts.
  template <expression Order, any_shape S>
  [[nodiscard]] auto numbers(const Order& order, const S& shape) const {
    auto result = own_node(new_array<index_t>(shape, executor_));
    weft::put_along(weft::reshape(result, order.size()), order,
                    weft::cumsum(cast<index_t>(starts_)) - 1, axis<0>, executor_);
    return result;
  }

 private:
  Sorted sorted_;
  decltype(own_node(new_array<bool>(Shape<dyn>(), std::declval<X>()))) starts_;
  X executor_;
};

/// The elements of `e` in memory, along one axis.
template <expression E, any_executor X>
auto as_row(const E& e, const X& executor) {
  static_cast<void>(can_run<X, residence_of<E>>());
  return wrap_node(in_one_row(in_memory(node_of(e), executor), executor));
}

template <expression E, any_executor X>
auto runs_of(const E& e, bool joins_nans, const X& executor) {
  return Runs(weft::eval(weft::sort(as_row(e, executor)), executor), joins_nans, executor);
}

/// The stable order of the elements of `e`, and their runs.
template <expression E, any_executor X>
auto ordered_runs_of(const E& e, const X& executor) {
  const auto row = as_row(e, executor);
  auto order = weft::eval(weft::argsort(row), executor);
  Runs runs(selected(order, node_of(row), executor), false, executor);
  return std::pair{std::move(order), std::move(runs)};
}

}  // namespace detail::inline WEFT_PACK_NAMESPACE

inline namespace WEFT_PACK_NAMESPACE {

/// The different elements of `e` in ascending order: a tensor of rank 1. All NaNs count as one.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto unique(const E& e, const X& executor = {}) {
  return detail::runs_of(e, true, executor).values();
}

/// The same, but each NaN differs from every other, as it does in the functions below.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto unique_values(const E& e, const X& executor = {}) {
  return detail::runs_of(e, false, executor).values();
}

/// `auto [values, counts]`.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto unique_counts(const E& e, const X& executor = {}) {
  const auto runs = detail::runs_of(e, false, executor);
  using Result = UniqueCounts<decltype(runs.values()), decltype(runs.lengths())>;
  return Result{runs.values(), runs.lengths()};
}

/// `auto [values, inverse_indices]`, of which `take` makes `e` again.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto unique_inverse(const E& e, const X& executor = {}) {
  const auto [order, runs] = detail::ordered_runs_of(e, executor);
  using Result = UniqueInverse<decltype(runs.values()), decltype(runs.numbers(order, e.shape()))>;
  return Result{runs.values(), runs.numbers(order, e.shape())};
}

/// `auto [values, indices, inverse_indices, counts]`.
template <expression E, detail::any_executor X = detail::reader_t<E>>
[[nodiscard]] auto unique_all(const E& e, const X& executor = {}) {
  const auto [order, runs] = detail::ordered_runs_of(e, executor);
  using Result = UniqueAll<decltype(runs.values()), decltype(runs.lengths()),
                           decltype(runs.numbers(order, e.shape()))>;
  return Result{runs.values(), runs.first_of(order), runs.numbers(order, e.shape()),
                runs.lengths()};
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
