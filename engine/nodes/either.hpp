// The node for a choice of algorithm that depends on extents, which the type of a tree cannot.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include <weft/engine/lower/lower.hpp>

namespace weft::detail {

/// What the two nodes of an `Either` differ in.
enum class Choice : std::uint8_t {
  of_values,
  of_layout,  ///< Only in how they reach the same elements: where those lie, or else by a copy.
  of_plan,    ///< Only in what the planner keeps in scratch, so a nest may always take the first.
};

/// One of two nodes of the same shape, of which the first is the usual one. The other is never
/// evaluated.
template <tree_node First, tree_node Second, Choice Why = Choice::of_values>
  requires std::same_as<typename First::value_type, typename Second::value_type>
struct Either {
  using value_type = typename First::value_type;
  static constexpr Residence residence = joint_residence({First::residence, Second::residence});
  shape_of_t<First> shape;
  bool takes_first;
  children_of_t<First, Second> children;

  template <tree_node_reference A, tree_node_reference B>
  WEFT_HOST_INLINE Either(bool condition, A&& first, B&& second)
      : shape(first.shape),
        takes_first(condition),
        children(static_cast<A&&>(first), static_cast<B&&>(second)) {}

  template <tree_node A, tree_node B>
  [[nodiscard]] Either<A, B, Why> with_children(const A& first, const B& second) const {
    return {takes_first, first, second};
  }
};

template <tree_node First, tree_node Second, Choice Why>
inline constexpr Origin origin_of<Either<First, Second, Why>> = origin_of<First>;

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node First, tree_node Second, Choice Why>
struct Producer<Either<First, Second, Why>> : ForwardingProducer<First, Second> {
  static FlatNode flat_node(const Either<First, Second, Why>& node) {
    return node.takes_first ? flat_input(child_at<0>(children(node)))
                            : flat_input(child_at<1>(children(node)));
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
