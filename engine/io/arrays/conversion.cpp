#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

#include <weft/engine/io/arrays/conversion.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {
namespace {

bool is_floating(ElementType type) {
  return type.kind == ElementType::Kind::floating || type.kind == ElementType::Kind::brain_floating;
}

/// Calls `visit` with a value of the one among `Types` that `type` describes.
template <element... Types, class Visit>
void visit_among(ElementType type, Visit visit) {
  ((type == element_type_of<Types> ? visit(Types{}) : void()), ...);
}

template <class Visit>
void visit_element_type(ElementType type, Visit visit) {
  visit_among<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
              std::uint16_t, std::uint32_t, std::uint64_t, float16, bfloat16, float, double>(type,
                                                                                             visit);
}

/// The widest type of the same kind. Going by way of it takes far fewer loops than one for each
/// pair of types.
template <element T>
using widest_t = std::conditional_t<floating<T>, double, resized_t<T, 8>>;

template <element From>
std::vector<widest_t<From>> widest_values(std::span<const std::byte> stored) {
  std::vector<widest_t<From>> values(stored.size() / sizeof(From));
  for (std::size_t i = 0; i != values.size(); ++i) {
    From value{};
    std::memcpy(&value, &stored[i * sizeof value], sizeof value);
    values[i] = static_cast<widest_t<From>>(+value);
  }
  return values;
}

/// Whether `converted` may stand for `value`. Rounding never makes a number infinite.
template <element To, element Wide>
bool stands_for(To converted, Wide value, bool may_round) {
  if constexpr (!floating<To>) {
    return WideInteger{converted} == WideInteger{value};
  } else {
    const auto real = static_cast<double>(converted);
    if (!std::isfinite(real)) return !std::isfinite(static_cast<double>(value));
    if (floating<Wide> || may_round) return true;
    // The largest integer rounds up to the first number that its type lacks.
    return real < static_cast<double>(std::numeric_limits<Wide>::max()) &&
           static_cast<Wide>(real) == value;
  }
}

template <element Wide>
[[noreturn]] void throw_lost(Wide value, ElementType to) {
  std::array<char, 32> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  throw IoError("it holds the value " + std::string(digits.data(), end) +
                ", which cannot be loaded as " + to.name() + " without loss");
}

template <element Wide>
void store_converted(const std::vector<Wide>& values, const Conversion& conversion,
                     std::byte* out) {
  visit_element_type(conversion.to, [&]<element To>(To) {
    if constexpr (floating<To> || !floating<Wide>) {
      for (const Wide value : values) {
        const auto converted = static_cast<To>(value);
        if (!stands_for(converted, value, conversion.may_round)) throw_lost(value, conversion.to);
        std::memcpy(out, &converted, sizeof converted);
        out += sizeof converted;
      }
    }
  });
}

}  // namespace

void check_convertible(ElementType from, const Conversion& conversion) {
  const ElementType to = conversion.to;
  if (from == to || !is_floating(from)) return;
  if (is_floating(to) && (to.bytes > from.bytes || conversion.may_round)) return;
  throw IoError(std::string("it holds ") + from.name() + ", which cannot be loaded as " +
                to.name() + " without loss" +
                (is_floating(to) ? "; allow_rounding accepts that" : ""));
}

void convert_elements(std::span<const std::byte> stored, ElementType from,
                      const Conversion& conversion, std::byte* out) {
  if (from == conversion.to) {
    std::ranges::copy(stored, out);
    return;
  }
  visit_element_type(from, [&]<element From>(From) {
    store_converted(widest_values<From>(stored), conversion, out);
  });
}

}  // namespace weft::detail::io
