// The pass that gives the tree of one region: the same nodes on slices of the arrays, with each
// join replaced by the source that the region reads, and each line pass by its results.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <weft/engine/nodes/scalar.hpp>
#include <weft/engine/parts/likeness.hpp>
#include <weft/engine/parts/survey.hpp>

namespace weft::detail::parts {

/// The arrays that have been evaluated for nodes, so that those which are alike share one.
class Results {
 public:
  /// The array for what `part` takes of `node`, which `make()` gives unless there is one already.
  template <tree_node N, std::invocable Make>
  auto of(const N& node, const Reindexing& part, const Make& make) {
    using Own = Result<N, std::invoke_result_t<Make>>;
    for (const Entry& entry : entries_) {
      if (entry.type != &type_tag<Own>) continue;
      const auto& result = *static_cast<const Own*>(entry.result.get());
      if (result.part.extents == part.extents && result.part.map == part.map &&
          are_alike(result.node, node))
        return result.array;
    }
    auto array = make();
    Owner result(new Own(node, part, array));
    entries_.push_back({&type_tag<Own>, std::move(result)});
    return array;
  }

  void clear() { entries_.clear(); }

 private:
  template <class Type>
  static inline char type_tag = 0;

  template <tree_node N, tree_node Array>
  struct Result final : Owned {
    Result(N source, const Reindexing& taken, Array values)
        : node(std::move(source)), part(taken), array(std::move(values)) {}
    N node;
    Reindexing part;
    Array array;
  };

  struct Entry {
    const void* type;
    Owner result;
  };

