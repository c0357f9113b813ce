// The node for a pass that is no map and no fold: a scan, a sort, or a product by another library.
// It is never lowered. engine/parts runs the pass first, and puts its result in the node's place.
#pragma once

#include <concepts>
#include <utility>

#include <weft/engine/nodes/stored.hpp>

namespace weft::detail {

/// What a `Computed` does. For each executor there are two overloads, which argument-dependent
/// lookup finds: `run_pass(pass, executor, result, operands...)`, and `describe_pass` with the same
/// arguments, which gives a `Plan` and must not touch their data. All the arrays are `Stored`. The
/// result is row-major, is not empty and overlaps nothing; the operands have any strides.
template <class P>
concept array_pass = std::copy_constructible<P> && requires(const P& pass) { pass.name; };

/// A pass that maps each line along the axis in `P::slot` to a line of the same length and type, so
/// that it can run on a few lines at a time. Its operand is row-major, and may be its result. Any
/// further operands are broadcast to one value for each line, and are row-major too.
template <class P>
concept line_pass = array_pass<P> && requires { P::slot; };

/// One that gives a single value for each line instead, of any type.
template <class P>
concept summary_pass = line_pass<P> && P::is_summary;

/// One that takes no memory on the CPU, and so cannot fail once its operand is in the destination.
template <class P>
concept unfailing_pass = line_pass<P> && P::is_unfailing;

/// A pass that runs nothing. `pass.strides(shape, operand's shape)` are those of a view of its one
/// operand, once that is stored in row-major order. With `P::keeps_order` the view is too.
template <class P>
concept view_pass = array_pass<P> && requires { P::keeps_order; };

/// A pass that is two statements: its first operand is written to the result, and its second is
/// then added to the view `pass.select(result)`. Neither is stored first.
template <class P>
concept placing_pass = array_pass<P> && requires(const P& pass) { pass.select; };

/// The result of `Pass` on the values of `Children`. None of them is of a 16-bit float.
template <array_pass Pass, element T, any_shape S, tree_node... Children>
struct Computed {
  using value_type = T;
  static_assert(are_together<Children::residence...>,
                "weft: host and device data in one expression; use to_device() or to_host()");
  static constexpr Residence residence = joint_residence({Children::residence...});
  S shape;
  SharedValue<Pass> pass;  ///< Its address is the same in all the copies of this node.
  children_of_t<Children...> children;

  Computed(SharedValue<Pass> shared, const S& extents, const Children&... operands)
      : shape(extents), pass(std::move(shared)), children(operands...) {}

  template <tree_node... Others>
  [[nodiscard]] Computed<Pass, T, S, Others...> with_children(const Others&... others) const {
    return {pass, shape, others...};
  }
};

template <array_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr Origin origin_of<Computed<Pass, T, S, Children...>> = Origin::arrays;

template <array_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr bool has_parts<Computed<Pass, T, S, Children...>> = true;

/// The node for `pass` on `operands`, which gives elements of `T` in this shape.
template <element T, array_pass Pass, any_shape S, tree_node... Children>
  requires(!half<T> && ... && !half<typename Children::value_type>)
Computed<Pass, T, S, Children...> computed_by(const Pass& pass, const S& shape,
                                              const Children&... operands) {
  return {SharedValue<Pass>(pass), shape, operands...};
}

}  // namespace weft::detail
