#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <string>

#include <weft/engine/diagnostics/bad_distribution.hpp>
#include <weft/engine/diagnostics/inspection.hpp>
#include <weft/kernels/text_stream.hpp>

namespace weft::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Calls `visit(value, index)` for each element, in row-major order.
template <std::invocable<double, index_t> Visit>
void for_each_value(const FlatNode& source, const Visit& visit) {
  for_each_piece(source, [&](const std::byte* elements, index_t first, index_t count) {
    for (index_t i = 0; i != count; ++i) {
      visit(source.type == element_type_of<float>
                ? static_cast<double>(reinterpret_cast<const float*>(elements)[i])
                : reinterpret_cast<const double*>(elements)[i],
            first + i);
    }
  });
}

std::string value_text(double value) {
  if (std::isnan(value)) return "NaN";
  TextStream text;
  text << value;
  return text.str();
}

[[noreturn]] void throw_bad_row(const RowRule& rule, index_t row, const std::string& cause) {
  throw ValueError(std::string(rule.operation) + ": row " + std::to_string(row) + " " + cause);
}

std::string shortage_text(const RowRule& rule) {
  return "has fewer positive weights than the " + std::to_string(rule.positive) +
         " draws without replacement";
}

/// What one row holds that matters to its rule.
class RowSurvey {
 public:
  explicit RowSurvey(const RowRule& rule) : rule_(&rule) {}

  void add(double value, index_t category) {
    const double zero = rule_->has_logits ? -infinity : 0;
    if (value < zero && !negative_) negative_ = {value, category};
    if (std::isnan(value) && !nan_) nan_ = {value, category};
    if (value == infinity && !infinite_) infinite_ = {value, category};
    if (value > zero) ++positive_;
  }

  /// The first fault that the row has; empty if it has none.
  [[nodiscard]] std::string fault() const {
    if (negative_) return entry_text("a negative", *negative_);
    if (nan_) return entry_text("a NaN", *nan_);
    if (infinite_) return entry_text("an infinite", *infinite_);
    if (positive_ == 0) {
      return rule_->has_logits ? "has only logits of -inf, so its weights are all zero"
                               : "is all zero";
    }
    if (positive_ >= rule_->positive) return "";
    return shortage_text(*rule_) + ": only " + std::to_string(positive_);
  }

 private:
  struct Entry {
    double value;
    index_t category;
  };

  [[nodiscard]] std::string entry_text(const std::string& kind, Entry entry) const {
    const std::string value = entry.value < 0 ? ", " + value_text(entry.value) + "," : "";
    return "has " + kind + (rule_->has_logits ? " logit" : " weight") + value + " at category " +
           std::to_string(entry.category);
  }

  const RowRule* rule_;
  std::optional<Entry> negative_;
  std::optional<Entry> nan_;
  std::optional<Entry> infinite_;
  index_t positive_ = 0;
};

}  // namespace

void check_row_length(Extents extents, const RowRule& rule) {
  const index_t categories = extents.back();
  if (categories >= rule.positive || element_count(extents.first(extents.size() - 1)) == 0) return;
  if (categories == 0) throw_bad_row(rule, 0, "has no categories, so it is all zero");
  throw_bad_row(rule, 0, shortage_text(rule) + ": its length is " + std::to_string(categories));
}

void check_draw_count(index_t draws) {
  if (draws >= 0) return;
  throw ShapeError("multinomial: the number of draws, " + std::to_string(draws) + ", is negative");
}

void check_permutation_length(index_t length) {
  if (length >= 0) return;
  throw ShapeError("permutation: the length, " + std::to_string(length) + ", is negative");
}

void report_bad_row(const FlatNode& rows, const RowRule& rule) {
  const index_t categories = rows.extents().back();
  RowSurvey survey(rule);
  index_t category = 0;
  for_each_value(rows, [&](double value, index_t index) {
    survey.add(value, category);
    if (++category != categories) return;
    if (const std::string fault = survey.fault(); !fault.empty()) {
      throw_bad_row(rule, index / categories, fault);
    }
    survey = RowSurvey(rule);
    category = 0;
  });
}

void throw_bad_logit(const Place& place, Real /*logit*/) {
  throw ValueError("Bernoulli: the logit" + place_text(place) + " is NaN");
}

void throw_mean_not_finite(const Place& place, Real mean) {
  throw ValueError("Normal: mean" + place_text(place) + " is " +
                   value_text(static_cast<double>(mean.value)) + "; it must be finite");
}

void throw_bad_poisson_rate(const Place& place, Real rate, Real /*most*/) {
  throw ValueError("Poisson: rate" + place_text(place) + " is " +
                   value_text(static_cast<double>(rate.value)) +
                   "; it must be finite and at least 0");
}

void NotPositive::operator()(const Place& place, Real parameter) const {
  throw ValueError(name + place_text(place) + " is " +
                   value_text(static_cast<double>(parameter.value)) +
                   "; it must be positive and finite");
}

void check_same_categories(Extents p, Extents q, const char* operation) {
  if (p.back() == q.back()) return;
  throw ShapeError(std::string(operation) + ": the numbers of categories differ between " +
                   shape_text(p) + " and " + shape_text(q));
}

}  // namespace weft::detail
