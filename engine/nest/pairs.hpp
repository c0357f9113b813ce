// Tables of pairs: reductions over each row of one array together with each row of another, such as
// the distances `sum(square(x(all, newaxis) - c), axis<-1>)`.
#pragma once

#include <weft/engine/nest/graph.hpp>

namespace weft::detail::nest {

/// The axes of a table of pairs.
struct PairAxes {
  AxisSet first = 0;    ///< It runs over the rows of `x`.
  AxisSet second = 0;   ///< It runs over the rows of `c`.
  AxisSet columns = 0;  ///< It is reduced.
};

/// Whether an array under `site` has the axes in `wanted` and none of those in `unwanted`.
constexpr bool has_array(const Vertex* vertices, int site, AxisSet wanted, AxisSet unwanted) {
  const Vertex& vertex = vertices[site];
  const AxisSet axes = long_axes(vertex.facts.binding);
  if ((axes & wanted) != wanted) return false;
  if (vertex.facts.kind == SiteKind::array) return (axes & unwanted) == 0;
  for (int i = 0; i != vertex.arity; ++i) {
    if (has_array(vertices, vertex.children[i], wanted, unwanted)) return true;
  }
  return false;
}

/// The same for the operand of a fold.
constexpr bool folds_array(const Vertex* vertices, const Vertex& fold, AxisSet wanted,
                           AxisSet unwanted) {
  for (int i = 0; i != fold.arity; ++i) {
    if (has_array(vertices, fold.children[i], wanted, unwanted)) return true;
  }
  return false;
}

/// The axes of `vertex` if it is a table of pairs, and else none. That shows in `c`, which lacks
/// the axis before its rows.
constexpr PairAxes pair_axes(const Vertex* vertices, const Vertex& vertex) {
  const AxisSet second = set_of(last_long_axis(vertex.facts.binding));
  const AxisSet first = set_of(last_long_axis(only(vertex.facts.binding, ~second)));
  const AxisSet columns = set_of(last_long_axis(vertex.facts.folded));
  if (first == 0 || columns == 0 || !folds_array(vertices, vertex, second | columns, first))
    return {};
  return {first, second, columns};
}

/// Whether there is a table of pairs under `site` that has all of `axes`.
constexpr bool has_pairs(const Vertex* vertices, int site, AxisSet axes) {
  const Vertex& vertex = vertices[site];
  const bool has_axes = (long_axes(vertex.facts.binding) & axes) == axes;
  if (vertex.facts.kind != SiteKind::statement && !has_axes) return false;
  if (pair_axes(vertices, vertex).columns != 0) return true;
  for (int i = 0; i != vertex.arity; ++i) {
    if (has_pairs(vertices, vertex.children[i], axes)) return true;
  }
  return false;
}

/// Takes the second axis of a table from the arrays that have all three, and from what is made of
/// them alone.
constexpr void drop_second_axis(Vertex* vertices, int count, PairAxes table) {
  const AxisSet all = table.first | table.second | table.columns;
  bool is_dropped[most_sites]{};
  for (int site = 0; site != count; ++site) {
    SiteFacts& facts = vertices[site].facts;
    bool drops = facts.kind == SiteKind::array && (long_axes(facts.binding) & all) == all;
    bool keeps = facts.kind == SiteKind::store;
    for (int i = 0; i != vertices[site].arity; ++i) {
      const int child = vertices[site].children[i];
      drops = drops || is_dropped[child];
      keeps = keeps || (long_axes(vertices[child].facts.binding) & table.second) != 0;
    }
    is_dropped[site] = drops && !keeps && (long_axes(facts.binding) & table.second) != 0;
    if (is_dropped[site]) facts.binding = without(facts.binding, table.second);
  }
}

/// Whether `vertex` is a table of pairs in which no array has the type of `x(all, newaxis)`.
constexpr bool lacks_new_axis(const Vertex* vertices, const Vertex& vertex) {
  const PairAxes table = pair_axes(vertices, vertex);
  return table.columns != 0 &&
         !folds_array(vertices, vertex, table.first | table.columns, table.second);
}

/// Takes it that the arrays of each such table have a dynamic extent of 1 in place of the
/// `newaxis`, which the guard then checks.
constexpr void guess_pairs(Vertex* vertices, int count) {
  for (int site = 0; site != count; ++site) {
    if (lacks_new_axis(vertices, vertices[site]))
      drop_second_axis(vertices, count, pair_axes(vertices, vertices[site]));
  }
}

}  // namespace weft::detail::nest
