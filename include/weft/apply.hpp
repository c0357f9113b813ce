// How an operation meets its operands: promotion, the static checks, and then either a new node or,
// inside `elementwise_simd`, the result on packs. What a pack passes through is `constexpr`, which
// lets nvcc compile it for the GPU without asking the same of the nodes.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/expression.hpp>
#include <weft/kernels/ops/comparison.hpp>

namespace weft::detail {

struct UserPackTag : Operand {};

/// Gives its error once, though a user's function is built for packs of several widths.
template <class T>
bool pack_as_bool() {
  static_assert(never<T>, "weft: a pack is not a bool; choose between values with where()");
  return false;
}

template <class T>
double pack_as_number() {
  static_assert(
      never<T>,
      "weft: a pack is not a number; take it as auto, and call exp(v) and its like without std::");
  return 0;
}

/// What `elementwise_simd` hands to a user's function: lanes that follow the rules of expressions.
/// `T` differs from the type of the lanes where it is a 16-bit float.
template <any_lanes V, element T = lane_t<V>>
struct [[nodiscard]] UserPack : UserPackTag {
  using value_type = T;
  using shape_type = Shape<>;
  static constexpr int size = V::size;
  V lanes{};

  UserPack() = default;
  constexpr explicit UserPack(V values) : lanes(values) {}

  /// Every lane is `value`.
  template <scalar S>
  constexpr UserPack(S value) {
    const auto splat = splat_lanes<size>(scalar_as<lane_t<V>>(value, "elementwise_simd"));
    if constexpr (mask_lanes<V>) {
      lanes = mask_for<typename V::Bits>(splat);
    } else {
      lanes = splat;
    }
  }

