// The node that undoes the broadcast of a dynamic extent of 1, by a sum along axes that only the
// data names. Nearly always there are none, and it passes on the values of its child.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include <weft/engine/nodes/reduced.hpp>
#include <weft/engine/nodes/scalar.hpp>
#include <weft/kernels/ops/chain_rule.hpp>
#include <weft/kernels/ops/sums.hpp>

namespace weft::detail {

/// The sums of `Child` along each axis where `shape` has an extent of 1.
template <tree_node Child, any_shape S>
struct SummedTo {
  using Reducer = SumOf<typename Child::value_type>;
  using value_type = typename Reducer::result_t;
  static constexpr Residence residence = Child::residence;
  S shape;
  children_of_t<Child> children;

  SummedTo(const S& extents, const Child& child) : shape(extents), children(child) {}
};

template <tree_node Child, any_shape S>
inline constexpr Origin origin_of<SummedTo<Child, S>> = Origin::summary;

/// `Child`, summed or broadcast to `shape`, which has its rank, and multiplied by `repeats`.
template <tree_node Child, any_shape S>
struct Unstretched {
  using value_type = typename Child::value_type;
  using Sums = Map<value_type, Cast<value_type>, SummedTo<Child, S>>;
  using Rare = Map<value_type, Chained<false>, Scalar<value_type>, Sums>;
  static constexpr Residence residence = Child::residence;
  S shape;
  value_type repeats;
  children_of_t<Child> children;
  SharedValue<Rare> rare;  ///< It has no value if the child is the result.

  Unstretched(const S& extents, value_type factor, const Child& child)
      : shape(extents), repeats(factor), children(child) {
    if (factor == 1 && child.shape.extents() == extents.extents()) return;
    rare = SharedValue(Rare({}, Scalar<value_type>{factor}, Sums({}, SummedTo(extents, child))));
  }

  template <tree_node Other>
  [[nodiscard]] Unstretched<Other, S> with_children(const Other& other) const {
    return {shape, repeats, other};
  }
};

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Child, any_shape S>
struct Producer<SummedTo<Child, S>>
    : LowerStage<SummedTo<Child, S>, FoldWork<typename SummedTo<Child, S>::Reducer>,
                 LowerChildren<AsInput<Child>>> {
  /// One for each set of axes.
  static constexpr auto types = [] {
    std::array<StageType, std::size_t{1} << S::rank> stages;
    for (unsigned axes = 0; axes != stages.size(); ++axes) {
      stages[axes] = Producer::basic_type();
      stages[axes].reduced = axes << first_slot(S::rank);
      stages[axes].rounds = true;
    }
    return stages;
  }();

  static FlatNode flat_node(const SummedTo<Child, S>& node) {
    std::size_t axes = 0;
    for (std::size_t axis = 0; axis != S::rank; ++axis) {
      if (node.shape.extents()[axis] == 1) axes |= std::size_t{1} << axis;
    }
    return flat_array<typename SummedTo<Child, S>::value_type>(
        FlatNode::Kind::stage, only_child(node).shape, &node, nullptr, &types[axes]);
  }
};

template <tree_node Child, any_shape S>
struct Producer<Unstretched<Child, S>>
    : ForwardingProducer<Child, typename Unstretched<Child, S>::Rare> {
  static FlatNode flat_node(const Unstretched<Child, S>& node) {
    return node.rare.has_value() ? flat_input(node.rare.get()) : flat_input(only_child(node));
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
