// The routines that one kernel is built with. Which of them run is in its descriptor: that depends
// on extents and strides, which the type of a tree does not have.
#pragma once

#include <weft/kernels/cuda/planned/device_kernel.hpp>
#include <weft/kernels/cuda/planned/fold_routine.hpp>
#include <weft/kernels/cuda/planned/line_routine.hpp>
#include <weft/kernels/cuda/planned/map_routine.hpp>

namespace weft::detail::cuda {

template <class Routine>
inline constexpr bool is_fold = false;
template <class Reducer>
inline constexpr bool is_fold<FoldRoutine<Reducer>> = true;

template <class Routine>
inline constexpr bool is_line = false;
template <class Operation>
inline constexpr bool is_line<LineRoutine<Operation>> = true;

/// Out of line, the code of a routine serves all the kernels of a file.
template <class Routine>
WEFT_OUT_OF_LINE void run_map(const CallDescriptor& call, Term term) {
  Routine::map(call, term);
}

WEFT_OUT_OF_LINE void run_copy(const CallDescriptor& call, Term term) {
  const Ref<OperandDescriptor>* operands = term.descriptor[call.operands];
  const OperandDescriptor& from = *term.descriptor[operands[0]];
  const index_t address = term.address(operands[0]);
  store_word(term.address(operands[1]), from.bytes,
             from.is_generated ? static_cast<Word>(address) : load_word(address, from.bytes));
}

/// Each member runs the routine whose position is the `kind` that it is given.
template <class... Routines>
struct RoutineSet {
  static constexpr bool folds = (is_fold<Routines> || ...);
  static constexpr bool maps_lines = (is_line<Routines> || ...);

  static WEFT_INLINE void map(const CallDescriptor& call, const Term& term) {
    if (call.kind == copy_kind) run_copy(call, term);
    choose(call.kind, [&]<class Routine>(Routine* /*type*/) {
      if constexpr (!is_fold<Routine> && !is_line<Routine>) run_map<Routine>(call, term);
    });
  }

  static WEFT_INLINE AnyTotal total_of(const FoldDescriptor& fold, const Term& term) {
    AnyTotal total;
    choose(fold.kind, [&]<class Routine>(Routine* /*type*/) {
      if constexpr (is_fold<Routine>) total = Routine::total_of(fold, term);
    });
    return total;
  }

  static WEFT_OUT_OF_LINE AnyTotal merged(int kind, AnyTotal a, [[maybe_unused]] AnyTotal b) {
    choose(kind, [&]<class Routine>(Routine* /*type*/) {
      if constexpr (is_fold<Routine>) a = Routine::merged(a, b);
    });
    return a;
  }

  static WEFT_INLINE void finish(const FoldDescriptor& fold, AnyTotal& total) {
    choose(fold.kind, [&]<class Routine>(Routine* /*type*/) {
      if constexpr (is_fold<Routine>) Routine::finish(fold, total);
    });
  }

  template <gpu_thread Thread>
  static WEFT_INLINE void map_line(const CallDescriptor& call, const Term& term,
                                   const Team<Thread>& team) {
    choose(call.kind, [&]<class Routine>(Routine* /*type*/) {
      if constexpr (is_line<Routine>) Routine::map_line(call, term, team);
    });
  }

 private:
  template <class Action>
  static WEFT_INLINE void choose([[maybe_unused]] int kind, [[maybe_unused]] const Action& action) {
    [[maybe_unused]] int position = 0;
    static_cast<void>(
        ((kind == position++ && (action(static_cast<Routines*>(nullptr)), true)) || ...));
  }
};

}  // namespace weft::detail::cuda
