// What every tensor, view and lazy expression has in common.
#pragma once

#include <concepts>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include <weft/detail/slicing.hpp>
#include <weft/engine/backend.hpp>
#include <weft/engine/diagnostics/print.hpp>
#include <weft/engine/nodes/scalar.hpp>
#include <weft/engine/nodes/shared.hpp>
#include <weft/engine/tree/promotion.hpp>

namespace weft {

/// The base that lets argument-dependent lookup find weft's operators and functions.
struct Operand {};

template <class T, index_t... Extents>
class View;
template <class T, index_t... Extents>
class DeviceView;

namespace detail {

struct ExpressionTag : Operand {};

/// As `std::derived_from`, but false for a type that is incomplete, as a stream may be.
template <class T, class Base>
concept descends_from = std::is_convertible_v<T*, const Base*>;

/// False, but only once the template around it is instantiated.
template <class...>
inline constexpr bool never = false;

/// The engine's way in to the public classes.
struct Access {
  template <class E>
  static WEFT_HOST_INLINE const auto& node(const E& expression) {
    return expression.node();
  }

  template <class E>
  static WEFT_HOST_INLINE auto&& movable_node(E& expression) {
    return std::move(expression.node_);
  }

  template <class E, class... Arguments>
  static WEFT_HOST_INLINE E make(Arguments&&... arguments) {
    return E(Access{}, std::forward<Arguments>(arguments)...);
  }
};

}  // namespace detail

/// A tensor, a view or a lazy expression.
template <class E>
concept expression = detail::descends_from<std::remove_cvref_t<E>, detail::ExpressionTag>;

/// Whether the static extents of two expressions allow them to be broadcast together.
template <class A, class B>
concept broadcastable = expression<A> && expression<B> &&
                        detail::broadcasts_with<typename std::remove_cvref_t<A>::shape_type,
                                                typename std::remove_cvref_t<B>::shape_type>;

namespace detail {

/// An expression or a C++ scalar.
template <class E>
concept value = expression<E> || scalar<E>;

/// The tree of an expression.
template <expression E>
WEFT_HOST_INLINE const auto& node_of(const E& e) {
  return Access::node(e);
}

/// A scalar as a tree, in its own type.
template <scalar S>
constexpr Scalar<canonical_t<S>> node_of(S value) {
  return {static_cast<canonical_t<S>>(value)};
}

template <value E>
using node_t = std::remove_cvref_t<decltype(node_of(std::declval<const E&>()))>;

/// Whether any of these operands is being differentiated. What is then called is in
/// <weft/grad.hpp>.
template <class... E>
concept traced = (traced_node<node_t<E>> || ...);

/// The rank of an expression, or of a reference to one.
template <expression E>
inline constexpr int rank_of = std::remove_cvref_t<E>::rank;

/// Its element type.
template <expression E>
using value_of_t = typename std::remove_cvref_t<E>::value_type;

/// Where the elements of a value are.
template <value E>
inline constexpr Residence residence_of = node_t<E>::residence;

/// The public class for a view of elements in `Place`.
template <Residence Place, class T, index_t... Extents>
using view_t =
    std::conditional_t<Place == Residence::device, DeviceView<T, Extents...>, View<T, Extents...>>;

/// Part of the type of a lazy expression of rank 0, so that the compiler's own error for
/// `float s = sum(x)` says what to do. A conversion with an error of ours would make a user's
/// overloads for `float` and for `Tensor<float>` ambiguous.
struct CallItemToGetItsValue;

template <class Advice, tree_node Node>
class Lazy;

/// The tree of an expression, to be moved from if that is a temporary. A move counts no references.
template <expression E>
WEFT_HOST_INLINE const auto& forwarded_node(const E& e) {
  return node_of(e);
}

template <class Advice, tree_node Node>
// NOLINTNEXTLINE(cppcoreguidelines-rvalue-reference-param-not-moved)
WEFT_HOST_INLINE Node&& forwarded_node(Lazy<Advice, Node>&& e) {
  return Access::movable_node(e);
}

/// The public object for a tree that has not been evaluated.
template <tree_node Node>
using Expr =
    Lazy<std::conditional_t<shape_of_t<Node>::rank == 0, CallItemToGetItsValue, void>, Node>;

/// `node` as a public object. Stored elements give a view, which is read-only unless `Writable`.
template <bool Writable = false, tree_node Node>
WEFT_HOST_INLINE Expr<Node> wrap_node(Node node) {
  return Access::make<Expr<Node>>(std::move(node));
}

template <bool Writable = false, element T, index_t... Extents, Residence Place>
WEFT_HOST_INLINE auto wrap_node(Stored<T, Shape<Extents...>, Place> node) {
  using Element = std::conditional_t<Writable, T, const T>;
  return Access::make<view_t<Place, Element, Extents...>>(std::move(node));
}

/// `e` in a form that is cheap to use several times in one tree.
template <expression E>
WEFT_HOST_INLINE auto reusable(E&& e) {
  if constexpr (is_stored<node_t<E>> || is_shared<node_t<E>>) {
    return wrap_node(forwarded_node(static_cast<E&&>(e)));
  } else {
    return Access::make<Expr<Shared<node_t<E>>>>(forwarded_node(static_cast<E&&>(e)));
  }
}

/// `function(e...)`, for a function that has a rule of its own in <weft/grad.hpp>.
template <class Function, expression... E>
WEFT_HOST_INLINE auto called(const Function& function, const E&... e) {
  if constexpr (traced<E...>) {
    return trace(function, e...);
  } else {
    return function(e...);
  }
}

/// The recipe of a `Composed` that is the expression `Function::of(arguments...)`.
template <class Function, class... Arguments>
struct TreeOf {
  using type = node_t<decltype(Function::of(std::declval<const Arguments&>()...))>;
};

/// `node(subscripts...)`, as NumPy slices.
template <bool Writable, tree_node Node, class... Subscripts>
WEFT_HOST_INLINE auto slice_node(const Node& node, const Subscripts&... subscripts) {
  if constexpr ((expression<Subscripts> || ...)) {
    static_assert(never<Node>,
                  "weft: an expression is no subscript; use take() for indices, where() or "
                  "masked() for a mask, item() for one index");
    return wrap_node<Writable>(node);
  } else if constexpr (is_valid_slicing<shape_of_t<Node>, Subscripts...>()) {
    return wrap_node<Writable>(sliced(node, subscripts...));
  } else {
    return wrap_node<Writable>(node);
  }
}

/// Stands for an element or a slice after a compile error, so that its use gives no second one.
template <element T>
struct NoElement {
  // NOLINTBEGIN(misc-unconventional-assign-operator)
  template <class Value>
  void operator=(const Value& /*value*/) const {}
  // NOLINTEND(misc-unconventional-assign-operator)
  NoElement operator[](index_t /*index*/) const { return {}; }
  operator T&() const;
};

/// The members that every expression has. `Derived` supplies `shape()` and `node()`.
template <class Derived, element T, any_shape S>
class Expression : public ExpressionTag {
 public:
  using value_type = T;
  using shape_type = S;
  static constexpr int rank = S::rank;

