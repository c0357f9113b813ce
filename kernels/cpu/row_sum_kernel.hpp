// A cheap formula and the sum along its rows in one loop, as for a dot product or a distance. For
// such a formula, storing each value for the fold to load again would cost as much as computing it.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include <weft/kernels/cpu/fold_kernel.hpp>
#include <weft/kernels/cpu/map_kernel.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// A reducer that adds floats.
template <class Reducer>
concept floating_sum =
    std::floating_point<typename Reducer::input_t> &&
    std::same_as<Reducer, Sum<typename Reducer::input_t, typename Reducer::partial_t>>;

template <floating_sum Reducer, class Formula,
          class = std::make_integer_sequence<int, Formula::facts.inputs>,
          class = std::make_integer_sequence<int, Formula::facts.constants>>
struct RowSumLoop;

template <floating_sum Reducer, class Formula, int... I, int... C>
struct RowSumLoop<Reducer, Formula, std::integer_sequence<int, I...>,
                  std::integer_sequence<int, C...>> {
  using T = typename Reducer::partial_t;
  static constexpr int step = step_for(std::max<int>(Formula::facts.widest, sizeof(T)));

  __attribute__((flatten)) static void run([[maybe_unused]] const Cursor* cursors,
                                           [[maybe_unused]] const KernelArguments& arguments,
                                           [[maybe_unused]] const FoldPlane& plane) {
#ifndef __CUDA_ARCH__
    [[maybe_unused]] const Cursor inputs[]{cursors[arguments.ports[I]]..., {}};
    FormulaSource<Formula, step> source{{}, {arguments.constants[C]...}, step};
    Fetch fetch = arguments.fetch;
    const auto advance = [&]([[maybe_unused]] index_t elements) {
      ((source.inputs[I] += inputs[I].advance * elements), ...);
    };
    FoldLoops<Reducer, One::size>::along(
        plane, [&]([[maybe_unused]] index_t row, [[maybe_unused]] index_t column, index_t count) {
          ((source.inputs[I] = inputs[I].at(column) + row * inputs[I].pitch), ...);
          if (fetch.bytes_per_step != 0) fetch.step(count / step);
          V sums = convert<T>(source.value());
          for (count -= step; count >= step; count -= step) {
            advance(step);
            sums = sums + convert<T>(source.value());
          }
          if (count != 0) {
            // The last step overlaps the one before, so the lanes that repeat are left out.
            advance(count);
            sums = sums +
                   select(lane_numbers<V>() < V(step - count), V(0), convert<T>(source.value()));
          }
          return add_registers<0, V::parts>(sums);
        });
#endif
  }

 private:
  using V = Pack<T, step>;
  using One = Pack<T, register_lanes<T, step>>;  // Naming a member of `V` would upset nvcc.

  template <int First, int Count>
  static WEFT_HOST_INLINE One add_registers(const V& sums) {
    if constexpr (Count == 1) {
      return One::of(sums.part[First]);
    } else {
      return add_registers<First, Count / 2>(sums) +
             add_registers<First + Count / 2, Count / 2>(sums);
    }
  }
};

/// The kernel that sums the rows of `Formula`.
template <floating_sum Reducer, class Formula>
inline constexpr RowSumKernel row_sum_kernel{
    &map_kernel<Formula>, &RowSumLoop<Reducer, Formula>::run, RowSumLoop<Reducer, Formula>::step};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
