// The compiled side of the checks on the parameters of samplers and of quantized tensors: finding a
// bad one, and the errors.
#pragma once

#include <optional>
#include <string>

#include <weft/engine/lower/flat_node.hpp>

namespace weft::detail {

/// One element of an array. A scalar's place has no extents.
struct Place {
  index_t flat = 0;
  Extents extents;
};

/// For a message: ` at (1, 2)`, or nothing for a scalar.
std::string place_text(const Place& place);

/// Evaluates the bool stage `flags`, and gives the place of the first that is set.
std::optional<Place> first_set(const FlatNode& flags);

/// Evaluates the element of the stage `source` that is broadcast to `place`, into `result`.
void evaluate_element(const FlatNode& source, const Place& place, void* result);

/// A real parameter, with the size of its type, which says how many digits to show.
struct Real {
  long double value;
  std::size_t bytes;

  template <std::floating_point T>
  Real(T number) : value(number), bytes(sizeof(T)) {}  // NOLINT(google-explicit-constructor)
};

/// One of the two bounds of `randint`, and the type of the result.
struct IntegerBound {
  const char* name;
  ElementType type;
};

/// Throws the error for the concentration `name` of `sampler`.
struct BadConcentration {
  const char* sampler;
  const char* name;

  [[noreturn]] void operator()(const Place& place, Real concentration) const;
};

/// The same for the rate of `poisson`, whose draws have `type`.
struct BadEventRate {
  ElementType type;

  [[noreturn]] void operator()(const Place& place, Real rate, Real most) const;
};

/// The same for the `n` of `binomial`.
struct BadTrials {
  ElementType type;

  [[noreturn]] void operator()(const Place& place, Real n, Real most) const;
};

[[noreturn]] void throw_bad_probability(const Place& place, Real p);
[[noreturn]] void throw_bad_trial_probability(const Place& place, Real p);
[[noreturn]] void throw_bad_stddev(const Place& place, Real stddev);
[[noreturn]] void throw_bad_interval(const Place& place, Real low, Real high);
[[noreturn]] void throw_infinite_end(const char* name, Real end);
[[noreturn]] void throw_empty_range(const Place& place, WideInteger first, WideInteger last);
[[noreturn]] void throw_bound_outside(const Place& place, IntegerBound bound, WideInteger value,
                                      WideInteger least, WideInteger most);
[[noreturn]] void throw_bad_scale(const char* operation, const Place& place, Real scale);
[[noreturn]] void throw_bad_zero_point(const char* operation, const Place& place, WideInteger zero,
                                       ElementType codes);

/// `value` as an integer. Throws `ValueError` unless it is a whole number of at most 65 bits.
WideInteger whole_bound(IntegerBound bound, Real value);

}  // namespace weft::detail
