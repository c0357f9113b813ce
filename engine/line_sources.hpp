// A line stage, such as `multinomial`'s running sums, leaves its whole statement to the planner. On
// the GPU that is slow, and the lines are most of the work. The planner would put them in scratch
// anyway, so they are evaluated first instead, as a statement of their own that can be a nest.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <boost/hana/unpack.hpp>

#include <weft/engine/nodes/either.hpp>
#include <weft/engine/nodes/line_mapped.hpp>
#include <weft/engine/nodes/shared.hpp>

namespace weft::detail {

/// Whether there is a `let` in the subtree of `N`. A second statement would compute it again.
template <tree_node N, class Children = children_t<N>>
inline constexpr bool has_let = false;
template <tree_node N, tree_node... Children>
inline constexpr bool has_let<N, hana::basic_tuple<Children...>> = (has_let<Children> || ...);
template <tree_node Child>
inline constexpr bool has_let<Shared<Child, true>, hana::basic_tuple<Child>> = true;

template <class N>
inline constexpr bool is_line_stage = false;
template <class Operation, tree_node Source>
inline constexpr bool is_line_stage<Lines<last_slot, LineMapped<Operation, Source>>> =
    !has_let<Source>;

/// Whether `N` reads all of such a stage. A slice may read only some of its lines.
template <tree_node N, class Children = children_t<N>>
inline constexpr bool reads_line_stage = false;
template <tree_node N, tree_node... Children>
  requires requires(const N& node, const Children&... each) { node.with_children(each...); }
inline constexpr bool reads_line_stage<N, hana::basic_tuple<Children...>> =
    ((is_line_stage<Children> || reads_line_stage<Children>) || ...);
template <tree_node Child, any_shape S, Picks How>
inline constexpr bool reads_line_stage<Reindexed<Child, S, How>, hana::basic_tuple<Child>> = false;

/// Rewrites a tree so that its line stages read stored arrays. `store(source, is_wanted)` gives
/// one; it is not wanted in the branch that an `Either` does not take.
template <class Store>
class LineSources {
 public:
  explicit LineSources(const Store& store) : store_(store) {}

  template <tree_node N>
  auto rewritten(const N& node, bool is_wanted) const {
    if constexpr (reads_line_stage<N>) {
      return hana::unpack(children(node),
                          [&](const auto&... child) { return rebuilt(node, is_wanted, child...); });
    } else {
      return node;
    }
  }

 private:
  template <tree_node A, tree_node B, Choice Why>
  auto rebuilt(const Either<A, B, Why>& node, bool is_wanted, const A& first,
               const B& second) const {
    return node.with_children(rewritten(first, is_wanted && node.takes_first),
                              rewritten(second, is_wanted && !node.takes_first));
  }

  template <tree_node N, tree_node... Children>
  auto rebuilt(const N& node, bool is_wanted, const Children&... child) const {
    if constexpr ((is_line_stage<Children> || ...)) {
      const auto& source = source_among(child...);
      const auto stored = store_(source, is_wanted);
      return node.with_children(reading<std::remove_cvref_t<decltype(source)>>(stored, child)...);
    } else {
      return node.with_children(rewritten(child, is_wanted)...);
    }
  }

  template <tree_node First, tree_node... Rest>
  static const auto& source_among(const First& first, const Rest&... rest) {
    if constexpr (is_line_stage<First>) {
      return only_child(only_child(first));
    } else {
      return source_among(rest...);
    }
  }

  /// A child of the node that reads a stage. Beside the stage, it may read the stage's own source.
  template <tree_node Source, tree_node Array, tree_node N>
  static auto reading(const Array& stored, const N& child) {
    if constexpr (is_line_stage<N>) {
      return only_child(child).on_lines_of(stored);
    } else if constexpr (std::same_as<N, Lines<last_slot, Source>>) {
      return child.with_children(stored);
    } else {
      return child;
    }
  }

  const Store& store_;
};

}  // namespace weft::detail
