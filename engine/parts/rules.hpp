// Which subtrees of a statement go first: each is evaluated into scratch by a statement of its own.
// In a statement that is cut, that is all which a region cannot compute by itself, or not only
// once.
#pragma once

#include <cstdint>

#include <weft/engine/parts/cuts.hpp>

namespace weft::detail::parts {

/// How a statement runs.
enum class Mode : std::uint8_t {
  whole,         ///< As one region.
  joins_stored,  ///< The same, and its reductions too are not cut.
  seams,         ///< In regions that cross no seam.
  cheap_seams,   ///< The same, with all costly work done first, since a broadcast would repeat it.
  blocks,        ///< In blocks of lines.
};

/// Whether `N` indexes an axis along which it would be cut. What reads it has no such axis.
template <tree_node N>
constexpr bool hides_cut(bool uses_blocks) {
  return kind_of<N> == Kind::sliced &&
         ((statement_seams<N> | (uses_blocks ? statement_blocks<N> : 0)) & ~varying<N>) != 0;
}

/// Whether a subtree goes first in a statement that is not cut.
template <tree_node N>
constexpr bool leaves_whole_statement(Mode mode, bool uses_blocks) {
  constexpr Kind kind = kind_of<N>;
  if (kind == Kind::joined || kind == Kind::lines || kind == Kind::pass) return true;
  if (kind == Kind::held) return has_parts<N>;
  if (kind == Kind::reduced && mode == Mode::whole && statement_seams<N> != 0) return true;
  return uses_blocks && cuts_of<N>.blocks() != 0 && cuts_of<N>.is_summary;
}

/// Whether it does in a statement that cuts it along `cut`.
template <tree_node N>
constexpr bool leaves_cut_statement(Mode mode, bool uses_blocks, unsigned cut) {
  constexpr Kind kind = kind_of<N>;
  constexpr Cuts cuts = cuts_of<N>;
  const bool is_in_blocks = mode == Mode::blocks && (cut & varying<N>) != 0;
  // Only its data says how a map of indices is cut, and so whether regions would repeat its work.
  if (contents_of<N>.costly && ((cut & ~varying<N>) != 0 || kind == Kind::reindexed)) return true;
  if (mode == Mode::cheap_seams && is_costly<N>) return true;
  if (uses_blocks && !is_in_blocks && cuts.blocks() != 0 && cuts.is_summary) return true;
  if (mode == Mode::blocks && has_parts<N> && displaces_one_value<N>()) return true;
  if (kind == Kind::joined) return mode == Mode::blocks || (cut & own_slots<N>) == 0;
  if (kind == Kind::lines || kind == Kind::reduced)
    return !is_in_blocks || (cut & own_slots<N>) != 0 || cuts.blocks() == 0;
  return kind == Kind::pass || kind == Kind::held || kind == Kind::whole;
}

/// How often `Part` occurs in the subtree of `N`.
template <tree_node Part, class N, class Children = children_t<N>>
inline constexpr std::uint64_t occurrences = 0;
template <tree_node Part, class N, tree_node... Children>
inline constexpr std::uint64_t occurrences<Part, N, hana::basic_tuple<Children...>> =
    (std::uint64_t{std::same_as<Part, N>} + ... + occurrences<Part, Children>);

/// Whether it occurs below a line pass there.
template <tree_node Part, class N, class Children = children_t<N>>
inline constexpr bool feeds_lines = false;
template <tree_node Part, class N, tree_node... Children>
  requires has_parts<N>
inline constexpr bool feeds_lines<Part, N, hana::basic_tuple<Children...>> =
    kind_of<N> == Kind::lines ? occurrences<Part, N> != 0 : (feeds_lines<Part, Children> || ...);

/// Whether the line pass `Part` is stored whole for some reader in the subtree of `N`, such as a
/// gather. `IsUncut` says that `N` has such a reader itself.
template <tree_node Part, class N, bool IsUncut = false, class Children = children_t<N>>
inline constexpr bool is_stored_whole = false;
template <tree_node Part, class N, bool IsUncut, tree_node... Children>
  requires(occurrences<Part, N> != 0)
inline constexpr bool is_stored_whole<Part, N, IsUncut, hana::basic_tuple<Children...>> = [] {
  constexpr bool has_blocks = cuts_of<N>.blocks() != 0 && cuts_of<N>.is_summary;
  constexpr bool is_apart = has_blocks || kind_of<N> == Kind::lines || kind_of<N> == Kind::pass ||
                            kind_of<N> == Kind::held;
  constexpr bool is_uncut = kind_of<N> == Kind::whole || (IsUncut && !is_apart);
  return (IsUncut && std::same_as<Part, N>) || (is_stored_whole<Part, Children, is_uncut> || ...);
}();

template <tree_node Part, class Roots>
inline constexpr bool is_stored_for_any = false;
template <tree_node Part, tree_node... Roots>
  requires(kind_of<Part> == Kind::lines)
inline constexpr bool is_stored_for_any<Part, hana::basic_tuple<Roots...>> =
    (is_stored_whole<Part, Roots> || ...);

/// Whether `Roots` are the trees of more than one store.
template <class Roots>
inline constexpr bool are_several = true;
template <tree_node Root>
inline constexpr bool are_several<hana::basic_tuple<Root>> = false;

/// The rules for the statement with this `Source`, which is cut along `Cut`. It is one of those
/// that evaluate the trees `Roots`, a `hana::basic_tuple`.
template <class Roots, tree_node Source, Mode M, unsigned Cut, bool UsesBlocks>
class Rules {
  template <tree_node N>
  static constexpr bool leaves(unsigned cut) {
    // Blocks do not compute again what is in memory anyway.
    if (hides_cut<N>(UsesBlocks) || is_stored_for_any<N, Roots>) return true;
    return M == Mode::whole || M == Mode::joins_stored
               ? leaves_whole_statement<N>(M, UsesBlocks)
               : leaves_cut_statement<N>(M, UsesBlocks, cut);
  }

