// A formula is the arithmetic of one loop, as a type without data. Its inputs and constants are
// numbered from left to right, and a source supplies their values: packs on the CPU, one lane on
// the GPU.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include <weft/kernels/ir/token.hpp>
#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

/// What a costly operation adds to `FormulaFacts::work`, where a cheap one adds 1.
inline constexpr int costly_work = 20;

/// Roughly, the instructions that an operation takes for one register.
template <class Operation>
inline constexpr int work_of =
    Operation::is_scalar || Operation::retries ? 100
                                               : (Operation::cost == Cost::high ? costly_work : 1);

/// What is known of a formula without running it.
struct FormulaFacts {
  int inputs = 0;
  int constants = 0;
  int tokens = 1;
  int widest = 1;  ///< The bytes in its widest lane.
  int work = 0;    ///< Roughly, its instructions per register.
  bool is_scalar = false;
  bool counts_lanes = false;
  bool is_deep = false;
  bool retries = false;
  bool takes_run = false;  ///< Whether its first input may be a `run_address`.
};

/// The facts of an operation together with its arguments.
constexpr FormulaFacts combined_facts(FormulaFacts all,
                                      std::initializer_list<FormulaFacts> arguments) {
  for (const FormulaFacts& argument : arguments) {
    if (all.inputs == 0) all.takes_run = argument.takes_run;
    all.inputs += argument.inputs;
    all.constants += argument.constants;
    all.tokens += argument.tokens;
    all.widest = argument.widest > all.widest ? argument.widest : all.widest;
    all.work += argument.work;
    all.is_scalar = all.is_scalar || argument.is_scalar;
    all.counts_lanes = all.counts_lanes || argument.counts_lanes;
    all.is_deep = all.is_deep || argument.is_deep;
    all.retries = all.retries || argument.retries;
  }
  return all;
}

/// `value` in the low bytes of a word, with zeros above, so that equal constants are equal words.
template <element T>
WEFT_HOST_INLINE Word to_word(T value) {
  Word word = 0;
  std::memcpy(&word, &value, sizeof value);
  return word;
}

/// The inverse of `to_word`.
template <element T>
WEFT_INLINE T from_word(Word word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

/// A leaf of a formula that reads the next input: stored elements, or the result of another stage.
template <element T>
struct Input {
  using value_type = T;
  static constexpr FormulaFacts facts{.inputs = 1, .widest = sizeof(T), .work = 1};

  template <int FirstInput, int FirstConstant, class Source>
  static WEFT_INLINE auto evaluate(const Source& source) {
    return load_lanes<T, Source::size>(source.inputs[FirstInput]);
  }

  static constexpr void spell(Token*& out) { *out++ = {Token::Kind::input, element_type_of<T>}; }
};

/// A leaf of a formula that reads the next constant.
template <element T>
struct Constant {
  using value_type = T;
  static constexpr FormulaFacts facts{.constants = 1, .widest = sizeof(T)};

  template <int FirstInput, int FirstConstant, class Source>
  static WEFT_INLINE auto evaluate(const Source& source) {
    return splat_lanes<Source::size>(from_word<T>(source.constants[FirstConstant]));
  }

  static constexpr void spell(Token*& out) { *out++ = {Token::Kind::constant, element_type_of<T>}; }
};

/// An operation that may hold data. Its address is one more constant, or 0 if it is empty. The
/// constant is there even then, since nvcc makes some lambdas empty on the GPU but not on the host.
template <class Operation>
concept stateful = Operation::holds_function;

/// `Operation` on the values of the formulas `Arguments`, giving `T`.
template <element T, class Operation, class... Arguments>
struct Apply {
  using value_type = T;
  static constexpr FormulaFacts own{.constants = stateful<Operation> ? 1 : 0,
                                    .widest = sizeof(T),
                                    .work = work_of<Operation>,
                                    .is_scalar = Operation::is_scalar,
                                    .counts_lanes = Operation::counts_lanes,
                                    .is_deep = Operation::is_deep,
                                    .retries = Operation::retries};
  static constexpr FormulaFacts facts = combined_facts(own, {Arguments::facts...});

  template <int FirstInput, int FirstConstant, class Source>
  static WEFT_INLINE auto evaluate(const Source& source) {
    return call<FirstInput, FirstConstant>(source, std::index_sequence_for<Arguments...>{});
  }

  static constexpr void spell(Token*& out) {
    *out++ = {Token::Kind::operation, element_type_of<T>, sizeof...(Arguments), own.constants > 0,
              Operation::name};
    (Arguments::spell(out), ...);
  }

 private:
  /// The facts of the operation and of the arguments before this one. Their counts say where the
  /// inputs and the constants of this argument start.
  static constexpr FormulaFacts before(std::size_t argument) {
    FormulaFacts sum = own;
    std::size_t position = 0;
    ((sum = position++ < argument ? combined_facts(sum, {Arguments::facts}) : sum), ...);
    return sum;
  }

  template <int FirstInput, int FirstConstant, class Source, std::size_t... I>
  static WEFT_INLINE auto call(const Source& source, std::index_sequence<I...> /*arguments*/) {
    if constexpr (Operation::counts_lanes) {
      return operation<FirstConstant>(source)(
          source.count,
          Arguments::template evaluate<FirstInput + before(I).inputs,
                                       FirstConstant + before(I).constants>(source)...);
    } else {
      return Operation{}(
          Arguments::template evaluate<FirstInput + before(I).inputs,
                                       FirstConstant + before(I).constants>(source)...);
    }
  }

  template <int FirstConstant, class Source>
  static WEFT_INLINE decltype(auto) operation(const Source& source) {
    if constexpr (!std::is_empty_v<Operation>) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): constants are words.
      return *reinterpret_cast<const Operation*>(
          from_word<std::uintptr_t>(source.constants[FirstConstant]));
    } else if constexpr (std::is_default_constructible_v<Operation>) {
      return Operation{};
    } else {
      // The operation has no default constructor, but it is empty, so any address serves as one.
      return *reinterpret_cast<const Operation*>(&source);
    }
  }
};

inline namespace WEFT_PACK_NAMESPACE {

/// Where a formula finds `N` lanes of each of its inputs, and its constants.
template <class Formula, int N>
struct FormulaSource {
  static constexpr int size = N;
  const std::byte* inputs[Formula::facts.inputs + 1];
  Word constants[Formula::facts.constants + 1];
  int count;  ///< The lanes that hold data.

  /// The formula's value, ready to store.
  [[nodiscard]] WEFT_INLINE auto value() const {
    return stored_lanes(Formula::template evaluate<0, 0>(*this));
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// The formula in prefix order, for `explain`.
template <class Formula>
inline constexpr auto tokens_of = [] {
  std::array<Token, Formula::facts.tokens> tokens{};
  Token* out = tokens.data();
  Formula::spell(out);
  return tokens;
}();

}  // namespace weft::detail
