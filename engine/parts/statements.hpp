// Runs a statement that has a join or a pass, as several that have neither.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <weft/engine/nodes/line_mapped.hpp>
#include <weft/engine/parts/restriction.hpp>
#include <weft/engine/parts/rules.hpp>

namespace weft::detail::parts {

/// `node` over other children.
template <tree_node N, tree_node... Children>
auto with_operands(const N& node, const Children&... child) {
  return node.with_children(child...);
}

template <tree_node Child, tree_node Other>
auto with_operands(const Shared<Child>& /*node*/, const Other& child) {
  return shared_again(child);
}

template <tree_node Child, any_shape S, Picks How, tree_node Other>
auto with_operands(const Reindexed<Child, S, How>& node, const Other& child) {
  return reindex_node<S, How>(child, {in_slots(node.shape.extents(), 1), node.map});
}

/// Branches that have become arrays need no choice, which a nest could not follow.
template <tree_node First, tree_node Second, tree_node Other>
Other with_operands(const Either<First, Second, Choice::of_layout>& node, const Other& first,
                    const Other& second) {
  return node.takes_first ? first : second;
}

template <class Operation, tree_node Child, tree_node Other>
auto with_operands(const LineMapped<Operation, Child>& node, const Other& child) {
  return LineMapped<Operation, Other>(child, node.parameter);
}

template <class N>
inline constexpr bool is_view_pass = false;
template <view_pass Pass, element T, any_shape S, tree_node Child>
inline constexpr bool is_view_pass<Computed<Pass, T, S, Child>> = true;

/// Calls `visit` with each `let` in `node` that is one of several results of a `grad`.
template <tree_node N, class Visit>
void each_sibling([[maybe_unused]] const N& node, [[maybe_unused]] const Visit& visit) {
  if constexpr (contents_of<N>.siblings) {
    if constexpr (is_shared<N> && requires { node.children.has_value(); }) {
      if (!node.children.has_value()) return;
    }
    hana::unpack(children(node), [&](const auto&... child) { (each_sibling(child, visit), ...); });
    if constexpr (is_sibling_let<N>) visit(node);
  }
}

/// What the statements of one evaluation have stored.
struct Memory {
  Results lets;    ///< They last through all the stores of a `fuse`.
  Results others;  ///< These last for one store, since the next may change their operands.
};

inline namespace WEFT_PACK_NAMESPACE {

/// Evaluates the trees `Roots`, a `hana::basic_tuple`. `Runner`, of engine/runners.hpp, runs each
/// plain statement and each pass, or else explains them.
template <class Runner, class Roots>
class Statements {
  template <tree_node Source, Mode M, unsigned Cut = 0>
  using RulesFor = Rules<Roots, Source, M, Cut, Runner::uses_blocks>;
  template <tree_node Source>
  using WholeRules =
      RulesFor<Source, cuts_of<Source>.seams != 0 ? Mode::joins_stored : Mode::whole>;

 public:
  Statements(const Runner& runner, Memory& memory, bool is_read = true)
      : runner_(runner), memory_(memory), is_read_(is_read) {}

  /// Writes `source`, which broadcasts to `target`.
  template <tree_node Target, tree_node Source>
  void write(const Target& target, const Source& source, bool is_fresh) const {
    if (target.shape.size() == 0) return;
    if constexpr (is_let<Source>) {
      runner_.write(target, evaluated_first(source), is_fresh);
    } else if constexpr (has_one_value<Source> && !std::same_as<Runner, typename Runner::Usual>) {
      // Another route might round it in another way.
      Statements<typename Runner::Usual, Roots>(runner_.usually(), memory_)
          .write(target, source, is_fresh);
    } else if constexpr (!WholeRules<Source>::template may_change<Source>) {
      runner_.write(target, source, is_fresh);
    } else {
      check_distinct_elements(target.shape.extents(), target.strides);
      write_parts(target, source, is_fresh);
    }
  }

  /// Evaluates each `let` in `trees` whose family `source` reads.
  template <tree_node Source, tree_node... Trees>
  void keep_families([[maybe_unused]] const Source& source,
                     [[maybe_unused]] const Trees&... trees) const {
    each_sibling(source, [&](const auto& read) {
      const auto keep = [&](const auto& let) {
        if (only_child(let).family.get() == only_child(read).family.get()) stored(let);
      };
      (each_sibling(trees, keep), ...);
    });
  }

  /// The children of `source`, and so all of it, with no join or pass.
  template <tree_node Source>
  [[nodiscard]] auto plain(const Source& source) const {
    return settled_below<WholeRules<Source>, 0>(source);
  }

 private:
  template <class, class>
  friend class Statements;

  /// The same evaluation, for a case that is not worth compiling nests for.
  [[nodiscard]] auto rarely() const {
    return Statements<typename Runner::Rare, Roots>(runner_.rarely(), memory_);
  }

  template <tree_node Target, tree_node Source>
  void write_parts(const Target& target, const Source& source, bool is_fresh) const {
    constexpr unsigned blocks = Runner::uses_blocks ? statement_blocks<Source> : 0;
    if constexpr (statement_seams<Source> != 0) {
      write_between_seams<Mode::seams, statement_seams<Source>>(target, source, is_fresh);
    } else if constexpr (blocks != 0 && !is_pass_on_array<Source>) {
      write_in_blocks<blocks>(target, source, is_fresh);
    } else if constexpr (kind_of<Source> == Kind::lines || kind_of<Source> == Kind::pass) {
      write_pass(target, source, is_fresh);
    } else {
      runner_.write(target, plain(source), is_fresh);
    }
  }

  template <tree_node Target, tree_node Child>
  void write_parts(const Target& target, const Shared<Child>& source, bool is_fresh) const {
    write(target, only_child(source), is_fresh);
  }

  template <tree_node Target, class Recipe>
  void write_parts(const Target& target, const Composed<Recipe>& source, bool is_fresh) const {
    write(target, only_child(source), is_fresh);
  }

  template <tree_node Target, tree_node First, tree_node Second, Choice Why>
  void write_parts(const Target& target, const Either<First, Second, Why>& source,
                   bool is_fresh) const {
    if (source.takes_first) {
      write(target, child_at<0>(children(source)), is_fresh);
    } else if constexpr (Why == Choice::of_layout) {
      write(target, child_at<1>(children(source)), is_fresh);
    } else {
      rarely().write(target, child_at<1>(children(source)), is_fresh);
    }
  }

  /// `node`, with what goes first in it replaced by arrays.
  template <class Own, unsigned Cut, tree_node N>
  auto settled(const N& node) const {
    if constexpr (Own::template goes_first<N, Cut>) {
      return evaluated_first(node);
    } else {
      return settled_below<Own, Cut>(node);
    }
  }

  template <class Own, unsigned Cut, tree_node N>
  auto settled_below(const N& node) const {
    if constexpr (kind_of<N> == Kind::leaf || !Own::template may_change<N>) {
      return node;
    } else if constexpr (is_check<N>) {
      return Checked(settled_below<Own, Cut>(only_child(node)), node.report);
    } else if constexpr (Own::mode == Mode::blocks && has_joined_lines<N>) {
      using Operand = std::remove_cvref_t<decltype(only_child(node))>;
      constexpr unsigned cut = Cut | cuts_of<Operand>.seams;
      const Statements below(runner_, memory_, is_read_ && node.shape.size() != 0);
      return node.with_children(
          below.template settled<RulesFor<Operand, Mode::seams, cut>, cut>(only_child(node)));
    } else if constexpr (kind_of<N> == Kind::choice) {
      const auto branch = [&](const auto& child, bool is_taken) {
        return Statements(runner_, memory_, is_read_ && is_taken).template settled<Own, Cut>(child);
      };
      return with_operands(node, branch(child_at<0>(children(node)), node.takes_first),
                           branch(child_at<1>(children(node)), !node.takes_first));
    } else {
      const Statements below(runner_, memory_, is_read_ && node.shape.size() != 0);
      return hana::unpack(children(node), [&]<class... Child>(const Child&... child) {
        return with_operands(
            node, below.template settled<Own, Own::template cut_of_child<N, Child, Cut>>(child)...);
      });
    }
  }

  /// The node that takes the place of one that goes first. 16-bit floats stay unrounded.
  template <tree_node N>
  auto evaluated_first(const N& node) const {
    if constexpr (half<typename N::value_type>) {
      return Map<typename N::value_type, Relabel, decltype(stored(node))>({}, stored(node));
    } else {
      return stored(node);
    }
  }

  /// An array with the values of `node`, or without data if nothing reads them.
  template <tree_node N>
  auto stored(const N& node) const {
    if constexpr (is_stored<N>) {
      return node;
    } else {
      if (!is_read_) return decltype(made(node)){{}, nullptr, node.shape, {}};
      if constexpr (occurrences<N, void, Roots> == 1 && !is_sibling_let<N>) {
        return made(node);
      } else {
        return (is_let<N> ? memory_.lets : memory_.others).of(node, {}, [&] { return made(node); });
      }
    }
  }

  template <tree_node N>
  auto made(const N& node) const {
    if constexpr (is_sibling_let<N>) {
      return made(only_child(only_child(node)));
    } else if constexpr (is_let<N>) {
      return made(only_child(node));
    } else if constexpr (is_view_pass<N>) {
      const auto values = made(only_child(node));
      return Stored<typename N::value_type, shape_of_t<N>, Runner::residence>{
          values.owner, values.data, node.shape, node.pass.get().strides(node.shape, values.shape)};
    } else {
      auto array = runner_.template allocate<computed_t<typename N::value_type>>(node.shape);
      write(array, node, true);
      return array;
    }
  }

  template <tree_node N>
  static constexpr bool is_pass_on_array =
      kind_of<N> == Kind::lines && !summarises_lines<N> && requires(const N& node) {
        requires is_stored<std::remove_cvref_t<decltype(child_at<0>(children(node)))>>;
      };

  /// Whether `target` is a row-major array with as many elements as `source`, and of their type.
  template <tree_node Target, tree_node Source>
  static bool can_hold(const Target& target, const Source& source) {
    return std::same_as<typename Target::value_type, typename Source::value_type> &&
           target.shape.size() == source.shape.size() &&
           is_dense(target.shape.extents(), target.strides);
  }

  /// Such a target under the shape of `source`.
  template <tree_node Target, tree_node Source>
  static auto shaped_like(const Target& target, const Source& source) {
    using T = typename Source::value_type;
    return Stored<T, shape_of_t<Source>, Runner::residence>{
        {}, reinterpret_cast<T*>(target.data), source.shape, dense_strides(source.shape)};
  }

  /// Calls `fill(array, is_fresh)` with the destination itself if `is_direct`, and else with
  /// scratch that is then copied.
  template <tree_node Target, tree_node Source, class Fill>
  void write_through(const Target& target, const Source& source, bool is_direct, bool is_fresh,
                     const Fill& fill) const {
    const auto array = is_direct
                           ? shaped_like(target, source)
                           : runner_.template allocate<typename Source::value_type>(source.shape);
    fill(array, is_fresh || !is_direct);
    if (!is_direct) runner_.rarely().write(target, array, is_fresh);
  }

  template <tree_node Target, array_pass Pass, element T, any_shape S, tree_node... Children>
    requires(!line_pass<Pass> && !placing_pass<Pass>)
  void write_pass(const Target& target, const Computed<Pass, T, S, Children...>& source,
                  bool is_fresh) const {
    const auto run = [&](const auto&... operand) {
      const bool overlaps =
          !is_fresh && (reads_other_regions(operand, flat_memory(target), false) || ...);
      write_through(
          target, source, can_hold(target, source) && !overlaps, is_fresh,
          [&](const auto& result, bool) { runner_.run(source.pass.get(), result, operand...); });
    };
    hana::unpack(children(source), [&](const Children&... child) { run(stored(child)...); });
  }

  template <tree_node Target, line_pass Pass, element T, any_shape S, tree_node... Children>
  void write_pass(const Target& target, const Computed<Pass, T, S, Children...>& source,
                  bool is_fresh) const {
    const auto run = [&]<tree_node Operand>(const Operand& operand, const auto&... per_line) {
      // A pass that fails must not leave its operand in the destination.
      const bool is_safe = is_fresh || unfailing_pass<Pass> ||
                           (!summary_pass<Pass> && is_read_in_place(operand, target, false));
      write_through(target, source, is_safe && can_hold(target, source), is_fresh,
                    [&](const auto& result, bool is_new) {
                      if constexpr (is_stored<Operand> || summary_pass<Pass>) {
                        run_on_lines(runner_, source.pass.get(), result, stored(operand), is_new,
                                     per_line...);
                      } else {
                        write(result, operand, is_new);
                        run_on_lines(runner_, source.pass.get(), result, result, true, per_line...);
                      }
                    });
    };
    hana::unpack(children(source), [&](const auto& operand, const auto&... values) {
      run(operand, stored(values)...);
    });
  }

  template <tree_node Target, view_pass Pass, element T, any_shape S, tree_node Child>
  void write_pass(const Target& target, const Computed<Pass, T, S, Child>& source,
                  bool is_fresh) const {
    if constexpr (Pass::keeps_order) {
      write_through(target, source, can_hold(target, source), is_fresh,
                    [&](const auto& result, bool is_new) {
                      write(shaped_like(result, only_child(source)), only_child(source), is_new);
                    });
    } else {
      runner_.write(target, made(source), is_fresh);
    }
  }

  template <tree_node Target, placing_pass Pass, element T, any_shape S, tree_node Base,
            tree_node Values>
  void write_pass(const Target& target, const Computed<Pass, T, S, Base, Values>& source,
                  bool is_fresh) const {
    const auto fill = [&](const auto& result, bool /*is_new*/) {
      write(result, child_at<0>(children(source)), true);
      auto part = source.pass.get().select(result);
      write(part, Map<T, Add, decltype(part), Values>({}, part, child_at<1>(children(source))),
            false);
    };
    // The second statement may fail, or read what the destination held.
    write_through(target, source, is_fresh && can_hold(target, source), is_fresh, fill);
  }

  /// Calls `write_regions(destination, is_fresh)` with `target`; or else, if a region would read
  /// what another has written, with scratch that is then copied.
  template <tree_node Target, tree_node Tree, class Write>
  void guarding_overlap(const Target& target, const Tree& tree, bool is_fresh,
                        const Write& write_regions) const {
    if (is_fresh || !reads_other_regions(tree, flat_memory(target))) {
      write_regions(target, is_fresh);
      return;
    }
    const auto scratch = runner_.template allocate<typename Target::value_type>(target.shape);
    write_regions(scratch, true);
    runner_.rarely().write(target, scratch, false);
  }

  template <Mode M, unsigned Cut, tree_node Target, tree_node Source>
  void write_between_seams(const Target& target, const Source& source, bool is_fresh) const {
    const auto tree = settled_below<RulesFor<Source, M, Cut>, Cut>(source);
    if constexpr (M == Mode::seams && may_repeat_work<std::remove_const_t<decltype(tree)>>) {
      if (repeats_work_at_top(tree, Cut)) {
        rarely().template write_between_seams<Mode::cheap_seams, Cut>(target, tree, is_fresh);
        return;
      }
    }
    if constexpr (kind_of<Source> == Kind::reduced && (Cut & own_slots<Source>) != 0) {
      if (const auto totals = totals_between_seams<Cut>(tree)) {
        runner_.rarely().write(target, *totals, is_fresh);
      } else if constexpr (adds_doubles<Source>) {
        using Whole = RulesFor<std::remove_const_t<decltype(tree)>, Mode::joins_stored>;
        runner_.rarely().write(target, rarely().template settled_below<Whole, 0>(tree), is_fresh);
      }
    } else {
      guarding_overlap(target, tree, is_fresh, [&](const Target& to, bool is_new) {
        const auto own = [&](const Region& region) {
          return region.for_operand(tree.shape.extents(), to.shape.extents());
        };
        runner_.each_region(
            Region::whole(to.shape.extents()),
            [&](const Region& region) { return seam_in(tree, own(region)); },
            [&](const Region& region) {
              write_region(slice_of<Cut>(to, region),
                           Restriction(runner_).template of<Cut>(tree, own(region)), is_new);
            });
      });
    }
  }

  template <tree_node Target, tree_node Tree>
  void write_region(const Target& target, const Tree& tree, bool is_fresh) const {
    if constexpr (shape_of_t<Tree>::rank == 0) {
      runner_.rarely().write(target, tree, is_fresh);
    } else {
      runner_.write(target, tree, is_fresh);
    }
  }

  /// With nothing around a join, each of its sources can have a nest of its own.
  template <tree_node Target, tree_node First, tree_node Second>
  void write_region(const Target& target, const Either<First, Second>& tree, bool is_fresh) const {
    if (tree.takes_first) {
      write_region(target, child_at<0>(children(tree)), is_fresh);
    } else {
      write_region(target, child_at<1>(children(tree)), is_fresh);
    }
  }

  template <tree_node Tree>
  static bool repeats_work_at_top(const Tree& tree, unsigned cut) {
    if constexpr (kind_of<Tree> == Kind::reduced) {
      return repeats_work(only_child(tree), cut);
    } else {
      return repeats_work(tree, cut);
    }
  }

  /// A reduction along a seam, in which each region adds to the totals of those before it. Totals
  /// of doubles have no digits or range to spare, so there are none if either might be lacking.
  template <unsigned Cut, class Reducer, unsigned Slots, tree_node Child>
  auto totals_between_seams(const Reduced<Reducer, Slots, Child>& tree) const {
    using T = typename Reducer::result_t;
    const Child& terms = only_child(tree);
    constexpr bool is_tight = adds_doubles<Reduced<Reducer, Slots, Child>>;
    const Region whole = Region::whole(terms.shape.extents());
    const auto find_seam = [&](const Region& region) { return seam_in(terms, region); };
    std::optional<decltype(runner_.template allocate<T>(tree.shape))> totals;
    if (is_tight && (Runner::residence != Residence::host || has_many_regions(whole, find_seam)))
      return totals;
    totals = runner_.template allocate<T>(tree.shape);
    runner_.rarely().write(*totals, Scalar<T>{static_cast<T>(Reducer::empty_result)}, true);
    if (terms.shape.size() == 0) return totals;
    runner_.each_region(whole, find_seam, [&](const Region& region) {
      const auto own = slice_of<Cut>(*totals, region);
      auto more = Restriction(runner_).template of<Cut>(tree, region);
      using Sum = Map<T, typename Rejoin<Reducer>::type, std::remove_const_t<decltype(own)>,
                      decltype(more)>;
      runner_.write(own, Sum({}, own, std::move(more)), false);
    });
    if constexpr (is_tight) {
      if (totals->data != nullptr && !are_finite(totals->data, tree.shape.size())) totals.reset();
    }
    return totals;
  }

  template <unsigned Cut, tree_node Target, tree_node Source>
  void write_in_blocks(const Target& target, const Source& source, bool is_fresh) const {
    const auto tree = settled_below<RulesFor<Source, Mode::blocks, Cut>, Cut>(source);
    const bool is_one_block =
        repeats_work(tree, Cut) || stretches_work(tree, target.shape.extents(), Cut);
    const index_t elements = line_pass_elements(tree, Cut);
    const Blocks blocks(target.shape.extents(), is_one_block ? 0 : Cut, elements,
                        cuts_of<Source>.is_across);
    guarding_overlap(target, tree, is_fresh, [&](const Target& to, bool is_new) {
      runner_.each_block(blocks, elements, [&](const Runner& runner, const Region& region) {
        const Region own = region.for_operand(tree.shape.extents(), to.shape.extents());
        runner.write(slice_of<Cut>(to, region), Restriction(runner).template of<Cut>(tree, own),
                     is_new);
      });
    });
  }

  Runner runner_;
  Memory& memory_;
  bool is_read_;  ///< False below a node that has no elements, where not even a `let` is evaluated.
};

/// Runs stores, each of which has a `target` and a `source`, one after another.
template <class Runner, class... Stores>
void run_each(const Runner& runner, bool is_fresh, const Stores&... stores) {
  using Roots = hana::basic_tuple<std::remove_cvref_t<decltype(Stores::source)>...>;
  Memory memory;
  const Statements<Runner, Roots> statements(runner, memory);
  const auto run = [&](const auto& store) {
    if constexpr (are_several<Roots>) {
      if (store.target.shape.size() != 0) statements.keep_families(store.source, stores.source...);
    }
    statements.write(store.target, store.source, is_fresh);
    memory.others.clear();
  };
  (run(stores), ...);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::parts