  /// The slots of a child that are cut. The source may be a reduction along such a slot.
  template <tree_node N, tree_node Child>
  static constexpr unsigned below(unsigned cut) {
    return std::same_as<N, Source> && kind_of<N> == Kind::reduced ? cut : cut_below<N, Child>(cut);
  }

  /// How often `Part` stays in this statement, below `N`.
  template <tree_node Part, tree_node N, tree_node... Children>
  static constexpr std::uint64_t staying(unsigned cut, const hana::basic_tuple<Children...>*) {
    [[maybe_unused]] const auto in = []<tree_node Child>(const Child*, unsigned own) {
      if constexpr (occurrences<Part, Child> != 0) {
        constexpr const children_t<Child>* next = nullptr;
        if (is_check<N> || !leaves<Child>(own))
          return std::same_as<Part, Child> + staying<Part, Child>(own, next);
      }
      return std::uint64_t{0};
    };
    return (std::uint64_t{0} + ... +
            in(static_cast<const Children*>(nullptr), below<N, Children>(cut)));
  }

  /// Whether `N` has one value, and some but not all of its occurrences would stay. In a block,
  /// what feeds a line pass is a statement of its own too.
  template <tree_node N>
  static constexpr bool is_divided() {
    if constexpr (is_sibling_let<N> && are_several<Roots>) {
      // It may have been computed for an earlier store, with its family.
      return true;
    } else if constexpr (has_one_value<N>) {
      const std::uint64_t count =
          staying<N, Source>(Cut, static_cast<const children_t<Source>*>(nullptr));
      const bool is_apart = M == Mode::blocks && count > 1 && feeds_lines<N, Source>;
      return is_apart || (count != 0 && count != occurrences<N, void, Roots>);
    }
    return false;
  }

  template <tree_node N, class Children = children_t<N>>
  struct DividedBelow : std::false_type {};
  template <tree_node N, tree_node... Children>
    requires(contents_of<N>.one_value)
  struct DividedBelow<N, hana::basic_tuple<Children...>>
      : std::bool_constant<((is_divided<Children>() || DividedBelow<Children>::value) || ...)> {};

 public:
  /// Whether a node that has one value is also computed by another statement. Each such node then
  /// goes first, by the same statement wherever it occurs.
  static constexpr bool shares = DividedBelow<Source>::value;

  static constexpr Mode mode = M;

  /// The slots that are cut of a child of `N`.
  template <tree_node N, tree_node Child, unsigned Own>
  static constexpr unsigned cut_of_child = below<N, Child>(Own);

  template <tree_node N, unsigned Own>
  static constexpr bool goes_first =
      leaves<N>(Own) ||
      (shares && (has_one_value<N> || (kind_of<N> == Kind::held && contents_of<N>.one_value)));

  /// Whether anything below `N` may go first.
  template <tree_node N>
  static constexpr bool may_change = (M != Mode::whole && M != Mode::joins_stored) ||
                                     has_parts<N> || (shares && contents_of<N>.one_value);
};

}  // namespace weft::detail::parts
