#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include <weft/engine/diagnostics/bad_cutoff.hpp>

namespace weft::detail {
namespace {

/// The fewest digits that stand for `value`, which may have been a `float`.
std::string cutoff_text(double value) {
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  const bool is_float = std::abs(value) < 0x1p24 && static_cast<float>(value) == value;
  return {text.data(), is_float ? std::to_chars(text.data(), end, static_cast<float>(value)).ptr
                                : std::to_chars(text.data(), end, value).ptr};
}

}  // namespace

void BadCutoff::operator()(const Place& place, double value) const {
  throw ValueError(operation + std::string(is_count ? ": k" : ": p") + place_text(place) + " is " +
                   cutoff_text(value) +
                   (is_count ? "; it must be at least 1" : "; it must be in [0, 1]"));
}

void check_cutoff_shape(Extents values, Extents logits, const char* operation) {
  const Extents batch = logits.first(logits.size() - 1);
  const bool keeps_last = values.size() == logits.size() && values.back() == 1;
  const Extents own = keeps_last ? values.first(batch.size()) : values;
  const auto stretches = [](index_t from, index_t to) { return from == 1 || from == to; };
  if (own.size() <= batch.size() && std::ranges::equal(own, batch.last(own.size()), stretches))
    return;
  throw ShapeError(operation + std::string(": shape ") + shape_text(values) +
                   " does not give one value for each row of logits of shape " +
                   shape_text(logits));
}

}  // namespace weft::detail
