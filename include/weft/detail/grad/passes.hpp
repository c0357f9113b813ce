// The array passes that only gradients have. Each runs on either executor.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/detail/grad/cotangent.hpp>
#include <weft/matmul.hpp>
#include <weft/reductions.hpp>
#include <weft/scatter.hpp>

namespace weft::detail::reverse {

/// The first `rank` axes of a packed order.
constexpr StaticExtents unpacked(AxisOrder order, std::size_t rank) {
  StaticExtents axes;
  while (axes.rank != rank) axes.push_back(source_axis(order, axes.rank));
  return axes;
}

/// Zeros, whose axes are put in `Order`, and to which values are then added as by
/// `scatter_add_along` on axis `N`. Its operands are the indices and the values.
template <AxisOrder Order, int N>
struct Scattering {
  static constexpr const char* name = "scatter";
};

/// A matrix product to which a zero in the operand `Gradient` adds nothing, whatever it meets.
template <int Gradient>
struct ChainedProduct {
  static constexpr const char* name = "matmul";
};

/// The node for a `Scattering` into this shape.
template <AxisOrder Order, int N, any_shape S, expression I, expression V>
auto scattered(const S& shape, const I& indices, const V& values) {
  return wrap_node(
      computed_by<value_of_t<V>>(Scattering<Order, N>{}, shape, node_of(indices), node_of(values)));
}

/// The same with the axes as they are.
template <std::size_t Axis, any_shape S, expression I, expression V>
auto scattered_along(const S& shape, const I& indices, const V& values) {
  return scattered<packed_order(axes_besides(0, S::rank)), int{Axis}>(shape, indices, values);
}

inline namespace WEFT_PACK_NAMESPACE {

template <AxisOrder Order, int N, any_executor X, tree_node Result, tree_node Indices,
          tree_node Values>
void run_pass(const Scattering<Order, N>& /*pass*/, const X& executor, const Result& result,
              const Indices& indices, const Values& values) {
  Runner<X, true>{executor}.write(result, Scalar<typename Result::value_type>{0}, true);
  const auto lines = wrap_node<true>(with_axes<unpacked(Order, shape_of_t<Indices>::rank)>(result));
  scatter_along<Add, N>("grad", lines, wrap_node(indices), wrap_node(values), executor);
}

template <AxisOrder Order, int N, any_executor X, tree_node Result, tree_node Indices,
          tree_node Values>
Plan describe_pass(const Scattering<Order, N>& /*pass*/, const X& executor, const Result& result,
                   const Indices& /*indices*/, const Values& /*values*/) {
  parts::Account account;
  Explainer<X, true>{executor, &account}.write(result, Scalar<typename Result::value_type>{0},
                                               true);
  account.add(parts::plan_of_pass("the gradient of a gather, added by a scatter", 1, 1));
  return account.plan();
}

/// Whether an array has a NaN. On a GPU this waits for it.
template <tree_node Array, any_executor X>
bool has_nan(const Array& array, const X& executor) {
  const auto answer = new_array<bool>(Shape<>{}, executor);
  Runner<X, true>{executor}.write(answer, node_of(weft::any_of(isnan(wrap_node(array)))), true);
  if constexpr (std::same_as<X, Cpu>) {
    return *answer.data;
  } else {
    return *to_host(wrap_node(answer), executor).data();
  }
}

/// A library multiplies 0 by infinity too. Only if that may have happened is each term taken apart.
template <int Gradient, any_executor X, tree_node Result, tree_node A, tree_node B>
void run_pass(const ChainedProduct<Gradient>& /*pass*/, const X& executor, const Result& result,
              const A& a, const B& b) {
  run_pass(MatrixProduct{}, executor, result, a, b);
  if (!has_nan(result, executor)) return;
  const auto left = with_axes<products::order_of_factor(shape_of_t<A>::rank, true)>(a);
  const auto right = with_axes<products::order_of_factor(shape_of_t<B>::rank, false)>(b);
  const auto terms = [&] {
    if constexpr (Gradient == 0) {
      return wrap_node(chained(left, right));
    } else {
      return wrap_node(chained(right, left));
    }
  }();
  Runner<X, true>{executor}.write(result, node_of(weft::sum(terms, axis<-2>)), true);
}

template <int Gradient, any_executor X, tree_node Result, tree_node A, tree_node B>
Plan describe_pass(const ChainedProduct<Gradient>& /*pass*/, const X& executor,
                   const Result& result, const A& a, const B& b) {
  return describe_pass(MatrixProduct{}, executor, result, a, b);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::reverse
