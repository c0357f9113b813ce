// The body of the kernel that runs any one of the planner's loops. It is small, not quick.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/kernels/cuda/planned/routine_set.hpp>

namespace weft::detail::cuda {

template <class Routines>
class PlannedBody {
 public:
  using Arguments = PlannedArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    if (arguments.is_piece) {
      WEFT_NO_UNROLL
      for (int i = thread.id(); i < int{sizeof arguments.bytes}; i += thread.threads()) {
        arguments.elsewhere[i] = arguments.bytes[i];
      }
      return;
    }
    const DescriptorView descriptor{arguments.elsewhere != nullptr ? arguments.elsewhere
                                                                   : arguments.bytes};
    WEFT_NO_UNROLL
    for (index_t unit = thread.block(); unit < descriptor.loop().units; unit += thread.blocks()) {
      run_unit(descriptor, thread, unit);
    }
  }

 private:
  template <gpu_thread Thread>
  static WEFT_INLINE void run_unit(DescriptorView descriptor, const Thread& thread, index_t unit) {
    const LoopDescriptor& loop = descriptor.loop();
    const index_t block = loop.splits.quotient(unit);
    const index_t output = block * loop.output.count + loop.output.of(thread.id());
    // A thread without an output still comes to the barriers of a fold.
    const bool works = output < loop.outputs && thread.id() < loop.output.count * loop.sharer.count;
    const Term first{
        descriptor, output * loop.terms,
        reinterpret_cast<std::intptr_t>(thread.shared()) + thread.id() * index_t{sizeof(Word)}};
    if (Routines::folds && loop.fold.offset != 0) {
      fold(thread, first, output, unit - block * loop.splits.divisor(), works);
    } else if (Routines::maps_lines && loop.maps_lines) {
      const Team<Thread> team{thread, loop.sharer.count != 1};
      if (works) Routines::map_line(*descriptor[loop.calls], first, team);
    } else if (works) {
      run_calls(first);
    }
  }

  static WEFT_INLINE void run_calls(const Term& term) {
    const LoopDescriptor& loop = term.descriptor.loop();
    WEFT_NO_UNROLL
    for (int i = 0; i != loop.call_count; ++i) Routines::map(term.descriptor[loop.calls][i], term);
  }

  template <gpu_thread Thread>
  static WEFT_INLINE void fold(const Thread& thread, const Term& first, index_t output,
                               index_t split, bool works) {
    const LoopDescriptor& loop = first.descriptor.loop();
    const FoldDescriptor& fold = *first.descriptor[loop.fold];
    const auto merge = [&](AnyTotal a, AnyTotal b) { return Routines::merged(fold.kind, a, b); };
    const int sharer = loop.sharer.of(thread.id());
    const index_t begin = split * loop.terms_per_split;
    const index_t rest = fold.merges ? loop.terms_per_split : loop.terms - begin;
    const index_t count = rest < loop.terms_per_split ? rest : loop.terms_per_split;
    AnyTotal total = fold.empty;
    WEFT_NO_UNROLL
    for (index_t i = sharer; works && i < count; i += loop.sharer.count) {
      const Term term{first.descriptor, first.number + begin + i, first.temporaries};
      if (!fold.merges) run_calls(term);
      total = merge(total,
                    fold.merges ? fold.splits[output * count + i] : Routines::total_of(fold, term));
    }
    total = combined(thread, loop.sharer, total, /*is_for_all=*/false, merge);
    if (!works || sharer != 0) return;
    if (loop.splits.divisor() != 1) {
      fold.splits[output * loop.splits.divisor() + split] = total;
    } else {
      Routines::finish(fold, total);
      store_word(first.address(fold.results), first.descriptor[fold.results]->bytes, total.result);
    }
  }
};

}  // namespace weft::detail::cuda
