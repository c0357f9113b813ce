// The node for one result of a `grad`. Each is a `let`, and all are computed before the first store
// that reads any of them.
#pragma once

#include <cstddef>
#include <utility>

#include <weft/engine/nodes/shared.hpp>

namespace weft::detail {

/// What the results of one call have in common. Only its address counts.
struct Family {
  SharedValue<char> token{std::in_place};

  [[nodiscard]] const void* get() const { return &token.get(); }
};

/// The values of `Child` as result `Place` of a family. They live on the `Side` of their operand,
/// even if they are constants.
template <tree_node Child, std::size_t Place, Residence Side>
struct Sibling {
  using value_type = typename Child::value_type;
  static constexpr Residence residence = joint_residence({Side, Child::residence});
  shape_of_t<Child> shape;
  Family family;
  children_of_t<Child> children;

  Sibling(Family own, const Child& child)
      : shape(child.shape), family(std::move(own)), children(child) {}
};

template <tree_node Child, std::size_t Place, Residence Side>
inline constexpr bool is_own_stage<Sibling<Child, Place, Side>> = true;

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Child, std::size_t Place, Residence Side>
struct Lower<Sibling<Child, Place, Side>, Position::top> : Lower<Child, Position::top> {
  static void flatten(const Sibling<Child, Place, Side>& node, FlatWriter& writer) {
    Lower<Child, Position::top>::flatten(only_child(node), writer);
  }
};

template <tree_node Child, std::size_t Place, Residence Side>
struct Producer<Sibling<Child, Place, Side>>
    : StageOf<Sibling<Child, Place, Side>, held_t<Sibling<Child, Place, Side>>> {
  using Node = Sibling<Child, Place, Side>;

  static const void* family(const void* node) {
    return static_cast<const Node*>(node)->family.get();
  }

  static constexpr StageType type = [] {
    StageType stage = StageOf<Node, held_t<Node>>::type;
    stage.family = &family;
    return stage;
  }();

  static FlatNode flat_node(const Node& node) {
    return flat_array<held_t<Node>>(FlatNode::Kind::stage, node.shape, &node, nullptr, &type);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
