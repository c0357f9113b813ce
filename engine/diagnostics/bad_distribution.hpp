// The errors for the parameters of a distribution. The flat nodes are stages of `float` or
// `double`.
#pragma once

#include <weft/engine/diagnostics/bad_parameter.hpp>

namespace weft::detail {

/// What each row of weights or logits must be.
struct RowRule {
  const char* operation;
  bool has_logits = false;
  index_t positive = 1;  ///< The fewest positive weights.
};

/// Throws a `ValueError` if rows of these extents break the rule whatever they hold.
void check_row_length(Extents extents, const RowRule& rule);

/// Throws `ShapeError` if the number of draws is negative.
void check_draw_count(index_t draws);

/// Throws `ShapeError` if the length of a permutation is negative.
void check_permutation_length(index_t length);

/// Evaluates `rows`, and throws a `ValueError` for the first that breaks the rule, if there is one.
void report_bad_row(const FlatNode& rows, const RowRule& rule);

[[noreturn]] void throw_bad_logit(const Place& place, Real logit);
[[noreturn]] void throw_mean_not_finite(const Place& place, Real mean);
[[noreturn]] void throw_bad_poisson_rate(const Place& place, Real rate, Real most);

/// Throws for a parameter that is not positive and finite.
struct NotPositive {
  const char* name;  ///< With that of its distribution, as in "Normal: stddev".

  [[noreturn]] void operator()(const Place& place, Real parameter) const;
};

/// Throws a `ShapeError` unless the last extents are equal.
void check_same_categories(Extents p, Extents q, const char* operation);

}  // namespace weft::detail
