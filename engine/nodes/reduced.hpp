// The node for a reduction.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/engine/nodes/map.hpp>
#include <weft/engine/shape/axis_sets.hpp>
#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail {

/// `Reducer` over the slots of `Child` whose bits are set in `Slots`. They keep an extent of 1.
template <class Reducer, unsigned Slots, tree_node Child>
struct Reduced {
  using value_type = typename Reducer::result_t;
  static constexpr Residence residence = Child::residence;
  collapsed_t<shape_of_t<Child>, Slots> shape;
  children_of_t<Child> children;

  WEFT_INLINED_LIFETIME(Reduced);
  template <forwarded<Child> N>
  WEFT_HOST_INLINE explicit Reduced(N&& operand)
      : shape(collapse<Slots>(operand.shape)), children(static_cast<N&&>(operand)) {}

  template <tree_node Other>
  [[nodiscard]] Reduced<Reducer, Slots, Other> with_children(const Other& other) const {
    return Reduced<Reducer, Slots, Other>(other);
  }
};

template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr Origin origin_of<Reduced<Reducer, Slots, Child>> = Origin::summary;

/// Whether `Reducer` gives the same bits for its terms in any order.
template <class Reducer>
inline constexpr bool is_exact_reducer = !std::floating_point<typename Reducer::input_t>;
template <element T, bool Largest>
inline constexpr bool is_exact_reducer<Extreme<T, Largest>> = true;
template <std::floating_point T, bool Largest>
inline constexpr bool is_exact_reducer<NanExtreme<T, Largest>> = true;
template <element T, bool Largest>
inline constexpr bool is_exact_reducer<ArgExtreme<T, Largest>> = true;

inline namespace WEFT_PACK_NAMESPACE {

/// Whether `N` is an input or a slice of one, which needs no loop to compute it.
template <tree_node N>
inline constexpr bool is_mere_input = std::same_as<typename Lower<N, Position::inner>::formula,
                                                   Input<canonical_t<typename N::value_type>>>;

/// A fold reads such an operand where it is, and any other from a stage.
template <tree_node N>
using fold_operand_t = std::conditional_t<is_mere_input<N>, Lower<N, Position::inner>, AsInput<N>>;

template <class Reducer, unsigned Slots, tree_node Child>
struct Producer<Reduced<Reducer, Slots, Child>>
    : LowerStage<Reduced<Reducer, Slots, Child>, FoldWork<Reducer>,
                 LowerChildren<fold_operand_t<Child>>> {
  static constexpr StageType type = [] {
    StageType stage = Producer::basic_type();
    stage.reduced = Slots;
    stage.rounds = !is_exact_reducer<Reducer>;
    return stage;
  }();

  static FlatNode flat_node(const Reduced<Reducer, Slots, Child>& node) {
    return flat_array<typename Reducer::result_t>(FlatNode::Kind::stage, only_child(node).shape,
                                                  &node, nullptr, &type);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
