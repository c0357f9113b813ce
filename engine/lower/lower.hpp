// Lowering: the pass that cuts a tree into stages. Each stage becomes a formula, which is a type,
// and a list of flat nodes and constants, which is data. To its consumer a stage is one more input.
//
// Each kind of node specialises `Lower`, if it joins its consumer's formula, or `Producer`, if it
// is computed in a way of its own. Both name their `Subtrees`, the lowered forms of the children,
// so that a back end can walk the result without knowing any kind of node.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <boost/hana/unpack.hpp>

#include <weft/engine/lower/flat_node.hpp>
#include <weft/engine/lower/work.hpp>
#include <weft/engine/tree/node.hpp>
#include <weft/kernels/ir/memory_formulas.hpp>

namespace weft::detail {

/// Where a node stands in its stage, which decides whether it starts a stage of its own. A summary
/// is arithmetic on reductions and scalars alone, such as `sum(x) / n`. It is a stage however cheap
/// it is, since it is nearly always broadcast back over the elements that were reduced.
enum class Position : std::uint8_t {
  top,      ///< It gives the stage's result, so it stays in the stage however costly it is.
  inner,    ///< If it is costly, or a summary, it starts a stage of its own.
  summary,  ///< It is inside a summary, and starts a stage only if it is costly.
};

/// The type of the elements that `N` hands to a formula: only stored ones are 16-bit floats.
template <tree_node N>
using held_t = canonical_t<
    std::conditional_t<is_stored<N>, typename N::value_type, computed_t<typename N::value_type>>>;

/// The types behind an `Assignment`: `Values` is written to elements of `T`.
template <element T, tree_node Values>
struct Statement;

inline namespace WEFT_PACK_NAMESPACE {

/// Where the values of `N` come from, if it is an input of a stage. It has the `Work` that gives
/// them, the `Subtrees` which that work reads, and `flat_node(node)`.
template <tree_node N>
struct Producer;

/// The one flat node for the values of `node`: where they are, or else the stage that computes
/// them.
template <tree_node N>
WEFT_HOST_INLINE FlatNode flat_input(const N& node) {
  return Producer<N>::flat_node(node);
}

/// `N` as one input of its consumer's formula.
template <tree_node N>
struct AsInput {
  using Subtrees = hana::basic_tuple<Producer<N>>;
  using formula = typename Loaded<held_t<N>>::type;
  static constexpr int node_count = 1;
  static constexpr bool is_costly = false;

  static WEFT_HOST_INLINE void flatten(const N& node, FlatWriter& writer) {
    *writer.nodes++ = flat_input(node);
  }
};

/// `N` as part of its consumer's formula. It has the members of `AsInput`: `flatten` writes its
/// constants and its `node_count` flat nodes in the order of its `formula`, and `is_costly` says
/// whether it is worth hoisting, which is computing it once into scratch where it is broadcast.
template <tree_node N, Position Where>
struct Lower : AsInput<N> {};

/// The children of a node, each lowered as the corresponding one of `Lowered`.
template <class... Lowered>
struct LowerChildren {
  using Subtrees = hana::basic_tuple<Lowered...>;
  static constexpr int node_count = (0 + ... + Lowered::node_count);
  static constexpr bool is_costly = false;

  template <tree_node N>
  static WEFT_HOST_INLINE void flatten(const N& node, FlatWriter& writer) {
    hana::unpack(children(node),
                 [&writer](const auto&... child) { (Lowered::flatten(child, writer), ...); });
  }
};

/// The flat node for an array of `T`.
template <element T, any_shape S>
WEFT_HOST_INLINE FlatNode flat_array(FlatNode::Kind kind, const S& shape, const void* data,
                                     const index_t* strides, const StageType* stage = nullptr) {
  return {kind, element_type_of<T>, S::rank, 0, data, shape.extents().data(), strides, stage};
}

/// A stage that does `StageWork` for `N`. `Lowered` flattens the node into its inputs.
template <tree_node N, class StageWork, class Lowered>
struct LowerStage {
  using Work = StageWork;
  using Body = Lowered;
  using Subtrees = typename Body::Subtrees;

  static void flatten(const void* node, FlatWriter& writer) {
    Body::flatten(*static_cast<const N*>(node), writer);
  }

  /// What the planner is told of any stage. A kind of node may add to it.
  static constexpr StageType basic_type() {
    StageType type = Work::kernels();
    type.flatten = &flatten;
    type.node_count = Body::node_count;
    return type;
  }
};

/// The formula that computes `N` and converts it to `Out`.
template <tree_node N, element Out>
using formula_of_t = typename Converted<Out, typename Lower<N, Position::top>::formula>::type;

/// The stage that evaluates that formula.
template <tree_node N, element Out>
struct StageOf : LowerStage<N, MapWork<formula_of_t<N, Out>>, Lower<N, Position::top>> {
  static constexpr StageType type = [] {
    StageType stage = StageOf::basic_type();
    stage.is_costly = StageOf::Body::is_costly;
    stage.download = downloader_for<N::residence>();
    return stage;
  }();
};

/// The flat node for the values of `node` as `Out`. It points into `node`.
template <element Out, tree_node N>
WEFT_HOST_INLINE FlatNode flat_stage(const N& node) {
  return flat_array<Out>(FlatNode::Kind::stage, node.shape, &node, nullptr,
                         &StageOf<N, canonical_t<Out>>::type);
}

/// Unless its kind says otherwise, an input is computed by a stage of its own.
template <tree_node N>
struct Producer : StageOf<N, held_t<N>> {
  static WEFT_HOST_INLINE FlatNode flat_node(const N& node) { return flat_stage<held_t<N>>(node); }
};

/// The base of a `Producer` whose `flat_node` is that of one of `Children`.
template <tree_node... Children>
struct ForwardingProducer {
  using Work = NoWork;
  using Subtrees = hana::basic_tuple<Producer<Children>...>;
};

/// The base of the `Producer` of a leaf.
struct LeafProducer {
  using Work = NoWork;
  using Subtrees = hana::basic_tuple<>;
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
