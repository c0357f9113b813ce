// The node for a function that is composed of other nodes.
#pragma once

#include <utility>

#include <weft/engine/lower/lower.hpp>

namespace weft::detail {

/// The tree `Recipe::type`, under a shorter name. A tree that uses its operand many times spells
/// that operand's type as often, so the debug information of nested calls would grow exponentially.
template <class Recipe>
struct Composed {
  using Child = typename Recipe::type;
  using value_type = typename Child::value_type;
  static constexpr Residence residence = Child::residence;
  shape_of_t<Child> shape;
  children_of_t<Child> children;

  WEFT_HOST_INLINE explicit Composed(Child&& tree) : shape(tree.shape), children(std::move(tree)) {}

  template <tree_node Other>
  [[nodiscard]] Other with_children(const Other& other) const {
    return other;
  }
};

inline namespace WEFT_PACK_NAMESPACE {

template <class Recipe, Position Where>
struct Lower<Composed<Recipe>, Where> : Lower<typename Recipe::type, Where> {
  static WEFT_HOST_INLINE void flatten(const Composed<Recipe>& node, FlatWriter& writer) {
    Lower<typename Recipe::type, Where>::flatten(only_child(node), writer);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
