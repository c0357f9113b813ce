// What the type of a tree says of how it can be cut into regions.
#pragma once

#include <cstdint>

#include <weft/engine/nodes/checked.hpp>
#include <weft/engine/nodes/composed.hpp>
#include <weft/engine/nodes/computed.hpp>
#include <weft/engine/nodes/either.hpp>
#include <weft/engine/nodes/joined.hpp>
#include <weft/engine/nodes/lines.hpp>
#include <weft/engine/nodes/shared.hpp>
#include <weft/engine/parts/region.hpp>
#include <weft/kernels/ops/masked.hpp>
#include <weft/kernels/ops/sums.hpp>

namespace weft::detail::parts {

/// How a region of a node follows from regions of its children.
enum class Kind : std::uint8_t {
  leaf,
  pointwise,  ///< They are broadcast to it.
  permuted,
  sliced,     ///< Its axes stay in place.
  reindexed,  ///< Any other map of indices, which the planner carries down.
  reduced,
  joined,
  choice,  ///< It is that of one of them.
  lines,   ///< A line pass.
  pass,
  held,   ///< It does not follow, and the node is never rebuilt: a `let`, or any other `Either`.
  whole,  ///< It does not follow: a check, a gather or a masked store.
};

/// Whether `N` gives the addresses of lines.
template <class N>
inline constexpr bool gives_lines = false;
template <std::size_t Slot, tree_node Child>
inline constexpr bool gives_lines<Lines<Slot, Child>> = true;
template <tree_node Child, any_shape S, AxisOrder Order>
inline constexpr bool gives_lines<Permuted<Child, S, Order>> = gives_lines<Child>;
template <tree_node Child, any_shape S, Picks How>
inline constexpr bool gives_lines<Reindexed<Child, S, How>> = gives_lines<Child>;

template <class N>
inline constexpr Kind kind_of =
    requires { &N::stream; } || !requires { &N::children; } ? Kind::leaf : Kind::whole;
template <element T, class Operation, tree_node... Children>
inline constexpr Kind kind_of<Map<T, Operation, Children...>> =
    (std::same_as<Operation, StoreWhere> || ... || gives_lines<Children>) ? Kind::whole
                                                                          : Kind::pointwise;
template <tree_node Child, bool IsLet>
inline constexpr Kind kind_of<Shared<Child, IsLet>> = IsLet ? Kind::held : Kind::pointwise;
template <class Recipe>
inline constexpr Kind kind_of<Composed<Recipe>> = Kind::pointwise;
template <tree_node First, tree_node Second, Choice Why>
inline constexpr Kind kind_of<Either<First, Second, Why>> =
    Why == Choice::of_layout ? Kind::choice : Kind::held;
template <tree_node Child, any_shape S, AxisOrder Order>
inline constexpr Kind kind_of<Permuted<Child, S, Order>> = Kind::permuted;
template <tree_node Child, any_shape S, Picks How>
inline constexpr Kind kind_of<Reindexed<Child, S, How>> =
    How == Picks::in_place ? Kind::sliced : Kind::reindexed;
template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr Kind kind_of<Reduced<Reducer, Slots, Child>> = Kind::reduced;
template <std::size_t Slot, any_shape S, tree_node... Sources>
inline constexpr Kind kind_of<Joined<Slot, S, Sources...>> = Kind::joined;
template <array_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr Kind kind_of<Computed<Pass, T, S, Children...>> =
    line_pass<Pass> ? Kind::lines : Kind::pass;

/// The slots along which a node reduces, joins or maps lines, as bits.
template <class N>
inline constexpr unsigned own_slots = 0;
template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr unsigned own_slots<Reduced<Reducer, Slots, Child>> = Slots;
template <std::size_t Slot, any_shape S, tree_node... Sources>
inline constexpr unsigned own_slots<Joined<Slot, S, Sources...>> = 1U << Slot;
template <line_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr unsigned own_slots<Computed<Pass, T, S, Children...>> = 1U << Pass::slot;

template <class N>
inline constexpr bool summarises_lines = false;
template <summary_pass Pass, element T, any_shape S, tree_node... Children>
inline constexpr bool summarises_lines<Computed<Pass, T, S, Children...>> = true;

template <tree_node N>
inline constexpr unsigned varying = varying_slots<shape_of_t<N>>;

template <class N>
inline constexpr bool is_let = false;
template <tree_node Child>
inline constexpr bool is_let<Shared<Child, true>> = true;

/// Whether `N` is the `let` of one of several results of a `grad`.
template <class N>
inline constexpr bool is_sibling_let = false;
template <tree_node Child>
  requires requires { &Child::family; }
inline constexpr bool is_sibling_let<Shared<Child, true>> = true;

/// Whether the child of `N` is the operation that checks, which means nothing without `N`.
template <class N>
inline constexpr bool is_check = false;
template <tree_node Value, class Report>
inline constexpr bool is_check<Checked<Value, Report>> = true;

/// Whether all the readers of `N` must get one value, which two statements might not compute.
template <class N>
inline constexpr bool has_one_value = is_let<N>;
template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr bool has_one_value<Reduced<Reducer, Slots, Child>> = !is_exact_reducer<Reducer>;

/// Whether `N` itself is work that a broadcast must not repeat.
template <class N>
inline constexpr bool is_costly = kind_of<N> == Kind::lines;
template <element T, class Operation, tree_node... Children>
inline constexpr bool is_costly<Map<T, Operation, Children...>> = Operation::cost == Cost::high;

/// What there is anywhere in a subtree.
struct Contents {
  bool costly = false;
  bool one_value = false;
  bool joins = false;
  bool reduced_joins = false;
  bool siblings = false;

