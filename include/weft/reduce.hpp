// A reduction by a user's own function.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/detail/folds.hpp>
#include <weft/elementwise.hpp>
#include <weft/kernels/ops/user_reducer.hpp>

namespace weft {
namespace detail {

/// Whether `Function` can reduce elements of `T`; if not, this gives the error.
template <class Function, element T>
constexpr bool can_reduce() {
  using One = decltype(user_pack_of<T>(load_lanes<T, 1>(nullptr)));
  if constexpr (!std::is_empty_v<Function> || !std::default_initializable<Function>) {
    static_assert(never<Function>,
                  "weft: reduce needs a generic lambda that captures nothing, or a struct without "
                  "data; apply run-time values to the operand or to the result");
    return false;
  } else if constexpr (!std::invocable<const Function&, One, One>) {
    static_assert(never<Function>,
                  "weft: reduce gives its function two packs: write [](auto a, auto b) { ... }");
    return false;
  } else {
    constexpr bool keeps_type = std::same_as<
        promoted_t<std::remove_cvref_t<std::invoke_result_t<const Function&, One, One>>>, T>;
    static_assert(keeps_type,
                  "weft: the function of reduce must return the type that it is given; cast the "
                  "operand first");
    return keeps_type;
  }
}

}  // namespace detail

/// `identity` and the elements of `e`, combined by `function` in some fixed order; the options are
/// those of `sum`. `function` is associative and commutative, has no data, and is given packs as
/// for `elementwise_simd`. The result has the type of `e`. Throws `ValueError` for an integer that
/// does not fit that type.
template <class Function, detail::scalar S, expression E, class... Options>
auto reduce([[maybe_unused]] Function function, S identity, const E& e, Options... /*options*/) {
  using T = detail::lane_type_t<E>;
  constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
  if constexpr (detail::can_reduce<Function, T>()) {
    using OnPacks = detail::OnUserPacks<Function, T, T>;
    OnPacks{function}.try_on_ones();
    const auto total = detail::fold_slots<detail::UserReducer<OnPacks, T>, slots>(e);
    return detail::reduction_of<E, slots, Options...>(
        detail::combine_operands<T>(detail::WithIdentity<OnPacks, T>{}, detail::node_of(total),
                                    detail::operand_as<T>(identity, "reduce"),
                                    detail::Scalar<bool>{detail::count_of<slots>(e) == 0}));
  } else {
    return detail::reduction_of<E, slots, Options...>(detail::largest_of<slots>(e));
  }
}

}  // namespace weft
