// The rules of elementwise operations, which read each derivative from its functor.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/detail/grad/step.hpp>
#include <weft/elementwise.hpp>
#include <weft/rejection_sampling.hpp>

namespace weft::detail::reverse {

/// What `with_derivative` gives.
template <class Function, class... Derivatives>
struct WithDerivative : Function {
  [[no_unique_address]] hana::basic_tuple<Derivatives...> derivatives;
};

/// The user's function in an operation.
template <class Function, element... T>
const Function& function_in(const PackFunction<OnUserPacks<Function, T...>>& operation) {
  return operation.function.function;
}

template <class Function, element Out, element... In>
const Function& function_in(const ScalarFunction<Function, Out, In...>& operation) {
  return operation.function;
}

template <class Function>
inline constexpr int derivative_count = 0;
template <class Function, class... Derivatives>
inline constexpr int derivative_count<WithDerivative<Function, Derivatives...>> =
    sizeof...(Derivatives);

/// One lane of a node's values, with which to try a signature.
template <tree_node N>
using lane_of_t = Pack<memory_lane_t<real_of_t<N>>, 1>;

/// What the signature of an operation's `derivative` says. `Lanes` are those of the operands, and
/// then those of the result if it takes that too.
template <class Operation, int I, int Arity, class... Lanes>
struct Signature {
  static constexpr bool exists = derivative_takes<Operation, I, Arity, Lanes...>;

  template <std::size_t Left, std::size_t... Place>
  static constexpr bool needs(std::index_sequence<Place...> /*places*/) {
    return !derivative_takes<Operation, I, Arity,
                             std::conditional_t<Place == Left, Unused, Lanes>...>;
  }

  template <std::size_t... Place>
  static constexpr unsigned needed(std::index_sequence<Place...> places) {
    return (0U | ... | (needs<Place>(places) ? 1U << Place : 0U));
  }

  using Functor = Derivative<Operation, I, Arity, sizeof...(Lanes),
                             needed(std::index_sequence_for<Lanes...>{})>;
  static constexpr unsigned mask = needed(std::index_sequence_for<Lanes...>{});
};

/// The number of bit `n` among those that are set in `mask`.
constexpr int set_bit(unsigned mask, int n) {
  for (; n != 0; --n) mask &= mask - 1;
  return std::countr_zero(mask);
}

/// `Operation`, which gives `T`.
template <element T, class Operation>
struct Elementwise : Rule {
  [[no_unique_address]] std::conditional_t<std::is_empty_v<Operation>, Operation,
                                           SharedValue<Operation>> operation;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    static_assert(floating<T> || users_derivatives() == 0,
                  "weft: a function with a derivative must give a floating type");
    return Map<T, Operation, X...>(broadcast_shapes(Operation::name, x.shape...), operation, x...);
  }

 private:
  using Real = computed_t<T>;

  template <int I, tree_node... X>
  using signature_t =
      std::conditional_t<derivative_takes<Operation, I, sizeof...(X), lane_of_t<X>...>,
                         Signature<Operation, I, sizeof...(X), lane_of_t<X>...>,
                         Signature<Operation, I, sizeof...(X), lane_of_t<X>..., Pack<Real, 1>>>;

  // For an array in a class template, nvcc knows `sizeof` but not `std::size`.
  template <int I>
  static constexpr bool is_an_operand =
      requires { requires I * sizeof(int) < sizeof(Operation::derivative_operands); };

  template <int I>
  static constexpr bool has_slope =
      requires { requires I * sizeof(int) < sizeof(Operation::slopes); };

  static constexpr bool is_users = requires(const Operation& own) { function_in(own); };

  static constexpr int users_derivatives() {
    if constexpr (is_users) {
      return derivative_count<
          std::remove_cvref_t<decltype(function_in(std::declval<Operation>()))>>;
    } else {
      return 0;
    }
  }

  template <int I, tree_node... X>
  static constexpr Way find_way() {
    if constexpr (is_users) {
      return I < users_derivatives() ? Way::open : Way::user_function;
    } else if constexpr (std::same_as<Operation, Where> || is_an_operand<I> ||
                         signature_t<I, X...>::exists) {
      return Way::open;
    } else if constexpr (has_slope<I>) {
      return Operation::slopes[I] == 0 ? Way::flat : Way::open;
    } else if constexpr (std::derived_from<Operation, RetryingOp>) {
      return Way::rejection_sampler;
    } else {
      return requires { Operation::is_users_reduction; } ? Way::user_reduction : Way::unknown;
    }
  }

  template <int I, tree_node... X>
  [[nodiscard]] auto users_derivative(const X&... x) const {
    const auto derive = [&](const Operation& own) {
      const auto& derivative = hana::at_c<I>(function_in(own).derivatives);
      if constexpr (Operation::is_scalar) {
        return weft::elementwise(derivative, wrap_node(x)...);
      } else {
        return weft::elementwise_simd(derivative, wrap_node(x)...);
      }
    };
    if constexpr (std::is_empty_v<Operation>) {
      return converted<Real>(node_of(derive(operation)));
    } else {
      return converted<Real>(node_of(derive(operation.get())));
    }
  }

  template <int I, tree_node G, tree_node Y, tree_node... X>
  [[nodiscard]] auto times_derivative(const G& g, [[maybe_unused]] const Y& y,
                                      [[maybe_unused]] const X&... x) const {
    if constexpr (is_users) {
      return chained(g, users_derivative<I>(x...));
    } else if constexpr (std::same_as<Operation, Where> && I == 1) {
      return mapped<Real, Where>(nth<0>(x...), g, Scalar<Real>{0});
    } else if constexpr (std::same_as<Operation, Where>) {
      return mapped<Real, Where>(nth<0>(x...), Scalar<Real>{0}, g);
    } else if constexpr (is_an_operand<I>) {
      return chained(g, converted<Real>(nth<Operation::derivative_operands[I]>(x..., y)));
    } else if constexpr (signature_t<I, X...>::exists) {
      using Own = signature_t<I, X...>;
      return [&]<int... N>(std::integer_sequence<int, N...>) {
        return chained<Operation::selects>(
            g, mapped<Real, typename Own::Functor>(nth<set_bit(Own::mask, N)>(x..., y)...));
      }(std::make_integer_sequence<int, std::popcount(Own::mask)>{});
    } else if constexpr (Operation::slopes[I] < 0) {
      return negated(g);
    } else {
      return g;
    }
  }

 public:
  template <int I, tree_node... X>
  static constexpr Way way = find_way<I, X...>();

  template <int I, tree_node G, tree_node Y, tree_node... X>
  [[nodiscard]] auto pull(By<I> /*by*/, const Cotangent<G>& g, const Y& y, const X&... x) const {
    using Operand = std::remove_cvref_t<decltype(nth<I>(x...))>;
    return unbroadcast<Operand, varying<Y>>(g.with(times_derivative<I>(g.values, y, x...)));
  }
};

/// A check of data, which passes on the operand after its switch.
template <element T, class Operation, class Report>
struct Checking : Rule {
  Report report;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    return Checked(mapped<T, Operation>(x...), report);
  }

  template <int I, tree_node... X>
  static constexpr Way way = I == 1 ? Way::open : Way::flat;

  template <tree_node G, tree_node Y, tree_node Switch, tree_node X, tree_node... Others>
  [[nodiscard]] auto pull(By<1> /*by*/, const Cotangent<G>& g, const Y& /*y*/,
                          const Switch& /*is_on*/, const X& /*x*/,
                          const Others&... /*others*/) const {
    return unbroadcast<X, varying<Y>>(g);
  }
};

}  // namespace weft::detail::reverse
