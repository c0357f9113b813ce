// Prints the largest error of each function against MPFR, and fails if one is over its bound.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <mpfr.h>

#include "reference.hpp"
#include "samples.hpp"
#include "subjects.hpp"

namespace weft::ulp {
namespace {

constexpr const char* usage =
    "usage: weft_ulp [--samples COUNT] [FUNCTION...]\n"
    "Measures the named functions, or all, on COUNT random arguments and the special values.\n"
    "Exits with 1 if an error is over its bound.\n";

struct Options {
  std::size_t samples = 25'000;
  std::vector<Reference> functions;
  bool help = false;
};

std::size_t parse_count(const std::string& text) {
  std::size_t count = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, count);
  if (error != std::errc{} || end != last) {
    throw std::invalid_argument("--samples needs a count, not '" + text + "'");
  }
  return count;
}

Reference find_reference(std::string_view name) {
  const auto found = std::ranges::find(references(), name, &Reference::name);
  if (found == references().end()) {
    throw std::invalid_argument("'" + std::string(name) + "' is not a function or an option");
  }
  return *found;
}

Options parse_options(std::span<char*> words) {
  Options options;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--help") {
      options.help = true;
    } else if (word == "--samples") {
      ++i;
      options.samples = parse_count(i < words.size() ? words[i] : "");
    } else {
      options.functions.push_back(find_reference(word));
    }
  }
  if (options.functions.empty()) options.functions.assign(references().begin(), references().end());
  return options;
}

/// The distance from `value` to `exact`, in units of the last place of `T` at `exact`, or at
/// `least_size` if that is larger. A wrong sign of zero, NaN or infinity is infinitely far.
template <std::floating_point T>
double error_of(T value, mpfr_srcptr exact, double least_size) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  const auto rounded = static_cast<T>(mpfr_get_d(exact, MPFR_RNDN));
  if (std::isnan(rounded) || std::isnan(value)) {
    return std::isnan(rounded) && std::isnan(value) ? 0 : wrong;
  }
  if (std::isinf(rounded) || std::isinf(value)) return value == rounded ? 0 : wrong;
  if (mpfr_zero_p(exact) != 0 && least_size == 0) {
    return value == 0 && std::signbit(value) == std::signbit(rounded) ? 0 : wrong;
  }

  const mpfr_exp_t lowest = least_size == 0 ? Limits::min_exponent : std::ilogb(least_size) + 1;
  const mpfr_exp_t binade = rounded == 0 ? lowest : std::max(mpfr_get_exp(exact), lowest);
  Real distance(static_cast<double>(value));
  mpfr_sub(distance.get(), distance.get(), exact, MPFR_RNDN);
  mpfr_mul_2si(distance.get(), distance.get(), Limits::digits - binade, MPFR_RNDN);
  return std::abs(mpfr_get_d(distance.get(), MPFR_RNDN));
}

struct Worst {
  double error = 0;
  double x = 0;
  double y = 0;
};

template <std::floating_point T>
Worst measure(const Reference& reference, const Arguments<T>& arguments) {
  const std::vector<T> values = subject<T>(reference.name)(arguments);
  Worst worst;
  Real exact;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto x = static_cast<double>(arguments.x[i]);
    const auto y = static_cast<double>(arguments.y[i]);
    if (reference.unary != nullptr) {
      reference.unary(exact.get(), Real(x).get(), MPFR_RNDN);
    } else {
      reference.binary(exact.get(), Real(x).get(), Real(y).get(), MPFR_RNDN);
    }
    const double error = error_of(values[i], exact.get(), reference.least_size(x));
    if (error > worst.error) worst = {.error = error, .x = x, .y = y};
  }
  return worst;
}

/// Prints a row for each function, and returns whether all are within their bounds.
template <std::floating_point T>
bool report(const char* type, const Options& options) {
  const Arguments<T> arguments = sample_arguments<T>(options.samples);
  bool all_within = true;
  for (const Reference& reference : options.functions) {
    const Worst worst = measure(reference, arguments);
    const bool within = worst.error <= reference.bound;
    std::printf("%-10s %-7s %6.2f %6.0f  %-6s %a", std::string(reference.name).c_str(), type,
                worst.error, reference.bound, within ? "ok" : "BROKEN", worst.x);
    if (reference.binary != nullptr) std::printf(", %a", worst.y);
    std::printf("\n");
    all_within = all_within && within;
  }
  return all_within;
}

int run(const Options& options) {
  if (options.help) {
    std::printf("%s", usage);
    return 0;
  }
  std::printf("%s pack, %s %s FMA, %zu samples\n", detail::pack_name, detail::instruction_set,
              detail::has_fma ? "with" : "without", options.samples);
  std::printf("%-10s %-7s %6s %6s  %-6s %s\n", "function", "type", "ULP", "bound", "", "at");
  const bool floats_within = report<float>("float", options);
  const bool doubles_within = report<double>("double", options);
  mpfr_free_cache();
  return floats_within && doubles_within ? 0 : 1;
}

}  // namespace
}  // namespace weft::ulp

int main(int argc, char** argv) {
  try {
    return weft::ulp::run(weft::ulp::parse_options({argv, static_cast<std::size_t>(argc)}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_ulp: %s\n%s", error.what(), weft::ulp::usage);
    return 2;
  }
}
