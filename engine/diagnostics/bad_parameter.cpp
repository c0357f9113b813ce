#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include <weft/engine/diagnostics/bad_parameter.hpp>
#include <weft/engine/diagnostics/inspection.hpp>

namespace weft::detail {
namespace {

/// The fewest digits that tell `number` from its neighbours.
template <std::floating_point T>
std::string shortest_text(T number) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string text_of(Real number) {
  if (std::isnan(number.value)) return "NaN";
  if (number.bytes == sizeof(float)) return shortest_text(static_cast<float>(number.value));
  if (number.bytes == sizeof(double)) return shortest_text(static_cast<double>(number.value));
  return shortest_text(number.value);
}

std::string digits_of(WideUnsigned number) {
  return (number < 10 ? "" : digits_of(number / 10)) + static_cast<char>('0' + number % 10);
}

std::string text_of(WideInteger number) {
  const auto bits = static_cast<WideUnsigned>(number);
  return number < 0 ? "-" + digits_of(-bits) : digits_of(bits);
}

/// What follows the name of a parameter that is NaN, negative or above 1.
std::string fault_text(const Place& place, Real number) {
  if (std::isnan(number.value)) return place_text(place) + " is NaN";
  return " = " + text_of(number) + place_text(place) +
         (number.value < 0 ? " is negative" : " is above 1");
}

/// The range of a parameter of counts that have `type`.
std::string count_range_text(Real most, ElementType type) {
  return "[0, " + text_of(static_cast<WideInteger>(most.value)) + "] for draws of " + type.name();
}

}  // namespace

std::string place_text(const Place& place) {
  return place.extents.empty() ? "" : " at " + position_text(place.flat, place.extents);
}

std::optional<Place> first_set(const FlatNode& flags) {
  std::optional<Place> place;
  for_each_piece(flags, [&](const std::byte* elements, index_t first, index_t count) {
    if (place) return;
    const std::byte* set = std::find(elements, elements + count, std::byte{1});
    if (set != elements + count) place = {first + (set - elements), flags.extents()};
  });
  return place;
}

void evaluate_element(const FlatNode& source, const Place& place, void* result) {
  const PerAxis own = in_slots(source.extents(), 1);
  const PerAxis whole = in_slots(place.extents, 1);
  const PerAxis ones = in_slots({}, 1);
  IndexMap map = identity_map(ones);
  index_t rest = place.flat;
  for (std::size_t slot = max_rank; slot-- != 0; rest /= whole[slot]) {
    map[slot].start = own[slot] == 1 ? 0 : rest % whole[slot];
  }
  evaluate_box(source, map, result, ones.data(), ones.data());
}

void throw_bad_probability(const Place& place, Real p) {
  throw ValueError("bernoulli: p" + fault_text(place, p) + "; it must be in [0, 1]");
}

void throw_bad_trial_probability(const Place& place, Real p) {
  throw ValueError("binomial: p" + fault_text(place, p) + "; it must be in [0, 1]");
}

void BadConcentration::operator()(const Place& place, Real concentration) const {
  throw ValueError(std::string(sampler) + ": " + name + " = " + text_of(concentration) +
                   place_text(place) + " must be positive and finite as a " +
                   (concentration.bytes == sizeof(float) ? "float32" : "float64"));
}

void BadEventRate::operator()(const Place& place, Real rate, Real most) const {
  throw ValueError("poisson: rate = " + text_of(rate) + place_text(place) + " must be in " +
                   count_range_text(most, type));
}

void BadTrials::operator()(const Place& place, Real n, Real most) const {
  throw ValueError("binomial: n = " + text_of(n) + place_text(place) +
                   " must be a whole number in " + count_range_text(most, type));
}

void throw_bad_stddev(const Place& place, Real stddev) {
  throw ValueError("normal: stddev" + fault_text(place, stddev) + "; it must be at least 0");
}

void throw_bad_interval(const Place& place, Real low, Real high) {
  const bool are_finite = std::isfinite(low.value) && std::isfinite(high.value);
  throw ValueError("uniform: low = " + text_of(low) + " and high = " + text_of(high) +
                   place_text(place) +
                   (are_finite ? " leave no values; low must be below high" : " must be finite"));
}

void throw_infinite_end(const char* name, Real end) {
  throw ValueError(std::string("uniform: ") + name + " = " + text_of(end) + " must be finite");
}

void throw_empty_range(const Place& place, WideInteger first, WideInteger last) {
  throw ValueError("randint: low = " + text_of(first) + " and high = " + text_of(last + 1) +
                   place_text(place) + " leave no values; low must be below high");
}

void throw_bound_outside(const Place& place, IntegerBound bound, WideInteger value,
                         WideInteger least, WideInteger most) {
  throw ValueError(std::string("randint: ") + bound.name + " = " + text_of(value) +
                   place_text(place) + " is out of range; for " + bound.type.name() +
                   " it must be in [" + text_of(least) + ", " + text_of(most) + "]");
}

void throw_bad_scale(const char* operation, const Place& place, Real scale) {
  throw ValueError(std::string(operation) + ": scale = " + text_of(scale) + place_text(place) +
                   " must be finite and positive as a float32");
}

void throw_bad_zero_point(const char* operation, const Place& place, WideInteger zero,
                          ElementType codes) {
  const WideInteger count = WideInteger{1} << (8U * codes.bytes);
  const WideInteger least = codes.kind == ElementType::Kind::signed_int ? -count / 2 : 0;
  throw ValueError(std::string(operation) + ": zero point = " + text_of(zero) + place_text(place) +
                   " is out of range; for " + codes.name() + " codes it must be in [" +
                   text_of(least) + ", " + text_of(least + count - 1) + "]");
}

WideInteger whole_bound(IntegerBound bound, Real value) {
  if (std::abs(value.value) <= 0x1p64L && std::trunc(value.value) == value.value) {
    return static_cast<WideInteger>(value.value);
  }
  throw ValueError(std::string("randint: ") + bound.name + " = " + text_of(value) +
                   " is not an integer in the range of " + bound.type.name());
}

}  // namespace weft::detail