  explicit operator bool() const { return pack_as_bool<value_type>(); }
  /// Only to give a short error for `std::exp(v)`.
  template <std::same_as<double> Number>
  operator Number() const {
    return pack_as_number<value_type>();
  }
};

/// `lanes`, which hold elements of `T`, as a user's function sees them.
template <element T, any_lanes V>
constexpr auto user_pack_of(V lanes) {
  return UserPack<V, std::conditional_t<half<T>, T, lane_t<V>>>(lanes);
}

template <class E>
concept user_pack = descends_from<E, UserPackTag>;

/// The arguments of an elementwise function: expressions or else packs, with any scalars among
/// them.
template <class... E>
concept operands = (descends_from<E, Operand> || ...) &&
                   ((value<E> && ...) || ((user_pack<E> || scalar<E>) && ...));

/// A forwarding reference to the one argument of such a function, which takes over a temporary.
template <class E>
concept lone_operand = operands<std::remove_cvref_t<E>>;

template <class E>
struct ShapeType {
  using type = typename E::shape_type;
};
template <scalar E>
struct ShapeType<E> {
  using type = Shape<>;
};

/// The `Shape` type of an operand.
template <class E>
using shape_t = typename ShapeType<E>::type;

/// An operand as `To`, by way of the type `Common` that it was promoted to.
template <element To, element Common = To, scalar S>
constexpr Scalar<To> operand_as(S value, const char* operation) {
  return {static_cast<To>(scalar_as<Common>(value, operation))};
}

template <element To, element Common = To, expression E>
WEFT_HOST_INLINE constexpr decltype(auto) operand_as(E&& e, const char* /*operation*/) {
  using Node = node_t<std::remove_cvref_t<E>>;
  if constexpr (std::same_as<canonical_t<typename Node::value_type>, To>) {
    return forwarded_node(static_cast<E&&>(e));
  } else if constexpr (half<typename Node::value_type> && std::same_as<To, float>) {
    return Map<To, Relabel, Node>({}, forwarded_node(static_cast<E&&>(e)));
  } else {
    return Map<To, Cast<To>, Node>({}, forwarded_node(static_cast<E&&>(e)));
  }
}

template <element To, element Common = To, any_lanes V, element T>
constexpr auto operand_as(const UserPack<V, T>& pack, const char* /*operation*/) {
  return Cast<To>{}(pack.lanes);
}

/// The first operand that is not a scalar. It stands in for a result after a compile error, so that
/// no more errors follow from that one.
template <class First, class... Rest>
constexpr auto stand_in(const First& first, const Rest&... rest) {
  if constexpr (scalar<First>) {
    return stand_in(rest...);
  } else if constexpr (expression<First>) {
    return wrap_node(node_of(first));
  } else {
    return first;
  }
}

/// The node for `operation` on operands that already have the types it takes.
template <element T, class Operation, class... Nodes>
  requires(tree_node<std::remove_cvref_t<Nodes>> && ...)
WEFT_HOST_INLINE constexpr auto combine_operands(const Operation& operation, Nodes&&... nodes) {
  if constexpr (are_together<std::remove_cvref_t<Nodes>::residence...>) {
    return Access::make<Expr<Map<T, Operation, std::remove_cvref_t<Nodes>...>>>(
        operation, static_cast<Nodes&&>(nodes)...);
  } else {
    // `Map` would refuse them too, but there clang no longer names the user's line.
    static_assert(never<Operation>,
                  "weft: host and device data in one expression; use to_device() or to_host()");
    return stand_in(wrap_node(nodes)...);
  }
}

template <class V>
inline constexpr int lane_count = 0;
template <any_lanes V>
inline constexpr int lane_count<V> = V::size;

inline namespace WEFT_PACK_NAMESPACE {

template <int N, any_lanes V>
constexpr V as_lanes(V x) {
  return x;
}

template <int N, element T>
constexpr auto as_lanes(Scalar<T> x) {
  return splat_lanes<N>(x.value);
}

}  // namespace WEFT_PACK_NAMESPACE

/// The same for packs, which is the result itself.
template <element T, class Operation, class... Parts>
  requires(any_lanes<Parts> || ...)
constexpr auto combine_operands(const Operation& operation, Parts... parts) {
  return user_pack_of<T>(operation(as_lanes<(lane_count<Parts> | ...)>(parts)...));
}

/// `x` converted to `To`.
template <element To, lone_operand E>
WEFT_HOST_INLINE constexpr auto cast_operand(E&& x) {
  using From = canonical_t<computed_t<typename std::remove_cvref_t<E>::value_type>>;
  return combine_operands<To>(Cast<canonical_t<To>>{},
                              operand_as<From>(static_cast<E&&>(x), "cast"));
}

/// `result`, which was computed from elements of `T`. If that is a 16-bit type, `float` values
/// take it again, without being rounded.
template <element T, expression E>
WEFT_HOST_INLINE auto typed_like(E&& result) {
  if constexpr (half<T> && std::same_as<typename std::remove_cvref_t<E>::value_type, float>) {
    return combine_operands<T>(Relabel{}, forwarded_node(std::forward<E>(result)));
  } else {
    return std::forward<E>(result);
  }
}

/// Whether operations on the domain `D` take the promoted type `T`; if not, this gives the error.
template <Domain D, class T>
constexpr bool is_in_domain() {
  constexpr bool exists = element<T>;
  constexpr bool needs_numbers = D == Domain::numbers || D == Domain::integers;
  constexpr bool needs_bits = D == Domain::bits || D == Domain::integers;
  constexpr bool bool_arithmetic = needs_numbers && std::same_as<T, bool>;
  constexpr bool float_bits = needs_bits && floating<T>;
  static_assert(exists, "weft: uint64 and a signed integer have no common type; cast one of them");
  static_assert(!bool_arithmetic, "weft: no arithmetic on bool alone; cast it, or use && || ! ^");
  static_assert(!float_bits,
                "weft: & | ^ ~ << >> need integers or bool; use && and || for conditions, pow() "
                "for powers, or cast<int>() first");
  return exists && !bool_arithmetic && !float_bits;
}

/// Whether the last of `E...` is an integer scalar that `Operation` may exchange for one of `T`.
template <class Operation, class T, class... E>
concept has_equivalent_scalar = requires { Operation::template equivalent<T>(0); } &&
                                integer<typename decltype((std::type_identity<E>{}, ...))::type>;

/// `Operation` on `a` and an integer scalar that need not fit `T`.
template <class Operation, integer T, class A, integer B>
WEFT_HOST_INLINE constexpr auto apply_with_equivalent(const A& a, B b) {
  const WideInteger other = Operation::template equivalent<T>(b);
  const bool is_exchanged = side_of_range<T>(b) != 0 && other == static_cast<T>(other);
  const Scalar<T> right{is_exchanged ? static_cast<T>(other) : scalar_as<T>(b, Operation::name)};
  return combine_operands<T>(Operation{}, operand_as<T>(a, Operation::name), right);
}

/// `apply_operation`, where `E` are the types of the operands and `Given` the references to them.
template <class Operation, class... E, class... Given>
WEFT_HOST_INLINE constexpr auto apply_to(Given&&... x) {
  constexpr Domain domain = Operation::domain;
  using Common = std::conditional_t<domain == Domain::truths, bool, promoted_t<E...>>;
  if constexpr (!shapes_broadcast<shape_t<E>...>) {
    static_assert(shapes_broadcast<shape_t<E>...>,
                  "weft: cannot broadcast these shapes; from the right, extents must be equal or "
                  "1, so slice, transpose or add a newaxis");
    return stand_in(x...);
  } else if constexpr (!is_in_domain<domain, Common>()) {
    return stand_in(x...);
  } else if constexpr (has_equivalent_scalar<Operation, Common, E...>) {
    return apply_with_equivalent<Operation, Common>(x...);
  } else {
    using Lane = domain_lane_t<domain, Common>;
    using Result = std::conditional_t<Operation::gives_bool, bool,
                                      std::conditional_t<half<Common>, Common, Lane>>;
    if constexpr (domain == Domain::values && std::same_as<Common, bool>) {
      return cast_operand<bool>(
          combine_operands<Result>(Operation{}, operand_as<Lane>(x, Operation::name)...));
    } else {
      return combine_operands<Result>(
          Operation{},
          operand_as<Lane, computed_t<Common>>(static_cast<Given&&>(x), Operation::name)...);
    }
  }
}

/// `Operation` on operands that are promoted to one type and broadcast together.
template <class Operation, class... E>
WEFT_HOST_INLINE constexpr auto apply_operation(E&&... x) {
  return apply_to<Operation, std::remove_cvref_t<E>...>(static_cast<E&&>(x)...);
}

/// -1 or 1 for an integer scalar below or above the range of `T`; 0 for any other operand.
template <class T, class E>
constexpr int side_of_operand(const E& x) {
  if constexpr (integer<T> && integer<E>) {
    return side_of_range<T>(x);
  } else {
    return 0;
  }
}

/// `x`; but if `result_fits`, an integer scalar outside the range of `T` moves to its nearest end.
template <class T, class E>
constexpr decltype(auto) bound_within(const E& x, bool result_fits) {
  if constexpr (integer<T> && integer<E>) {
    const int side = result_fits ? side_of_range<T>(x) : 0;
    return side == 0 ? E{x} : static_cast<E>(side < 0 ? least_value<T> : greatest_value<T>);
  } else {
    return x;
  }
}

/// `Operation`, which chooses one of its operands by their order. A bound that is never chosen need
/// not fit the type. `Operation::chosen` makes the same choice among `int`s.
template <class Operation, class... E>
WEFT_HOST_INLINE constexpr auto apply_bounds(const E&... x) {
  using Common = promoted_t<E...>;
  const bool result_fits = Operation::chosen(side_of_operand<Common>(x)...) == 0;
  return apply_operation<Operation>(bound_within<Common>(x, result_fits)...);
}

/// Whether the power `E` is an integer with more digits than the floating type `T` computes with.
template <class E, class T>
concept long_power =
    floating<T> && integer<promoted_t<E>> && sizeof(promoted_t<E>) >= sizeof(computed_t<T>);

/// An operand of a comparison as `T`. An integer scalar may wrap: `known_order` then decides.
template <integer T, class E>
WEFT_HOST_INLINE constexpr decltype(auto) wrapped_as(const E& x) {
  if constexpr (scalar<E>) {
    return Scalar<T>{static_cast<T>(x)};
  } else {
    return operand_as<T>(x, "");
  }
}

/// The sign of `a - b` if one is an integer scalar outside the range of `T`, and else 0.
template <integer T, class A, class B>
constexpr Scalar<signed_t<sizeof(T)>> known_order(const A& a, const B& b) {
  if constexpr (integer<A>) {
    return {static_cast<signed_t<sizeof(T)>>(side_of_range<T>(a))};
  } else {
    return {static_cast<signed_t<sizeof(T)>>(-side_of_range<T>(b))};
  }
}

/// A comparison. Integers compare by value, even where no type holds both.
template <class Compare, class A, class B>
WEFT_HOST_INLINE constexpr auto apply_comparison(const A& a, const B& b) {
  using Common = promoted_t<A, B>;
  if constexpr (integer<Common> && (integer<A> || integer<B>)) {
    return combine_operands<bool>(ByValue<Compare>{}, wrapped_as<Common>(a), wrapped_as<Common>(b),
                                  known_order<Common>(a, b));
  } else if constexpr (element<Common> || !shapes_broadcast<shape_t<A>, shape_t<B>>) {
    return apply_operation<Compare>(a, b);
  } else {
    return combine_operands<bool>(ByValue<Compare>{},
                                  operand_as<resized_t<typename A::value_type, 8>>(a, ""),
                                  operand_as<resized_t<typename B::value_type, 8>>(b, ""));
  }
}

}  // namespace weft::detail
