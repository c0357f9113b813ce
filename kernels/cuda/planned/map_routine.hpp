// A formula on one term, by the very operations that the CPU uses.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/kernels/cuda/planned/term.hpp>
#include <weft/kernels/ir/memory_formulas.hpp>
#include <weft/kernels/random/stream.hpp>

namespace weft::detail::cuda {

/// The size of the operation with data, such as a user's closure, that `Formula` has; or 0.
template <class Formula>
inline constexpr std::size_t state_bytes = 0;
template <element T, class Operation, class... Arguments>
inline constexpr std::size_t state_bytes<Apply<T, Operation, Arguments...>> =
    ((std::is_empty_v<Operation> ? 0 : sizeof(Operation)) + ... + state_bytes<Arguments>);

/// The size of input `number` of `Formula`.
template <class Formula>
constexpr int input_bytes(int number) {
  for (const Token& token : tokens_of<Formula>) {
    if (token.kind == Token::Kind::input && number-- == 0) return token.type.bytes;
  }
  return 0;
}

/// The constants of a call. An operation with data is costly, so it heads its formula and its
/// address is the first of them. Its bytes follow the last, at `state_position`.
template <class Formula>
struct CallConstants {
  const Word* words;

  WEFT_INLINE Word operator[](int i) const {
    if (state_bytes<Formula> == 0 || i != 0) return words[i];
    return reinterpret_cast<std::uintptr_t>(words + state_position(Formula::facts.constants));
  }
};

/// Where a formula finds one lane of each of its inputs; see `FormulaSource`.
template <class Formula>
struct LaneSource {
  static constexpr int size = 1;

  const std::byte* inputs[Formula::facts.inputs + 1];
  CallConstants<Formula> constants;
  OneLane count;
};

template <class Formula, class Inputs>
struct MapRoutineOver;

template <class Formula, int... I>
struct MapRoutineOver<Formula, std::integer_sequence<int, I...>> {
  static WEFT_INLINE void map(const CallDescriptor& call, const Term& term) {
    const Ref<OperandDescriptor>* operands = term.descriptor[call.operands];
    const index_t at[]{(I < early_inputs ? term.address(operands[I]) : 0)...,
                       term.address(operands[sizeof...(I)])};
    bool has_failed = false;
    compute(term.descriptor[call.constants], has_failed, at[sizeof...(I)],
            term.load<bytes_of<I>>(operands[I],
                                   I < early_inputs ? at[I] : term.address(operands[I]))...);
    int* const failure = term.descriptor.loop().failure;
    if (has_failed && failure != nullptr) *failure = 1;
  }

 private:
  /// So many addresses are found first, so that their loads are all under way before any is waited
  /// for. Each takes two registers meanwhile.
  static constexpr int early_inputs = 8;

  template <int Input>
  static constexpr int bytes_of = input_bytes<Formula>(Input);

  static WEFT_INLINE void compute(const Word* constants, bool& has_failed, index_t output,
                                  unsigned_t<bytes_of<I>>... inputs) {
    const LaneSource<Formula> source{
        {reinterpret_cast<const std::byte*>(&inputs)...}, {constants}, {has_failed}};
    const auto computed = stored_lanes(Formula::template evaluate<0, 0>(source));
    unsigned_t<sizeof(typename Formula::value_type)> value = 0;
    if constexpr (is_masked_formula<Formula>) {
      if (!any_lane(computed.mask)) return;
      computed.values.store(&value);
    } else {
      computed.store(&value);
    }
    store_word(output, sizeof value, value);
  }
};

/// The routine that computes `Formula`.
template <class Formula>
struct MapRoutine
    : MapRoutineOver<Formula, std::make_integer_sequence<int, Formula::facts.inputs>> {};

}  // namespace weft::detail::cuda
