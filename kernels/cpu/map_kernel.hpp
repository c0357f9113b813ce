// The one vector loop of an elementwise stage, whatever the layout of its operands.
#pragma once

#include <cstddef>
#include <utility>

#include <weft/kernels/cpu/kernel.hpp>
#include <weft/kernels/formula.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The elements in one step for lanes of `widest` bytes. Four registers hide the latency of a chain
/// of operations; bytes get two, which is a cache line.
constexpr int step_for(int widest) { return 4 * register_bytes / (widest < 2 ? 2 : widest); }

template <class Formula, class = std::make_integer_sequence<int, Formula::facts.inputs>,
          class = std::make_integer_sequence<int, Formula::facts.constants>>
struct MapLoop;

template <class Formula, int... I, int... C>
struct MapLoop<Formula, std::integer_sequence<int, I...>, std::integer_sequence<int, C...>> {
  static constexpr int step =
      step_for(Formula::facts.is_deep ? Formula::facts.widest / 2 : Formula::facts.widest);
  /// Whether a step takes long enough to hide the fetching of later operands.
  static constexpr bool fetches = Formula::facts.work >= costly_work;

  // Flattening reaches into a user's function, so that its packs stay in registers.
  __attribute__((flatten)) static void run([[maybe_unused]] const Cursor* cursors,
                                           [[maybe_unused]] const KernelArguments& arguments,
                                           [[maybe_unused]] index_t begin,
                                           [[maybe_unused]] index_t count) {
#ifndef __CUDA_ARCH__
    FormulaSource<Formula, step> source{
        {cursors[arguments.ports[I]].at(begin)...}, {arguments.constants[C]...}, step};
    [[maybe_unused]] const index_t advance[]{cursors[arguments.ports[I]].advance * index_t{step}...,
                                             0};
    const Cursor& output = cursors[arguments.ports[sizeof...(I)]];
    std::byte* out = output.at(begin);
    const bool streams = output.streams;
    [[maybe_unused]] Fetch fetch = arguments.fetch;

    for (; count > 0; count -= step) {
      source.count = count < step ? static_cast<int>(count) : step;
      if constexpr (fetches) fetch.step();
      const auto value = source.value();
      if (streams) {
        value.stream(out);
      } else {
        value.store(out);
      }
      out += sizeof value;
      ((source.inputs[I] += advance[I]), ...);
    }
#endif
  }
};

/// The kernel that computes `Formula`.
template <class Formula>
inline constexpr Kernel map_kernel{
    .run = &MapLoop<Formula>::run,
    .step = MapLoop<Formula>::step,
    .lanes = Formula::facts.is_scalar ? 1 : register_bytes / Formula::facts.widest,
    .work = Formula::facts.work + 1,
    .counts_lanes = Formula::facts.counts_lanes,
    .inputs = Formula::facts.inputs,
    .constants = Formula::facts.constants,
    .formula = tokens_of<Formula>.data(),
    .pack = pack_name,
    .instructions = instruction_set,
    .takes_run = Formula::facts.takes_run,
    .fetches = MapLoop<Formula>::fetches};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
