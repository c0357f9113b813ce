// The one vector loop of an elementwise stage, whatever the layout of its operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/kernels/ir/kernel.hpp>
#include <weft/kernels/ir/memory_formulas.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The elements in one batch for lanes of `widest` bytes. Four registers hide the latency of a
/// chain of operations; narrow lanes get fewer, so that no batch passes `max_batch`.
constexpr int batch_for(int widest) {
  const int batch = 4 * register_bytes / (widest < 2 ? 2 : widest);
  return batch < max_batch ? batch : int{max_batch};
}

/// The elements in one batch of `Formula`. With many inputs of 16 bits there are fewer: a widened
/// input takes registers, where a `float` is read from memory by its operation.
template <class Formula>
inline constexpr int batch_of =
    Formula::facts.retries
        ? int{max_batch}
        : batch_for(Formula::facts.is_deep ? Formula::facts.widest / 2
                    : half<typename Formula::value_type> && Formula::facts.inputs > 3
                        ? int{sizeof(double)}
                        : Formula::facts.widest);

/// Asks for a later part of an input. 16-bit floats take so many instructions for each cache line
/// that the CPU does not read far enough ahead by itself. A prefetch cannot fault.
WEFT_HOST_INLINE void prefetch_input(const std::byte* input) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end.
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(input) + 1024));
}

template <class Formula, int Batch, class = std::make_integer_sequence<int, Formula::facts.inputs>,
          class = std::make_integer_sequence<int, Formula::facts.constants>>
class MapWalker;

/// The place that a loop has reached in the inputs and the output of one formula.
template <class Formula, int Batch, int... I, int... C>
class MapWalker<Formula, Batch, std::integer_sequence<int, I...>,
                std::integer_sequence<int, C...>> {
 public:
  /// Starts at element `begin`.
  WEFT_HOST_INLINE MapWalker(const Cursor* cursors, const KernelArguments& arguments, index_t begin)
      : cursors_(cursors),
        operands_(arguments.operands),
        source_{{cursor(I).at(begin)...}, {arguments.constants[C]...}, Batch},
        advances_{cursor(I).advance * index_t{Batch}..., 0},
        out_(cursor(output).at(begin)),
        streams_(cursor(output).streams) {}

  /// Computes and stores one batch, of which `count` lanes hold data, and moves past it.
  WEFT_HOST_INLINE void run_batch(int count) {
    source_.count = count;
    const auto value = source_.value();
    if (streams_) {
      if constexpr (half<typename Formula::value_type>) (prefetch_input(source_.inputs[I]), ...);
      value.stream(out_);
    } else {
      value.store(out_);
    }
    out_ += Batch * sizeof(typename Formula::value_type);
    ((source_.inputs[I] += advances_[I]), ...);
  }

  /// Moves back by `elements`, and then down by `rows`.
  WEFT_HOST_INLINE void move(index_t elements, index_t rows) {
    ((source_.inputs[I] += rows * cursor(I).pitch - elements * cursor(I).advance), ...);
    out_ += rows * cursor(output).pitch - elements * cursor(output).advance;
  }

 private:
  static constexpr int output = sizeof...(I);

  [[nodiscard]] WEFT_HOST_INLINE const Cursor& cursor(int operand) const {
    return cursors_[operands_[operand]];
  }

  const Cursor* cursors_;
  const int* operands_;
  FormulaSource<Formula, Batch> source_;
  index_t advances_[output + 1];
  std::byte* out_;
  bool streams_;
};

/// The loop of `Formula` over some rows. Flattening reaches into a user's function, so that its
/// packs stay in registers.
template <class Formula>
__attribute__((flatten)) void map_loop([[maybe_unused]] const Cursor* cursors,
                                       [[maybe_unused]] const KernelArguments& arguments,
                                       [[maybe_unused]] index_t begin,
                                       [[maybe_unused]] index_t count) {
#ifndef __CUDA_ARCH__
  constexpr int batch = batch_of<Formula>;
  KernelArguments own = arguments;
  MapWalker<Formula, batch> walker(cursors, own, begin);
  for (index_t rest = count;;) {
    if (own.prefetch.bytes_per_batch != 0) own.prefetch.issue();
    walker.run_batch(rest < batch ? static_cast<int>(rest) : batch);
    rest -= batch;
    if (rest >= batch) [[likely]] {
      continue;
    }
    if (rest > 0) {
      if (!own.overlaps) continue;
      walker.move(batch - rest, 0);
      rest = batch;
    } else {
      if (--own.rows == 0) return;
      walker.move(count, 1);
      rest = count;
    }
  }
#endif
}

/// The kernel that computes `Formula`.
template <class Formula>
inline constexpr Kernel map_kernel{
    .run = &map_loop<Formula>,
    .batch = batch_of<Formula>,
    .lanes = Formula::facts.is_scalar ? 1 : register_bytes / Formula::facts.widest,
    .work = Formula::facts.work + 1,
    .counts_lanes = Formula::facts.counts_lanes,
    .inputs = Formula::facts.inputs,
    .constants = Formula::facts.constants,
    .formula = tokens_of<Formula>.data(),
    .pack = pack_name,
    .instructions = instruction_set,
    .takes_run = Formula::facts.takes_run,
    .is_masked = is_masked_formula<Formula>};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
