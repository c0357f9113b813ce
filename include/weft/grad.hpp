// Gradients, as a rewrite from tree to tree. The function is called once, on operands that stand
// for the given ones; what it captures is constant.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <weft/detail/grad/recording.hpp>
#include <weft/weft.hpp>

namespace weft {
namespace detail::reverse {

/// Names operand `Place` of a function.
template <class Function, std::size_t Place>
struct OperandOf;

/// What the function is given for an operand. Only floats vary.
template <class Key, value E>
auto argument_for(const E& operand) {
  if constexpr (floating<typename node_t<E>::value_type>) {
    return variable<Key>(plain(node_of(operand)));
  } else {
    return wrap_node(node_of(operand));
  }
}

/// Whether a gradient can go all its way; if not, this gives the one compile error.
template <Way Obstacle>
constexpr bool is_differentiable() {
  static_assert(Obstacle != Way::user_function,
                "weft: elementwise and elementwise_simd have no derivative; give them "
                "with_derivative(f, df), with one df for each operand");
  static_assert(Obstacle != Way::user_reduction,
                "weft: reduce has no derivative; use sum, prod, max or logsumexp");
  static_assert(Obstacle != Way::rejection_sampler,
                "weft: gamma, beta and Dirichlet draws have no derivative by their concentration; "
                "wrap it in stop_gradient");
  static_assert(Obstacle != Way::unknown, "weft: an operation in this function has no derivative");
  return Obstacle == Way::open;
}

template <bool IsNested>
constexpr bool is_first_order() {
  static_assert(!IsNested,
                "weft: grad has no derivative, so it cannot be nested; wrap what the inner one "
                "reads in stop_gradient");
  return !IsNested;
}

template <int Rank>
constexpr bool is_one_number() {
  static_assert(Rank == 0,
                "weft: the function must give an expression of rank 0; sum it, or use vjp");
  return Rank == 0;
}

/// The `let` of result `Place` of a family.
template <std::size_t Place, Residence Side, tree_node N>
auto sibling(const Family& family, const N& node) {
  return let_node(Sibling<N, Place, Side>(family, node));
}

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Target, tree_node Source>
StoreOf<Target, Source> store_of(const Target& target, const Source& source) {
  return {target, source};
}

/// New tensors with the values of several trees. As a family, they are one statement for the CPU's
/// planner, in which they share their passes. On a GPU a nest for each is quicker.
template <any_executor X, std::size_t... Place, tree_node... N>
auto evaluated_as_family(const X& executor, std::index_sequence<Place...> /*places*/,
                         const N&... trees) {
  const auto write = [&](const auto&... array) {
    if constexpr (!can_run<X, N::residence...>()) {
    } else if constexpr ((has_parts<N> || ...)) {
      run_stores(executor, true, store_of(array, trees)...);
    } else if constexpr (std::same_as<X, Cpu>) {
      const Family family;
      run_stores(executor, true,
                 store_of(array, sibling<Place, Residence::host>(family, trees))...);
    } else {
      (write_node(array, trees, executor, true), ...);
    }
    return std::tuple{own_node(array)...};
  };
  return write(new_array<typename N::value_type>(trees.shape, executor)...);
}

}  // namespace WEFT_PACK_NAMESPACE

/// A function that has been called on operands of these types.
template <class Function, class Places, value... E>
struct Called;

template <class Function, std::size_t... Place, value... E>
struct Called<Function, std::index_sequence<Place...>, E...> {
  template <std::size_t I>
  using Key = OperandOf<std::remove_cvref_t<Function>, I>;

  /// The step for its result, or else the plain tree of a constant.
  static auto result(Function& function, const E&... operands) {
    const auto call = [&function](const auto&... argument) { return function(argument...); };
    constexpr bool gives_value = value<decltype(call(argument_for<Key<Place>>(operands)...))>;
    static_assert(gives_value, "weft: the function to differentiate must give one expression");
    if constexpr (gives_value) {
      return recorded(node_of(call(argument_for<Key<Place>>(operands)...)));
    } else {
      return Scalar<double>{};
    }
  }

  /// The terms of the gradients, from the cotangent `seed` at that result.
  template <tree_node Result, tree_node Seed>
  static auto terms([[maybe_unused]] const Result& result, [[maybe_unused]] const Seed& seed) {
    if constexpr (is_step<Result> && Walk<Result>::obstacle == Way::open) {
      return terms_of(result,
                      Cotangent{reused(converted<real_of_t<Result>>(seed)), slot_extents(result)});
    } else {
      return NoTerms{};
    }
  }

  /// Whether those are all of its own variables, and can be found; if not, this gives the error.
  template <tree_node Result, class Terms>
  static constexpr bool is_valid() {
    constexpr bool has_others = all_terms<Terms> != (0 + ... + term_count<Key<Place>, Terms>);
    constexpr bool is_nested = has_others || traced<E...>;
    return is_differentiable<Walk<Result>::obstacle>() && is_first_order<is_nested>();
  }

