// The passes that sort or select, for either executor.
#pragma once

#include <bit>
#include <cstddef>

#include <weft/engine/nodes/computed.hpp>
#include <weft/engine/nodes/permuted.hpp>
#include <weft/engine/passes/sort.hpp>
#include <weft/engine/runners.hpp>

namespace weft::detail {

/// The lines along `slots`, which are adjacent.
constexpr ScanExtents lines_along(Extents extents, unsigned slots) {
  const unsigned before = (slots & (0U - slots)) - 1;
  return {count_along(extents, before), count_along(extents, slots),
          count_along(extents, ~(before | slots))};
}

/// A pass that gives an `Ordering` of its operand's lines along `P::slots`. `pass.ask(ordering,
/// result)` says what is wanted of them.
template <class P>
concept ordering_pass = array_pass<P> && std::same_as<decltype(P::goal), const Ordering::Goal>;

template <std::size_t Slot>
struct SortedValues {
  static constexpr const char* name = "sort";
  static constexpr auto goal = Ordering::Goal::values;
  static constexpr std::size_t slot = Slot;
  static constexpr unsigned slots = 1U << Slot;
  bool is_descending;

  void ask(Ordering& ordering, void* result) const {
    ordering.is_descending = is_descending;
    ordering.count = ordering.lines.length;
    ordering.values = result;
  }
};

template <std::size_t Slot>
struct SortedPositions {
  static constexpr const char* name = "argsort";
  static constexpr auto goal = Ordering::Goal::positions;
  static constexpr unsigned slots = 1U << Slot;
  bool is_descending;

  void ask(Ordering& ordering, index_t* result) const {
    ordering.is_descending = is_descending;
    ordering.count = ordering.lines.length;
    ordering.positions = result;
  }
};

/// It has a second result, so it is run at once and is never in a tree.
template <std::size_t Slot>
struct TopValues {
  static constexpr const char* name = "topk";
  static constexpr auto goal = Ordering::Goal::top;
  static constexpr unsigned slots = 1U << Slot;
  index_t count;
  index_t* positions;

  void ask(Ordering& ordering, void* result) const {
    ordering.is_descending = true;
    ordering.count = count;
    ordering.values = result;
    ordering.positions = positions;
  }
};

template <std::floating_point Result, unsigned Slots>
struct Quantiles {
  static constexpr auto goal =
      sizeof(Result) == 4 ? Ordering::Goal::float_quantile : Ordering::Goal::double_quantile;
  static constexpr unsigned slots = Slots;
  const char* name;
  double q;

  void ask(Ordering& ordering, Result* result) const {
    ordering.count = 1;
    ordering.place = quantile_place(q, ordering.lines.length);
    ordering.quantiles = result;
  }
};

/// The axes besides `slots`, and then those.
constexpr StaticExtents axes_ending_in(unsigned slots, std::size_t rank) {
  StaticExtents order = axes_besides(slots, rank);
  const StaticExtents last = axes_besides(~slots, rank);
  for (std::size_t i = 0; i != last.rank; ++i) order.push_back(last.extents[i]);
  return order;
}

inline namespace WEFT_PACK_NAMESPACE {

/// Calls `use(ordering)` with the work of `pass`. An operand that is not row-major, or whose axes
/// in `Slots` are apart, is first copied by `runner`.
template <unsigned Slots, class Runner, ordering_pass Pass, tree_node Result, tree_node Array,
          std::invocable<Ordering> Use>
void with_ordering(const Runner& runner, const Pass& pass, const Result& result,
                   const Array& operand, const Use& use) {
  using T = typename Array::value_type;
  if constexpr (std::popcount(Slots ^ (Slots << 1U)) > 2) {
    constexpr StaticExtents order = axes_ending_in(Slots, shape_of_t<Array>::rank);
    constexpr unsigned last = ((1U << std::popcount(Slots)) - 1)
                              << (max_rank - std::popcount(Slots));
    with_ordering<last>(runner, pass, result, with_axes<order>(operand), use);
  } else {
    Array dense = operand;
    if constexpr (!line_pass<Pass>) {
      if (!is_dense(operand.shape.extents(), operand.strides)) {
        dense = runner.template allocate<T>(operand.shape);
        runner.write(dense, operand, true);
      }
    }
    Ordering ordering{.type = element_type_of<T>,
                      .lines = lines_along(dense.shape.extents(), Slots),
                      .goal = Pass::goal,
                      .from = dense.data};
    pass.ask(ordering, result.data);
    use(ordering);
  }
}

template <ordering_pass Pass, any_executor X, tree_node Result, tree_node Array>
void run_pass(const Pass& pass, const X& executor, const Result& result, const Array& operand) {
  with_ordering<Pass::slots>(
      Runner<X, true>{executor}, pass, result, operand, [&](const Ordering& ordering) {
        order_lines<keyed_t<typename Array::value_type>, Pass::goal>(ordering, executor);
      });
}

template <ordering_pass Pass, any_executor X, tree_node Result, tree_node Array>
Plan describe_pass(const Pass& pass, const X& executor, const Result& result,
                   const Array& operand) {
  parts::Account account;
  with_ordering<Pass::slots>(Explainer<X, true>{executor, &account}, pass, result, operand,
                             [&](const Ordering& ordering) {
                               account.add(describe_ordering(pass.name, ordering, executor));
                             });
  return account.plan();
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
