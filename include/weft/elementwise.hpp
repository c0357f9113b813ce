// A user's own function as an elementwise operation.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/apply.hpp>
#include <weft/kernels/ops/user_function.hpp>

namespace weft {
namespace detail {

/// Hands the kernel's lanes to a user's function as `UserPack`s.
template <class Function>
struct OnUserPacks {
  [[no_unique_address]] Function function;

  template <any_lanes... V>
  auto operator()(V... x) const {
    const auto result = function(UserPack(x)...);
    if constexpr (scalar<std::remove_const_t<decltype(result)>>) {
      return splat_lanes<(V::size | ...)>(node_of(result).value);
    } else {
      return result.lanes;
    }
  }
};

/// The element type of an operand; a scalar keeps its own.
template <value E>
using element_t = typename node_t<E>::value_type;

/// The node for a user's `operation`, whose operands are not promoted.
template <element T, class Operation, value... E>
auto apply_user_function(const Operation& operation, const E&... e) {
  if constexpr (shapes_broadcast<shape_t<E>...>) {
    return combine_operands<T>(operation, node_of(e)...);
  } else {
    static_assert(shapes_broadcast<shape_t<E>...>, "weft: cannot broadcast these shapes");
    return stand_in(e...);
  }
}

}  // namespace detail

/// `function` of the broadcast elements of `e...`, fused like any other operation. It takes one
/// scalar for each operand and returns one. It must be pure: threads call it at once, in any order.
template <class Function, detail::value... E>
  requires(expression<E> || ...)
auto elementwise(Function function, const E&... e) {
  if constexpr (std::invocable<const Function&, detail::element_t<E>...>) {
    using T = std::remove_cvref_t<std::invoke_result_t<const Function&, detail::element_t<E>...>>;
    static_assert(element<T>, "weft: the function must return bool, an integer, float or double");
    using Result = std::conditional_t<element<T>, T, bool>;
    using Operation = detail::ScalarFunction<Function, Result, detail::element_t<E>...>;
    return detail::apply_user_function<Result>(Operation{{}, std::move(function)}, e...);
  } else {
    static_assert(detail::never<Function>,
                  "weft: the function must take one element of each operand, and not be mutable");
    return detail::stand_in(e...);
  }
}

/// The same, but `function` is generic and is given whole packs. They have the operators,
/// construction from a scalar and, by argument-dependent lookup, the elementwise functions.
template <class Function, detail::value... E>
  requires(expression<E> || ...)
auto elementwise_simd(Function function, const E&... e) {
  using Adapter = detail::OnUserPacks<Function>;
  using Lanes =
      std::invoke_result_t<Adapter,
                           decltype(detail::load_lanes<detail::element_t<E>, 1>(nullptr))...>;
  return detail::apply_user_function<detail::lane_t<Lanes>>(
      detail::PackFunction<Adapter>{{}, {std::move(function)}}, e...);
}

}  // namespace weft
