// What is known of the subtree under each site.
#pragma once

#include <weft/engine/nest/graph.hpp>

namespace weft::detail::nest {

/// Whether short axes follow the last long one, so that lanes along that are not consecutive.
constexpr bool has_tuples(Binding binding) {
  bool is_after_long = false;
  bool has_short = false;
  for (; binding != 0; binding >>= 8U) {
    const Axis axis = axis_at(binding, 0);
    if (axis != 0) has_short = !is_long(axis);
    is_after_long = is_after_long || is_long(axis);
  }
  return is_after_long && has_short;
}

struct SubtreeFacts {
  AxisSet axes = 0;     ///< The long axes that its values vary along.
  AxisSet crossed = 0;  ///< Those that are not the last long axis of some array or sampler.
  int readers = 0;      ///< How often it is a child of a site.
  int arrays = 0;       ///< Its uses of arrays that vary along all of `axes`.
  bool is_long_fold = false;
  bool computes = false;  ///< Whether it is more than a leaf.
  bool has_check = false;
  bool has_costly_operation = false;
  bool has_function = false;  ///< A user's.
  bool has_repeats = false;
  /// Whether it is worth asking if two of its kind are the same.
  bool is_heavy = false;
  // The next three count only work that varies along all of `axes`, since the rest is hoisted.
  bool is_costly = false;
  bool is_slow = false;
  /// Whether a trip through scratch is cheaper than computing it twice.
  bool is_worth_keeping = false;
};

/// The facts of `vertex`, given those of the vertices before it.
constexpr SubtreeFacts subtree_facts(const Vertex& vertex, const SubtreeFacts* earlier) {
  const SiteFacts& own = vertex.facts;
  const bool is_fold = own.kind == SiteKind::fold;
  SubtreeFacts facts{.axes = long_axes(own.binding), .is_long_fold = long_axes(own.folded) != 0};
  if (own.kind == SiteKind::array || own.draws)
    facts.crossed = facts.axes & ~set_of(last_long_axis(own.binding));
  if (own.kind == SiteKind::array) {
    facts.is_heavy = has_tuples(own.binding);
    facts.arrays = 1;
  }
  facts.computes = is_fold || own.kind == SiteKind::operation;
  facts.has_check = own.is_check;
  facts.has_function = own.holds_function;
  facts.has_repeats = own.repeats;
  facts.has_costly_operation = own.is_costly && !is_fold;
  facts.is_heavy = facts.is_heavy || own.is_costly || own.is_slow || own.is_let;
  facts.is_costly = own.is_costly;
  facts.is_slow = own.is_slow;
  facts.is_worth_keeping = is_fold ? facts.is_long_fold : own.is_costly;
  for (int i = 0; i != vertex.arity; ++i) {
    const SubtreeFacts& child = earlier[vertex.children[i]];
    facts.crossed |= child.crossed & facts.axes;
    facts.computes = facts.computes || child.computes;
    facts.has_check = facts.has_check || child.has_check;
    facts.has_costly_operation = facts.has_costly_operation || child.has_costly_operation;
    facts.is_heavy = facts.is_heavy || child.is_heavy;
    facts.has_function = facts.has_function || child.has_function;
    facts.has_repeats = facts.has_repeats || child.has_repeats;
    if (child.axes != facts.axes) continue;
    facts.arrays += child.arrays;
    facts.is_costly = facts.is_costly || child.is_costly;
    facts.is_slow = facts.is_slow || child.is_slow;
    facts.is_worth_keeping = facts.is_worth_keeping || child.is_worth_keeping;
  }
  return facts;
}

/// The sites of a statement, with the facts of their subtrees.
struct Forest {
  constexpr Forest(const Vertex* table, int count) : vertices(table), size(count) {
    for (int site = 0; site != size; ++site) {
      subtrees[site] = subtree_facts(vertices[site], subtrees);
      for (int i = 0; i != vertices[site].arity; ++i)
        ++subtrees[vertices[site].children[i]].readers;
    }
  }

  const Vertex* vertices;
  int size;
  SubtreeFacts subtrees[most_sites];
};

}  // namespace weft::detail::nest