  std::vector<Entry> entries_;
};

/// `region` of any node, as a view or else as a lazy slice.
template <unsigned Cut, tree_node N>
auto slice_of(const N& node, const Region& region) {
  return reindex_node<cut_shape_t<shape_of_t<N>, Cut>>(
      node, region.indexing(node.shape.extents(), Cut & varying<N>));
}

/// `node`, to be used several times.
template <tree_node N>
auto shared_again(N node) {
  if constexpr (is_stored<N> || is_shared<N>) {
    return node;
  } else {
    return Shared<N>(std::move(node));
  }
}

/// Number `chosen` of `first` and `others`.
template <tree_node First, tree_node... Others>
auto one_of(std::size_t chosen, const First& first, const Others&... others) {
  if constexpr ((std::same_as<First, Others> && ...)) {
    return *std::array{&first, &others...}[chosen];
  } else {
    // An `Either` passes its values on as they are, so 16-bit floats in memory are widened first.
    const auto widened = []<tree_node N>(const N& node) {
      if constexpr (is_stored<N> && half<typename N::value_type>) {
        return Map<typename N::value_type, Relabel, N>({}, node);
      } else {
        return node;
      }
    };
    auto own = widened(first);
    auto rest = widened(one_of(chosen == 0 ? 0 : chosen - 1, others...));
    return Either<decltype(own), decltype(rest)>(chosen == 0, std::move(own), std::move(rest));
  }
}

inline namespace WEFT_PACK_NAMESPACE {

/// Whether a line pass can read `operand` where it is: it is a row-major array, which is the result
/// or does not overlap that.
template <tree_node N, tree_node Result>
bool is_read_in_place([[maybe_unused]] const N& operand, [[maybe_unused]] const Result& result,
                      [[maybe_unused]] bool is_fresh) {
  if constexpr (is_stored<N>) {
    return is_dense(operand.shape.extents(), operand.strides) &&
           (is_fresh || !reads_other_regions(operand, flat_memory(result)));
  } else {
    return false;
  }
}

/// `node` as a row-major array of this shape, to which it broadcasts: itself, or else a copy.
template <class Runner, tree_node N, any_shape S>
auto as_row_major(const Runner& runner, const N& node, const S& shape) {
  using T = typename N::value_type;
  if constexpr (is_stored<N>) {
    if (node.shape.size() == shape.size() && is_dense(node.shape.extents(), node.strides))
      return Stored<T, S, Runner::residence>{node.owner, node.data, shape, dense_strides(shape)};
  }
  auto copy = runner.template allocate<T>(shape);
  if constexpr (is_stored<N>) {
    runner.rarely().write(copy, node, true);
  } else {
    runner.write(copy, node, true);
  }
  return copy;
}

/// Runs a line pass, whose operand it may first have to write to the result, or to scratch.
template <class Runner, line_pass Pass, tree_node Result, tree_node Operand, tree_node... PerLine>
void run_on_lines(const Runner& runner, const Pass& pass, const Result& result,
                  const Operand& operand, [[maybe_unused]] bool is_fresh,
                  const PerLine&... per_line) {
  const auto run = [&](const auto& lines) {
    runner.run(pass, result, lines,
               as_row_major(runner, per_line, collapse<1U << Pass::slot>(result.shape))...);
  };
  if constexpr (summary_pass<Pass>) {
    run(as_row_major(runner, operand, operand.shape));
  } else if constexpr (is_stored<Operand>) {
    Result source = result;
    if (is_read_in_place(operand, result, is_fresh)) {
      source.data = operand.data;
    } else {
      runner.rarely().write(result, operand, is_fresh);
    }
    run(source);
  } else {
    runner.write(result, operand, is_fresh);
    run(result);
  }
}

/// `Runner` runs the line passes.
template <class Runner>
class Restriction {
 public:
  explicit Restriction(const Runner& runner) : runner_(runner) {}

  /// The tree for `region` of `node`, which crosses no seam.
  template <unsigned Cut, tree_node N>
  auto of(const N& node, [[maybe_unused]] const Region& region) {
    if constexpr (!has_parts<N> && (Cut & varying<N>) == 0) {
      return node;
    } else {
      return rebuilt<Cut>(node, region);
    }
  }

 private:
  template <unsigned Cut, tree_node N, tree_node Child>
  auto below(const N& node, const Child& child, const Region& region) {
    return of<cut_below<N, Child>(Cut)>(child, region_below(node, child, region));
  }

  template <unsigned Cut, tree_node N>
  auto rebuilt(const N& node, const Region& region) {
    return slice_of<Cut>(node, region);
  }

  template <unsigned Cut, element T, class Operation, tree_node... Children>
  auto rebuilt(const Map<T, Operation, Children...>& node, const Region& region) {
    return hana::unpack(children(node), [&](const Children&... child) {
      using Result = Map<T, Operation, decltype(below<Cut>(node, child, region))...>;
      const shape_of_t<Result> shape(Trusted{}, cut_shape<Cut>(node.shape, region).extents());
      return Result(shape, node.operation, below<Cut>(node, child, region)...);
    });
  }

  template <unsigned Cut, tree_node Child>
  auto rebuilt(const Shared<Child>& node, const Region& region) {
    return shared_again(of<Cut>(only_child(node), region));
  }

  template <unsigned Cut, class Recipe>
  auto rebuilt(const Composed<Recipe>& node, const Region& region) {
    return of<Cut>(only_child(node), region);
  }

  template <unsigned Cut, tree_node Child, any_shape S, AxisOrder Order>
  auto rebuilt(const Permuted<Child, S, Order>& node, const Region& region) {
    auto source = below<Cut>(node, only_child(node), region);
    return Permuted<decltype(source), cut_shape_t<S, Cut>, Order>(std::move(source));
  }

  template <unsigned Cut, class Reducer, unsigned Slots, tree_node Child>
  auto rebuilt(const Reduced<Reducer, Slots, Child>& node, const Region& region) {
    return node.with_children(of<Cut>(only_child(node), region));
  }

  template <unsigned Cut, tree_node First, tree_node Second>
  auto rebuilt(const Either<First, Second, Choice::of_layout>& node, const Region& region) {
    return one_of(node.takes_first ? 0 : 1,
                  of<Cut>(child_at<0>(children(node)), node.takes_first ? region : region.idle()),
                  of<Cut>(child_at<1>(children(node)), node.takes_first ? region.idle() : region));
  }

  /// The source is sliced where it is cut, and what is left of the slice follows.
  template <unsigned Cut, tree_node Child, any_shape S>
  auto rebuilt(const Reindexed<Child, S, Picks::in_place>& node, const Region& region) {
    using Result = cut_shape_t<S, Cut>;
    auto source = below<Cut>(node, only_child(node), region);
    if constexpr ((varying<Child> & ~Cut) == 0 &&
                  std::same_as<shape_of_t<decltype(source)>, Result>) {
      return source;
    } else {
      Reindexing rest{in_slots(cut_shape<Cut>(node.shape, region).extents(), 1), node.map};
      const IndexMap identity = identity_map(rest.extents);
      for (std::size_t slot = 0; slot != max_rank; ++slot) {
        if (has_slot(Cut, slot)) rest.map[slot] = identity[slot];
      }
      return reindex_node<Result>(source, rest);
    }
  }

  template <unsigned Cut, std::size_t Slot, any_shape S, tree_node... Sources>
  auto rebuilt(const Joined<Slot, S, Sources...>& node, const Region& region) {
    using N = Joined<Slot, S, Sources...>;
    const Segment segment = first_segment(node, region);
    const Region inner = region.in_segment(Slot, segment);
    const auto shape = cut_shape<Cut>(node.shape, region);
    const auto source = [&]<tree_node Source>(const Source& child, bool is_read) {
      return fitted(of<cut_below<N, Source>(Cut)>(child, is_read ? inner : inner.idle()), shape);
    };
    if constexpr ((is_array_list<Sources> && ...)) {
      return source(only_child(node).arrays.get()[segment.source], true);
    } else {
      return [&]<std::size_t... I>(std::index_sequence<I...> /*sources*/) {
        return one_of(segment.source, source(child_at<I>(children(node)), I == segment.source)...);
      }(std::index_sequence_for<Sources...>{});
    }
  }

  template <unsigned Cut, line_pass Pass, element T, any_shape S, tree_node Child,
            tree_node... PerLine>
  auto rebuilt(const Computed<Pass, T, S, Child, PerLine...>& node, const Region& region) {
    return results_.of(node, region.indexing(node.shape.extents(), Cut & varying_slots<S>), [&] {
      auto lines = runner_.template allocate<T>(cut_shape<Cut>(node.shape, region));
      if (lines.shape.size() == 0) return lines;
      if constexpr (cuts_of<Child>.seams != 0) {
        write_joined<Cut & varying_slots<S>>(lines, only_child(node), region);
        runner_.run(node.pass.get(), lines, lines);
      } else {
        hana::unpack(children(node), [&](const Child& operand, const PerLine&... values) {
          run_on_lines(
              runner_, node.pass.get(), lines, of<Cut>(operand, region), true,
              of<Cut>(values, region.for_operand(values.shape.extents(), node.shape.extents()))...);
        });
      }
      return lines;
    });
  }

  /// Fills `lines` with `block` of their operand, which has seams.
  template <unsigned Cut, tree_node Lines, tree_node N>
  void write_joined(const Lines& lines, const N& operand, const Region& block) {
    constexpr unsigned cut = Cut | cuts_of<N>.seams;
    runner_.each_region(
        Region::whole(lines.shape.extents()),
        [&](const Region& part) { return seam_in(operand, block.narrowed(part, Cut)); },
        [&](const Region& part) {
          runner_.write(slice_of<cut>(lines, part), of<cut>(operand, block.narrowed(part, Cut)),
                        true);
        });
  }

  /// A region of one source of a join, with the shape of that region of the join.
  template <tree_node N, any_shape S>
  static auto fitted(const N& source, [[maybe_unused]] const S& shape) {
    if constexpr (std::same_as<shape_of_t<N>, S> || shape_of_t<N>::rank == 0) {
      return source;
    } else {
      return reindex_node<S, Picks::by_broadcast>(
          source, stretching(source.shape.extents(), shape.extents()));
    }
  }

  const Runner& runner_;
  Results results_;
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::parts