  friend constexpr Contents operator|(Contents a, Contents b) {
    return {a.costly || b.costly, a.one_value || b.one_value, a.joins || b.joins,
            a.reduced_joins || b.reduced_joins, a.siblings || b.siblings};
  }
};

template <tree_node N, class Children = children_t<N>>
inline constexpr Contents contents_of{};
template <tree_node N, tree_node... Children>
inline constexpr Contents contents_of<N, hana::basic_tuple<Children...>> = [] {
  const Contents below = (Contents{} | ... | contents_of<Children>);
  return below | Contents{is_costly<N>, has_one_value<N>, kind_of<N> == Kind::joined,
                          kind_of<N> == Kind::reduced && below.joins, is_sibling_let<N>};
}();

/// The slots of a source that a permutation makes `slots` of its result.
constexpr unsigned slots_below(const IndexMap& order, unsigned slots) {
  unsigned below = 0;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (order[slot].step != 0) below |= (slots >> order[slot].slot & 1U) << slot;
  }
  return below;
}

/// The reverse.
constexpr unsigned slots_above(const IndexMap& order, unsigned slots) {
  unsigned above = 0;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (order[slot].step != 0) above |= (slots >> slot & 1U) << order[slot].slot;
  }
  return above;
}

/// Whether a permutation only adds and drops axes.
constexpr bool keeps_axes_in_order(const IndexMap& order) {
  std::size_t next = 0;
  for (const AxisMap& index : order) {
    if (index.step == 0) continue;
    if (index.slot < next) return false;
    next = index.slot + 1;
  }
  return true;
}

/// Whether `N` may read a node that has one value at other indices than its other readers do, and
/// so in another block.
template <tree_node N>
constexpr bool displaces_one_value() {
  if constexpr (kind_of<N> == Kind::permuted) {
    return contents_of<N>.one_value && !keeps_axes_in_order(N::map);
  } else {
    return contents_of<N>.one_value && kind_of<N> == Kind::sliced;
  }
}

/// The slots of `Child` that are cut where `Cut` of its parent `N` are.
template <tree_node N, tree_node Child>
constexpr unsigned cut_below(unsigned cut) {
  if constexpr (kind_of<N> == Kind::permuted) return slots_below(N::map, cut);
  if constexpr (kind_of<N> == Kind::reindexed) return 0;
  if constexpr (kind_of<N> == Kind::joined) return cut & (varying<Child> | ~own_slots<N>);
  return cut & ~(kind_of<N> == Kind::reduced ? own_slots<N> : 0U);
}

/// The slots along which a tree would be cut, as bits.
struct Cuts {
  unsigned seams = 0;
  unsigned between_lines = 0;  ///< Those that count the lines of a line pass.
  unsigned along_lines = 0;    ///< Those that a line pass, or a reduction above one, needs whole.
  bool is_summary = true;      ///< Whether the tree has less than a whole line of each such pass.
  bool is_across = false;      ///< Whether some lines do not lie along their last axis.

  /// Those that blocks are made along.
  [[nodiscard]] constexpr unsigned blocks() const { return between_lines & ~along_lines; }
  [[nodiscard]] constexpr Cuts without_lines() const { return {.seams = seams}; }

  friend constexpr Cuts operator|(Cuts a, Cuts b) {
    return {a.seams | b.seams, a.between_lines | b.between_lines, a.along_lines | b.along_lines,
            a.is_summary && b.is_summary, a.is_across || b.is_across};
  }
};

