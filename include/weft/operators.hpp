// The operators. Each binary one broadcasts, and takes a C++ scalar on either side.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/apply.hpp>
#include <weft/kernels/ops/arithmetic.hpp>
#include <weft/kernels/ops/bitwise.hpp>
#include <weft/kernels/ops/division.hpp>

namespace weft {
namespace detail {

/// `a * b` for weft's own functions. It is always rounded, whatever is added to it.
template <class A, class B>
  requires operands<std::remove_cvref_t<A>, std::remove_cvref_t<B>>
WEFT_HOST_INLINE auto own_product(A&& a, B&& b) {
  return apply_operation<OwnProduct>(std::forward<A>(a), std::forward<B>(b));
}

/// `Operation` on operands of which a temporary is taken over, unless it is both of them.
template <class Operation, class A, class B>
WEFT_HOST_INLINE auto apply_moving(A&& a, B&& b) {
  using Left = std::remove_cvref_t<A>;
  using Right = std::remove_cvref_t<B>;
  if constexpr (std::same_as<Left, Right>) {
    if (&a == &b) return apply_to<Operation, Left, Right>(std::as_const(a), std::as_const(b));
  }
  return apply_to<Operation, Left, Right>(std::forward<A>(a), std::forward<B>(b));
}

}  // namespace detail

/// The sum; integers wrap.
template <class A, detail::operands<A> B>
constexpr auto operator+(const A& a, const B& b) {
  return detail::apply_operation<detail::Add>(a, b);
}

/// The difference; integers wrap.
template <class A, detail::operands<A> B>
constexpr auto operator-(const A& a, const B& b) {
  return detail::apply_operation<detail::Subtract>(a, b);
}

/// The product; integers wrap.
template <class A, detail::operands<A> B>
constexpr auto operator*(const A& a, const B& b) {
  return detail::apply_operation<detail::Multiply>(a, b);
}

/// The quotient. Integers truncate, as in C++, and dividing them by 0 gives 0.
template <class A, detail::operands<A> B>
constexpr auto operator/(const A& a, const B& b) {
  return detail::apply_operation<detail::Divide>(a, b);
}

// The same four take over a lazy operand that is a temporary. They are apart from those above,
// since a forwarding reference would not bind a bit-field.
#define WEFT_ON_TEMPORARIES(symbol, Operation)                                  \
  template <class Advice, class Node, detail::value B>                          \
  inline auto operator symbol(detail::Lazy<Advice, Node>&& a, const B& b) {     \
    return detail::apply_moving<detail::Operation>(std::move(a), b);            \
  }                                                                             \
  template <detail::value A, class Advice, class Node>                          \
  inline auto operator symbol(const A& a, detail::Lazy<Advice, Node>&& b) {     \
    return detail::apply_moving<detail::Operation>(a, std::move(b));            \
  }                                                                             \
  template <class Advice, class Node, class Other, class OtherNode>             \
  inline auto operator symbol(detail::Lazy<Advice, Node>&& a,                   \
                              detail::Lazy<Other, OtherNode>&& b) {             \
    return detail::apply_moving<detail::Operation>(std::move(a), std::move(b)); \
  }
WEFT_ON_TEMPORARIES(+, Add)
WEFT_ON_TEMPORARIES(-, Subtract)
WEFT_ON_TEMPORARIES(*, Multiply)
WEFT_ON_TEMPORARIES(/, Divide)
#undef WEFT_ON_TEMPORARIES

/// The remainder, with the sign of `a`: `fmod` on floats. An integer modulo 0 is 0.
template <class A, detail::operands<A> B>
constexpr auto operator%(const A& a, const B& b) {
  return detail::apply_operation<detail::Remainder>(a, b);
}

/// Whether both are true or nonzero. Both are always evaluated.
template <class A, detail::operands<A> B>
constexpr auto operator&&(const A& a, const B& b) {
  return detail::apply_operation<detail::And>(a, b);
}

/// Whether either is true or nonzero. Both are always evaluated.
template <class A, detail::operands<A> B>
constexpr auto operator||(const A& a, const B& b) {
  return detail::apply_operation<detail::Or>(a, b);
}

/// The bits set in both.
template <class A, detail::operands<A> B>
constexpr auto operator&(const A& a, const B& b) {
  return detail::apply_operation<detail::BitAnd>(a, b);
}

/// The bits set in either.
template <class A, detail::operands<A> B>
constexpr auto operator|(const A& a, const B& b) {
  return detail::apply_operation<detail::BitOr>(a, b);
}

/// The bits set in just one.
template <class A, detail::operands<A> B>
constexpr auto operator^(const A& a, const B& b) {
  return detail::apply_operation<detail::BitXor>(a, b);
}

/// `a` shifted left; a count out of range gives 0.
template <class A, detail::operands<A> B>
constexpr auto operator<<(const A& a, const B& b) {
  return detail::apply_operation<detail::ShiftLeft>(a, b);
}

/// `a` shifted right; a count out of range gives 0, or -1 for a negative `a`.
template <class A, detail::operands<A> B>
constexpr auto operator>>(const A& a, const B& b) {
  return detail::apply_operation<detail::ShiftRight>(a, b);
}

/// Where `a` equals `b`.
template <class A, detail::operands<A> B>
constexpr auto operator==(const A& a, const B& b) {
  return detail::apply_comparison<detail::Equal>(a, b);
}

/// Where `a` differs from `b`.
template <class A, detail::operands<A> B>
constexpr auto operator!=(const A& a, const B& b) {
  return detail::apply_comparison<detail::NotEqual>(a, b);
}

/// Where `a` is below `b`.
template <class A, detail::operands<A> B>
constexpr auto operator<(const A& a, const B& b) {
  return detail::apply_comparison<detail::Less>(a, b);
}

/// Where `a` is at most `b`.
template <class A, detail::operands<A> B>
constexpr auto operator<=(const A& a, const B& b) {
  return detail::apply_comparison<detail::LessEqual>(a, b);
}

/// Where `a` is above `b`.
template <class A, detail::operands<A> B>
constexpr auto operator>(const A& a, const B& b) {
  return detail::apply_comparison<detail::Greater>(a, b);
}

/// Where `a` is at least `b`.
template <class A, detail::operands<A> B>
constexpr auto operator>=(const A& a, const B& b) {
  return detail::apply_comparison<detail::GreaterEqual>(a, b);
}

/// The same values, as a lazy expression.
template <detail::lone_operand E>
constexpr auto operator+(E&& x) {
  return detail::apply_operation<detail::Positive>(static_cast<E&&>(x));
}

/// The negation; integers wrap.
template <detail::lone_operand E>
constexpr auto operator-(E&& x) {
  return detail::apply_operation<detail::Negate>(static_cast<E&&>(x));
}

/// Where `x` is false or zero.
template <detail::lone_operand E>
constexpr auto operator!(E&& x) {
  return detail::apply_operation<detail::Not>(static_cast<E&&>(x));
}

/// Each bit flipped; for bool, the same as `!`.
template <detail::lone_operand E>
constexpr auto operator~(E&& x) {
  return detail::apply_operation<detail::BitNot>(static_cast<E&&>(x));
}

}  // namespace weft