  /// The number of elements.
  [[nodiscard]] index_t size() const { return self().shape().size(); }

  /// Evaluates an expression of rank 0.
  [[nodiscard]] WEFT_PER_TARGET T item() const {
    static_assert(rank == 0,
                  "weft: item() needs rank 0; index every axis first, as in e(0).item()");
    T result{};
    if constexpr (residence_of<Derived> == Residence::device) {
      cuda::download(&result, as_stored(node_of(self())).data, sizeof result);
    } else {
      write_node(Stored<T, Shape<>>{{}, &result, {}, {}}, node_of(self()), Cpu{}, true);
    }
    return result;
  }

  /// Does not compile: a condition is `all_of(e).item()` or `any_of(e).item()`.
  explicit operator bool() const {
    static_assert(never<Derived>,
                  "weft: an expression is not a bool; use all_of(e).item(), any_of(e).item(), or "
                  "where() to choose for each element");
    return false;
  }

  /// Does not compile: elements and slices are `e(i)`.
  template <class Index>
  NoElement<T> operator[](const Index& /*index*/) const {
    static_assert(never<Index>, "weft: subscripts go in round brackets: e(i), e(i, j), e(all, j)");
    return {};
  }

  /// Prints the values as NumPy does, without the middle of long axes.
  WEFT_PER_TARGET friend std::ostream& operator<<(std::ostream& out, const Derived& e) {
    if constexpr (residence_of<Derived> == Residence::device || has_parts<node_t<Derived>>) {
      return print_values(out, flat_stage<T>(as_stored(node_of(e))));
    } else {
      return print_values(out, flat_stage<T>(node_of(e)));
    }
  }

 private:
  friend Derived;
  Expression() = default;

  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }
};

/// A lazy expression: a tree that has not been evaluated.
template <class Advice, tree_node Node>
class [[nodiscard]] Lazy
    : public Expression<Lazy<Advice, Node>, typename Node::value_type, shape_of_t<Node>> {
 public:
  Lazy(const Lazy&) = default;
  Lazy(Lazy&&) noexcept(std::is_nothrow_move_constructible_v<Node>) = default;
  ~Lazy() = default;
  // Only a named one can be rebound, or `(a + b)(0) = (c + d)(0)` would compile and do nothing.
  Lazy& operator=(const Lazy&) & = default;
  Lazy& operator=(Lazy&&) & noexcept(std::is_nothrow_move_assignable_v<Node>) = default;

  /// The extents.
  [[nodiscard]] shape_of_t<Node> shape() const { return node_.shape; }

  /// Only stored elements are a range.
  void begin() const = delete;  // weft: a lazy expression has no iterators; eval(e) has
  [[nodiscard]] const typename Node::value_type* end() const;

  /// A lazy slice; of rank 0 when every axis is indexed.
  template <class... Subscripts>
  auto operator()(const Subscripts&... subscripts) const {
    return slice_node<false>(node_, subscripts...);
  }

 private:
  friend Access;
  template <class... Arguments>
  WEFT_HOST_INLINE explicit Lazy(Access /*key*/, Arguments&&... arguments)
      : node_(std::forward<Arguments>(arguments)...) {}

  [[nodiscard]] const Node& node() const { return node_; }

  Node node_;
};

}  // namespace detail
}  // namespace weft
