// The one vector loop of an elementwise stage, whatever the layout of its operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/kernels/cpu/kernel.hpp>
#include <weft/kernels/formula.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The elements in one step for lanes of `widest` bytes. Four registers hide the latency of a chain
/// of operations; bytes get two, which is a cache line.
constexpr int step_for(int widest) { return 4 * register_bytes / (widest < 2 ? 2 : widest); }

/// Asks for a later part of an input. 16-bit floats take so many instructions for each cache line
/// that the CPU does not read far enough ahead by itself. A prefetch cannot fault.
WEFT_HOST_INLINE void fetch_ahead(const std::byte* input) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end.
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(input) + 1024));
}

template <class Formula, class = std::make_integer_sequence<int, Formula::facts.inputs>,
          class = std::make_integer_sequence<int, Formula::facts.constants>>
struct MapLoop;

template <class Formula, int... I, int... C>
struct MapLoop<Formula, std::integer_sequence<int, I...>, std::integer_sequence<int, C...>> {
  static constexpr bool gives_halves = half<typename Formula::value_type>;
  /// A widened input takes registers, where a `float` is read from memory by its operation.
  static constexpr bool is_crowded = gives_halves && sizeof...(I) > 3;
  static constexpr int step = step_for(Formula::facts.is_deep ? Formula::facts.widest / 2
                                       : is_crowded           ? int{sizeof(double)}
                                                              : Formula::facts.widest);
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
        if constexpr (gives_halves) (fetch_ahead(source.inputs[I]), ...);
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