/// The slots of `S` that are too long to unroll. A cut would make the others dynamic.
template <any_shape S>
inline constexpr unsigned long_slots = [] {
  unsigned slots = 0;
  for (std::size_t axis = 0; axis != S::rank; ++axis) {
    const index_t extent = S::static_extents[axis];
    if (extent == dyn || extent > 16) slots |= 1U << (first_slot(S::rank) + axis);
  }
  return slots;
}();

/// The cuts of `N`, given those of all its children.
template <tree_node N>
constexpr Cuts cuts_above(Cuts cuts) {
  constexpr Kind kind = kind_of<N>;
  if constexpr (displaces_one_value<N>()) cuts = cuts.without_lines();
  if constexpr (kind == Kind::permuted) {
    for (unsigned* slots : {&cuts.seams, &cuts.between_lines, &cuts.along_lines})
      *slots = slots_above(N::map, *slots);
  } else if constexpr (kind == Kind::sliced) {
    cuts.is_summary = cuts.is_summary || (cuts.along_lines & varying<N>) == 0;
  } else if constexpr (kind == Kind::reduced) {
    cuts.seams = 0;
    cuts.along_lines |= own_slots<N>;
    cuts.is_summary = true;
  } else if constexpr (kind == Kind::joined) {
    cuts = {.seams = cuts.seams | own_slots<N>};
  } else if constexpr (kind == Kind::lines) {
    cuts = cuts | Cuts{0, long_slots<shape_of_t<N>>, own_slots<N>, false,
                       own_slots<N> != 1U << (max_rank - 1)};
    cuts.seams = 0;
    cuts.is_summary = summarises_lines<N>;
  } else if constexpr (kind != Kind::pointwise && kind != Kind::choice) {
    cuts = {};
  }
  cuts.between_lines &= varying<N>;
  if constexpr (kind != Kind::joined) cuts.seams &= varying<N>;
  return cuts.blocks() == 0 ? cuts.without_lines() : cuts;
}

template <tree_node N, class Children = children_t<N>>
inline constexpr Cuts cuts_of{};
template <tree_node N, tree_node... Children>
  requires has_parts<N>
inline constexpr Cuts cuts_of<N, hana::basic_tuple<Children...>> =
    cuts_above<N>((Cuts{} | ... | cuts_of<Children>));

/// The operation that joins the results of a reducer over two regions; void if there is none.
template <class Reducer>
struct Rejoin : std::type_identity<void> {};
template <element In, element Partial>
struct Rejoin<Sum<In, Partial>> : std::type_identity<Add> {};
template <>
struct Rejoin<DoubleSum<false>> : std::type_identity<Add> {};
template <element T, bool Largest>
  requires(!std::same_as<T, bool>)
struct Rejoin<Extreme<T, Largest>> : std::conditional<Largest, Maximum, Minimum> {};

template <class N>
inline constexpr bool adds_doubles = false;
template <unsigned Slots, tree_node Child>
inline constexpr bool adds_doubles<Reduced<DoubleSum<false>, Slots, Child>> = true;

/// The seams of a statement whose source is `N`. Those of a reduction are its operand's. If a join
/// is reduced and also read beside that, as in a softmax, it is better stored once.
template <tree_node N>
inline constexpr unsigned statement_seams =
    kind_of<N> == Kind::joined || !contents_of<N>.reduced_joins ? cuts_of<N>.seams : 0;
template <class Reducer, unsigned Slots, tree_node Child>
inline constexpr unsigned statement_seams<Reduced<Reducer, Slots, Child>> =
    (contents_of<Child>.reduced_joins ? 0 : cuts_of<Child>.seams) &
    (std::is_void_v<typename Rejoin<Reducer>::type> ? ~Slots : ~0U);
template <tree_node Child, any_shape S>
inline constexpr unsigned statement_seams<Reindexed<Child, S, Picks::in_place>> =
    contents_of<Child>.reduced_joins ? 0 : cuts_of<Child>.seams;

/// The slots of its blocks. A slice is cut also along those that an integer indexes, so that it
/// computes only the lines that it takes.
template <tree_node N>
inline constexpr unsigned statement_blocks = cuts_of<N>.blocks();
template <tree_node Child, any_shape S>
inline constexpr unsigned statement_blocks<Reindexed<Child, S, Picks::in_place>> =
    contents_of<Child>.one_value ? 0 : cuts_of<Child>.blocks();

}  // namespace weft::detail::parts
