// Matrix products, and other sums of products over pairs of axes. All are lazy.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/detail/folds.hpp>
#include <weft/engine/passes/matmul.hpp>
#include <weft/engine/shape/matmul.hpp>
#include <weft/engine/small_product.hpp>
#include <weft/reshape.hpp>

namespace weft {
namespace detail::products {

/// The type that products of `Common` are computed in. A `float` count of true terms never
/// returns to 0.
template <element Common>
using term_t = std::conditional_t<std::same_as<Common, bool>, float, computed_t<Common>>;

/// Sums that were computed in that type, as `Common`.
template <element Common, expression E>
WEFT_HOST_INLINE auto typed_as(E&& sums) {
  if constexpr (std::same_as<Common, bool>) {
    return cast_operand<bool>(std::forward<E>(sums));
  } else {
    return typed_like<Common>(std::forward<E>(sums));
  }
}

/// The sums of `a * b`, which are nodes of `T`, along the axes in `Summed`. The result lacks those,
/// and the axes in `Dropped`.
template <element T, unsigned Summed, unsigned Dropped = 0, class A, class B>
WEFT_HOST_INLINE auto sums_of_products(A&& a, B&& b) {
  return drop_slots < Summed | Dropped > (as_type<T>(total_of<Summed>(combine_operands<T>(
                                             Multiply{}, std::forward<A>(a), std::forward<B>(b)))));
}

/// Whether the static extents allow a `matmul`; if not, this gives the one compile error.
template <any_shape A, any_shape B>
constexpr bool can_multiply() {
  constexpr bool have_axes = A::rank != 0 && B::rank != 0;
  static_assert(have_axes, "weft: matmul needs an axis on each side; scale by a number with *");
  if constexpr (have_axes) {
    constexpr bool meet = may_equal(A::static_extents.back(), terms_of(B::static_extents));
    constexpr bool fit = may_broadcast(batch_of(A::static_extents), batch_of(B::static_extents));
    static_assert(meet, "weft: matmul needs as many columns on the left as rows on the right");
    static_assert(!meet || fit, "weft: matmul cannot broadcast the axes before the last two");
    return meet && fit;
  }
  return false;
}

/// The same for the type that the operands promote to.
template <class Common>
constexpr bool can_promote() {
  return is_in_domain<Domain::values, Common>();
}

/// Whether a product is better as a tree than as a pass: a dot product, or one that is unrolled
/// but for its batch and either its rows or its columns.
template <any_shape A, any_shape B>
inline constexpr bool is_tree = [] {
  const auto is_short = [](index_t extent) { return extent >= 1 && extent <= 9; };
  const index_t m = extent_from_end(A::static_extents, 1);
  const index_t n = columns_of(B::static_extents);
  const index_t k = A::static_extents.back();
  if (A::rank == 1 && B::rank == 1) return true;
  if (A::rank == max_rank || B::rank == max_rank) return false;
  if (!is_short(k) || k != terms_of(B::static_extents)) return false;
  if (is_short(m) && is_short(n)) return m * n * k <= 128;
  return (is_short(m) && m * k <= 32) || (is_short(n) && n * k <= 32);
}();

/// The axes of a factor of this rank among those of its batch, rows, terms and columns.
constexpr StaticExtents order_of_factor(index_t rank, bool is_left) {
  StaticExtents order;
  for (index_t axis = 0; axis < rank - 2; ++axis) order.push_back(axis);
  if (!is_left || rank == 1) order.push_back(new_axis);
  if (rank != 1) order.push_back(rank - 2);
  order.push_back(rank - 1);
  if (is_left || rank == 1) order.push_back(new_axis);
  return order;
}

/// The product of two nodes of `T`, as a tree.
template <element T, tree_node A, tree_node B>
WEFT_HOST_INLINE auto as_tree(const A& a, const B& b) {
  constexpr int left = shape_of_t<A>::rank;
  constexpr int right = shape_of_t<B>::rank;
  constexpr unsigned last = 1U << (max_rank - 1);
  if constexpr (left == 1 && right == 1) {
    return sums_of_products<T, last>(a, b);
  } else {
    constexpr unsigned lacking = (left == 1 ? last >> 2U : 0U) | (right == 1 ? last : 0U);
    auto sums = sums_of_products<T, (last >> 1U), lacking>(
        with_axes<order_of_factor(left, true)>(a), with_axes<order_of_factor(right, false)>(b));
    return Access::make<Expr<Composed<SmallProduct<A, B, node_t<decltype(sums)>>>>>(
        forwarded_node(std::move(sums)));
  }
}

/// The axes of an array of this rank, with `Summed` at the end or else at the start.
template <int... Summed>
constexpr StaticExtents order_for_sums(int rank, bool are_last) {
  const StaticExtents kept =
      axes_besides(Axes<Summed...>::slots(rank), static_cast<std::size_t>(rank));
  StaticExtents order = are_last ? kept : StaticExtents{};
  (order.push_back(Summed < 0 ? Summed + rank : Summed), ...);
  for (std::size_t i = 0; !are_last && i != kept.rank; ++i) order.push_back(kept.extents[i]);
  return order;
}

/// The extent of axis `Axis` of a shape, as a `dim<N>` if it is static.
template <std::size_t Axis, any_shape S>
auto extent_at(const S& shape) {
  if constexpr (S::static_extents[Axis] == dyn) {
    return shape.extents()[Axis];
  } else {
    return dim<S::static_extents[Axis]>;
  }
}

/// `node` as a matrix, whose rows are its first `Rows` axes.
template <std::size_t Rows, tree_node N>
auto as_matrix(const N& node) {
  const Extents extents = node.shape.extents();
  if constexpr (Rows == 1 && shape_of_t<N>::rank == 2) {
    return wrap_node(node);
  } else {
    return viewed_by(
        Reshaping{},
        Shape<dyn, dyn>(element_count(extents.first(Rows)), element_count(extents.subspan(Rows))),
        wrap_node(node));
  }
}

/// Whether the shapes `A` and `B` have the axes `Left` and `Right`, and those may pair up with
/// equal extents; if not, this gives the one compile error.
template <any_shape A, any_shape B, int... Left, int... Right>
constexpr bool can_pair(Axes<Left...> /*left*/, Axes<Right...> /*right*/) {
  constexpr int count = sizeof...(Left);
  static_assert(count == sizeof...(Right), "weft: tensordot needs as many axes of each operand");
  if constexpr (count == sizeof...(Right) &&
                std::popcount(checked_slots<Axes<Left...>, A::rank>()) == count) {
    if constexpr (std::popcount(checked_slots<Axes<Right...>, B::rank>()) == count) {
      constexpr bool fit = (may_equal(A::static_extents[OneAxis<Left, A::rank>::number],
                                      B::static_extents[OneAxis<Right, B::rank>::number]) &&
                            ...);
      static_assert(fit, "weft: the axes that are summed must have equal extents");
      return fit;
    }
  }
  return false;
}

/// Throws `ShapeError` unless they do.
template <any_shape A, any_shape B, int... Left, int... Right>
void check_pairs(const char* operation, const A& a, const B& b, Axes<Left...> /*left*/,
                 Axes<Right...> /*right*/) {
  [[maybe_unused]] const auto check = [&](index_t x, index_t y) {
    if (x != y) throw_unequal_terms(operation, a.extents(), b.extents(), x, y);
  };
  (check(a[Left], b[Right]), ...);
}

}  // namespace detail::products

/// The matrix product of the last two axes, as NumPy's `a @ b`. The axes before them broadcast, and
/// an operand of rank 1 is a vector. Throws `ShapeError` if the extents do not fit.
template <expression A, expression B>
[[nodiscard, gnu::flatten]] inline auto matmul(const A& a, const B& b) {
  // Unless this is flattened, g++ copies a small tree once for each of its layers.
  namespace products = detail::products;
  using Common = detail::promoted_t<A, B>;
  using Left = typename A::shape_type;
  using Right = typename B::shape_type;
  if constexpr (!products::can_multiply<Left, Right>() || !products::can_promote<Common>()) {
    return detail::stand_in(a);
  } else {
    using T = products::term_t<Common>;
    products::check_factors(a.shape(), b.shape());
    const auto& left = detail::operand_as<T>(a, "matmul");
    const auto& right = detail::operand_as<T>(b, "matmul");
    if constexpr (products::is_tree<Left, Right>) {
      return products::typed_as<Common>(products::as_tree<T>(left, right));
    } else {
      return products::typed_as<Common>(detail::wrap_node(detail::computed_by<T>(
          detail::MatrixProduct{}, products::product_shape(left.shape, right.shape), left, right)));
    }
  }
}

/// The dot products along one axis of each operand, typed as `matmul` is. The other axes broadcast.
/// Throws `ShapeError` if they do not, or if the two extents differ.
template <expression A, expression B, int N = -1>
[[nodiscard]] auto vecdot(const A& a, const B& b, detail::Axes<N> along = {}) {
  namespace products = detail::products;
  using Common = detail::promoted_t<A, B>;
  if constexpr (!products::can_pair<detail::shape_t<A>, detail::shape_t<B>>(axis<N>, axis<N>) ||
                !products::can_promote<Common>()) {
    return detail::stand_in(a);
  } else {
    using T = products::term_t<Common>;
    products::check_pairs("vecdot", a.shape(), b.shape(), along, along);
    const auto terms = [](const auto& e) { return detail::as_type<T>(weft::moveaxis<N, -1>(e)); };
    return products::typed_as<Common>(
        detail::reduce_with<detail::SumOf<T>, T, detail::Axes<-1>>(terms(a) * terms(b)));
  }
}

/// The sums of products over the axes `Left` of `a` and `Right` of `b`, which pair up in order. The
/// result has the other axes of `a`, and then those of `b`.
template <expression A, expression B, int... Left, int... Right>
[[nodiscard]] auto tensordot(const A& a, const B& b, detail::Axes<Left...> left,
                             detail::Axes<Right...> right) {
  namespace products = detail::products;
  constexpr int count = sizeof...(Left);
  constexpr bool has_room = A::rank + B::rank - 2 * count <= detail::max_rank;
  static_assert(has_room, "weft: the rank is at most 8, and this tensordot has more");
  if constexpr (!products::can_pair<detail::shape_t<A>, detail::shape_t<B>>(axes<Left...>,
                                                                            axes<Right...>) ||
                !has_room) {
    return detail::stand_in(a);
  } else {
    products::check_pairs("tensordot", a.shape(), b.shape(), left, right);
    const auto x =
        detail::with_axes<products::order_for_sums<Left...>(A::rank, true)>(detail::node_of(a));
    const auto y =
        detail::with_axes<products::order_for_sums<Right...>(B::rank, false)>(detail::node_of(b));
    const auto product =
        weft::matmul(products::as_matrix<A::rank - count>(x), products::as_matrix<count>(y));
    return [&]<std::size_t... I, std::size_t... J>(std::index_sequence<I...>,
                                                   std::index_sequence<J...>) {
      return weft::reshape(product, weft::shape(products::extent_at<I>(x.shape)...,
                                                products::extent_at<J + count>(y.shape)...));
    }(std::make_index_sequence<A::rank - count>{}, std::make_index_sequence<B::rank - count>{});
  }
}

/// The same over the last `Count` axes of `a` and the first `Count` of `b`.
template <int Count = 2, expression A, expression B>
  requires(Count >= 0)
[[nodiscard]] auto tensordot(const A& a, const B& b) {
  if constexpr (Count > A::rank || Count > B::rank) {
    static_assert(detail::never<A>, "weft: tensordot sums over more axes than an operand has");
    return detail::stand_in(a);
  } else {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return weft::tensordot(a, b, axes<(I - Count)...>, axes<I...>);
    }(std::make_integer_sequence<int, Count>{});
  }
}

}  // namespace weft
