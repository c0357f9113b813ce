// Evaluating an expression into a new tensor, sharing a part of it, and seeing how it would run.
#pragma once

#include <type_traits>
#include <utility>

#include <weft/tensor.hpp>

namespace weft {
namespace detail {

/// What `eval` returns. Were that deduced, clang's errors would not name the caller's line.
template <expression E, any_executor X>
using evaluated_t = decltype(own_node(
    std::declval<Stored<typename node_t<E>::value_type, shape_of_t<node_t<E>>,
                        std::same_as<X, Cuda> ? Residence::device : Residence::host>>()));

}  // namespace detail

inline namespace WEFT_PACK_NAMESPACE {

/// A new tensor with the values of `e`, and with its static extents. It is on the device if the
/// executor is `Cuda`, which is the default for an expression of device data.
template <expression E, detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] detail::evaluated_t<E, X> eval(const E& e, const X& executor = {}) {
  if constexpr (detail::can_run<X, detail::residence_of<E>>()) {
    return detail::own_node(detail::evaluated(detail::node_of(e), executor));
  } else {
    return detail::own_node(detail::new_array<typename E::value_type>(e.shape(), executor));
  }
}

/// `body(v)`, where `v` has the values of `e`. They are computed once, however often `v` is read.
/// In a `fuse` that is just before the first store that reads them.
template <expression E, class Body>
[[nodiscard]] auto let(const E& e, Body&& body) {
  if constexpr (detail::traced<E>) {
    return traced_let(e, std::forward<Body>(body));
  } else {
    const auto values = detail::wrap_node(detail::let_node(detail::node_of(e)));
    return std::forward<Body>(body)(values);
  }
}

/// How `eval(e, executor)` would run. Nothing is evaluated.
template <expression E, detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] Plan explain(const E& e, const X& executor = {}) {
  using T = typename E::value_type;
  static_cast<void>(detail::can_run<X, detail::residence_of<E>>());
  const detail::Stored<T, typename E::shape_type, detail::Backend<X>::residence> unallocated{
      {}, nullptr, e.shape(), detail::dense_strides(e.shape())};
  using Store = detail::StoreOf<std::remove_const_t<decltype(unallocated)>, detail::node_t<E>>;
  return detail::plan_of_stores(executor, true, Store{unallocated, detail::node_of(e)});
}

}  // namespace WEFT_PACK_NAMESPACE

namespace detail::inline WEFT_PACK_NAMESPACE {

/// How `executor` would run `stores`.
template <any_executor X, any_store... Stores>
Plan explain_stores(const X& executor, const hana::basic_tuple<const Stores*...>& stores) {
  static_cast<void>(can_fuse<X, Stores...>());
  return hana::unpack(
      stores, [&](const Stores*... each) { return plan_of_stores(executor, false, *each...); });
}

/// The same with more arguments, each of which is another store or the executor to use instead.
template <any_executor X, any_store... Stores, class Next, class... Rest>
Plan explain_stores(const X& executor, const hana::basic_tuple<const Stores*...>& stores,
                    const Next& next, const Rest&... rest) {
  if constexpr (any_executor<Next>) {
    return explain_stores(next, stores, rest...);
  } else {
    const auto with_next = [&](const Stores*... each) {
      return hana::make_basic_tuple(each..., &next);
    };
    return explain_stores(executor, hana::unpack(stores, with_next), rest...);
  }
}

}  // namespace detail::inline WEFT_PACK_NAMESPACE

inline namespace WEFT_PACK_NAMESPACE {

/// How `fuse` would run these stores; an executor may follow them.
template <detail::any_store First, class... Rest>
  requires((detail::any_store<Rest> || detail::any_executor<Rest>) && ...)
[[nodiscard]] Plan explain(const First& first, const Rest&... rest) {
  return detail::explain_stores(detail::executor_for_t<detail::target_residence<First>>{},
                                detail::hana::make_basic_tuple(&first), rest...);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