  /// The gradient by operand `I`, in its shape and type.
  template <std::size_t I, class Terms, tree_node Operand>
  static auto gradient([[maybe_unused]] const Terms& terms, const Operand& operand) {
    using T = typename Operand::value_type;
    if constexpr (term_count<Key<I>, Terms> == 0) {
      return expanded(Scalar<T>{}, operand.shape);
    } else {
      return node_of(typed_like<T>(wrap_node(expanded(sum_of<Key<I>>(terms), operand.shape))));
    }
  }

  /// All the gradients as one `let`.
  template <class Terms>
  static auto lazy_gradients(const Terms& terms, const E&... operands) {
    const Family family;
    return std::tuple{wrap_node(
        sibling<Place, residence_of<E>>(family, gradient<Place>(terms, node_of(operands))))...};
  }

  /// The value and the gradients as new tensors.
  template <any_executor X, tree_node Result, class Terms>
  static auto tensors(const X& executor, const Result& result, const Terms& terms,
                      const E&... operands) {
    return evaluated_as_family(executor, std::make_index_sequence<1 + sizeof...(E)>{},
                               value_of(result), gradient<Place>(terms, node_of(operands))...);
  }
};

template <class Function, value... E>
using called_t = Called<Function, std::index_sequence_for<E...>, E...>;

}  // namespace detail::reverse

/// `e` as a constant: no gradient passes through it, and it may be evaluated inside the function.
template <expression E>
[[nodiscard]] auto stop_gradient(const E& e) {
  return detail::wrap_node(detail::reverse::plain(detail::node_of(e)));
}

/// `function` with its derivative by each operand, for `elementwise_simd` or `elementwise`. Each
/// derivative takes all the operands, as `function` does.
template <class Function, class... Derivatives>
  requires(std::is_class_v<Function> && sizeof...(Derivatives) > 0)
[[nodiscard]] auto with_derivative(Function function, Derivatives... derivatives) {
  return detail::reverse::WithDerivative<Function, Derivatives...>{
      std::move(function), detail::hana::basic_tuple<Derivatives...>(std::move(derivatives)...)};
}

/// A `std::tuple` of the lazy gradients of `sum(cotangent * function(operands...))`, each in the
/// shape and type of its operand. Together they are one `let`. Throws `ShapeError` unless
/// `cotangent` broadcasts to the function's result.
template <class Function, detail::value Cotangent, detail::value... E>
[[nodiscard]] auto vjp(Function&& function, const Cotangent& cotangent, const E&... operands) {
  using Call = detail::reverse::called_t<Function, E...>;
  const auto result = Call::result(function, operands...);
  using Result = std::remove_const_t<decltype(result)>;
  constexpr bool fits =
      detail::broadcasts_to<detail::shape_t<Cotangent>, detail::shape_of_t<Result>>;
  static_assert(fits, "weft: cannot broadcast the cotangent to the shape of the function's result");
  if constexpr (fits && detail::reverse::is_first_order<detail::traced<Cotangent>>()) {
    const auto& seed = detail::node_of(cotangent);
    detail::check_broadcast_to(seed.shape, result.shape, "vjp");
    const auto terms = Call::terms(result, seed);
    static_cast<void>(Call::template is_valid<Result, std::remove_const_t<decltype(terms)>>());
    return Call::lazy_gradients(terms, operands...);
  } else {
    return Call::lazy_gradients(detail::reverse::NoTerms{}, operands...);
  }
}

/// The same for a function that gives rank 0.
template <class Function, detail::value... E>
[[nodiscard]] auto grad(Function&& function, const E&... operands) {
  using Call = detail::reverse::called_t<Function, E...>;
  const auto result = Call::result(function, operands...);
  using Result = std::remove_const_t<decltype(result)>;
  const auto terms = Call::terms(result, detail::Scalar<double>{1});
  if constexpr (detail::reverse::is_one_number<detail::shape_of_t<Result>::rank>()) {
    static_cast<void>(Call::template is_valid<Result, std::remove_const_t<decltype(terms)>>());
  }
  return Call::lazy_gradients(terms, operands...);
}

inline namespace WEFT_PACK_NAMESPACE {

/// A `std::tuple` of new tensors: the value of a function that gives rank 0, and its gradients.
template <detail::any_executor X, class Function, detail::value... E>
[[nodiscard]] auto value_and_grad(const X& executor, Function&& function, const E&... operands) {
  using Call = detail::reverse::called_t<Function, E...>;
  const auto result = Call::result(function, operands...);
  using Result = std::remove_const_t<decltype(result)>;
  const auto terms = Call::terms(result, detail::Scalar<double>{1});
  if constexpr (detail::reverse::is_one_number<detail::shape_of_t<Result>::rank>()) {
    static_cast<void>(Call::template is_valid<Result, std::remove_const_t<decltype(terms)>>());
  }
  return Call::tensors(executor, result, terms, operands...);
}

/// The same on the default executor.
template <class Function, detail::value... E>
  requires(!detail::any_executor<std::remove_cvref_t<Function>>)
[[nodiscard]] auto value_and_grad(Function&& function, const E&... operands) {
  using Call = detail::reverse::called_t<Function, E...>;
  using Result = decltype(Call::result(function, operands...));
  using Executor = detail::executor_for_t<detail::joint_residence(
      {Result::residence, detail::residence_of<E>...})>;
  return weft::value_and_grad(Executor{}, std::forward<Function>(function), operands...);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
