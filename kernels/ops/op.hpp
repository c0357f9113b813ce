// What the engine needs to know of an operation. An operation is a functor on packs that derives
// from one of these bases and has a `name`.
#pragma once

#include <cstdint>

#include <weft/kernels/simd/convert.hpp>

namespace weft::detail {

/// A cheap operation is fused into its consumer's loop. A costly one gets a loop of its own, which
/// is hoisted when its result is broadcast.
enum class Cost : std::uint8_t { low, high };

/// The lanes that an operation is given, once its operands have been promoted to one type.
enum class Domain : std::uint8_t {
  numbers,     ///< Integers or floats; all-bool operands are refused.
  values,      ///< Integers or floats; bool is computed as 0 or 1, and is bool again afterwards.
  floats,      ///< Floats; integers and bool are converted.
  integers,    ///< Integers only.
  bits,        ///< Integers or masks.
  truths,      ///< Masks; any other value is true unless it is zero.
  comparison,  ///< As `values`, but integers that have no common type compare by value.
};

/// What an operation that counts lanes is given on the GPU, in place of an `int`. A kernel cannot
/// throw, so a check leaves its verdict here.
struct OneLane {
  bool& has_failed;

  WEFT_INLINE operator int() const { return 1; }
};

/// Selects the derivative by operand `I`.
template <int I>
struct By {};

/// A parameter of a derivative that does not depend on it. A gradient then does not compute it.
struct Unused {
  Unused() = default;
  template <class V>
  WEFT_INLINE Unused(V /*ignored*/) {}
};

/// The base of every operation. A binary operation may also define `equivalent<T>(n)`. Given a
/// right operand `n` outside the range of `T`, it returns one within the range that gives the same
/// results, if there is one.
///
/// Its derivative by operand `I` is the first of these that it has:
/// - `derivative(By<I>, operands... [, result])`, without the `By` if there is one operand;
/// - `derivative_operands[I]`, the operand that equals it, where the result counts as the last;
/// - `slopes[I]`, a constant of -1, 0 or 1.
template <Domain D, Cost C = Cost::low>
struct Op {
  static constexpr Domain domain = D;
  static constexpr Cost cost = C;
  /// Whether the result is bool; if not, it has the type of the operands.
  static constexpr bool gives_bool = D == Domain::truths || D == Domain::comparison;
  /// Whether the first argument is the number of lanes that hold data; the rest are padding.
  static constexpr bool counts_lanes = false;
  /// Whether it holds a user's function, which may have data.
  static constexpr bool holds_function = false;
  /// Whether it handles one lane at a time.
  static constexpr bool is_scalar = false;
  /// Whether its chain of dependent instructions is so long that it gains from twice the lanes.
  static constexpr bool is_deep = false;
  /// Whether it repeats some of its lanes in a long loop, whose cost the largest batch shares best.
  static constexpr bool retries = false;
  /// Whether it is cheap, but takes as long as several others, as a division does.
  static constexpr bool is_slow = false;
  /// Whether a derivative of 0 means that the operand was not chosen, so that not even an infinite
  /// gradient reaches it.
  static constexpr bool selects = false;
};

/// The base of a function that is defined on floats.
template <Cost C>
using FloatingOp = Op<Domain::floats, C>;

}  // namespace weft::detail
