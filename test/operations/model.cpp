#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "model.hpp"

namespace weft::test {
namespace {

using Kind = Type::Kind;

bool is_floating(Type type) { return type.kind == Kind::floating; }
int bits_in(Type type) { return type.kind == Kind::boolean ? 1 : 8 * type.bytes; }
Wide lowest(Type type) {
  return type.kind == Kind::signed_int ? -(Wide{1} << (bits_in(type) - 1)) : 0;
}
Wide largest(Type type) { return lowest(type) + (Wide{1} << bits_in(type)) - 1; }

Real wrap(Wide value, Type type) {
  const Wide low_bits = value & ((Wide{1} << bits_in(type)) - 1);
  return static_cast<Real>(low_bits > largest(type) ? low_bits - (Wide{1} << bits_in(type))
                                                    : low_bits);
}

Real round_to(Real value, Type type) {
  return type.bytes == 4 ? Real{static_cast<float>(value)} : Real{static_cast<double>(value)};
}

template <std::floating_point T>
std::vector<Real> floating_edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<Real> edges{not_a_number};
  for (const T x : {T(0), Limits::denorm_min(), Limits::min(), T(0.1), std::nextafter(T(0.5), T(0)),
                    T(0.5), T(1), T(1.5), T(2), T(2.5), T(3), T(127.5), T(255.5), T(65536),
                    1 / Limits::epsilon() - T(0.5), T(3e9), Limits::max(), Limits::infinity()}) {
    edges.insert(edges.end(), {x, -x});
  }
  for (const T limit : {T(0x1p31), T(0x1p32), T(0x1p63), T(0x1p64)}) {
    edges.insert(edges.end(), {limit, -limit, std::nextafter(limit, T(0))});
  }
  return edges;
}

std::vector<Real> integer_edges(Type type) {
  std::vector<Wide> numbers{0, 1, 2, 3, 7, bits_in(type) - 1, bits_in(type), bits_in(type) + 1};
  numbers.insert(numbers.end(), {lowest(type), largest(type), largest(type) / 2 + 1});
  // Where a conversion to a floating type rounds, and where rounding twice would show.
  for (const int bit : {8, 24, 32, 52, 53}) numbers.push_back((Wide{1} << bit) + 1);
  numbers.push_back((Wide{1} << 60) + (Wide{1} << 36) + 1);
  std::vector<Real> edges;
  for (const Wide n : numbers) edges.insert(edges.end(), {wrap(n, type), wrap(-n, type)});
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

}  // namespace

std::optional<Type> promote(Type a, Type b) {
  // In the letters of Python's struct module, where capitals are unsigned.
  constexpr std::string_view letters = "?bhiqBHIQfd";
  constexpr std::array types{type_of<bool>,          type_of<std::int8_t>,   type_of<std::int16_t>,
                             type_of<std::int32_t>,  type_of<std::int64_t>,  type_of<std::uint8_t>,
                             type_of<std::uint16_t>, type_of<std::uint32_t>, type_of<std::uint64_t>,
                             type_of<float>,         type_of<double>};
  constexpr std::array<std::string_view, types.size()> table{
      "?bhiqBHIQfd",  // bool
      "bbhiqhiq-fd",  // int8
      "hhhiqhiq-fd",  // int16
      "iiiiqiiq-fd",  // int32
      "qqqqqqqq-fd",  // int64
      "BhhiqBHIQfd",  // uint8
      "HiiiqHHIQfd",  // uint16
      "IqqqqIIIQfd",  // uint32
      "Q----QQQQfd",  // uint64
      "ffffffffffd",  // float
      "ddddddddddd",  // double
  };
  const auto place = [&](Type type) {
    return static_cast<std::size_t>(std::ranges::find(types, type) - types.begin());
  };
  const char letter = table[place(a)][place(b)];
  if (letter == '-') return std::nullopt;
  return types[letters.find(letter)];
}

Real convert(Real value, Type from, Type to) {
  if (to.kind == Kind::boolean) return value != 0 ? 1 : 0;
  if (is_floating(to)) return round_to(value, to);
  if (!is_floating(from)) return wrap(static_cast<Wide>(value), to);
  if (std::isnan(value)) return 0;
  const auto low = static_cast<Real>(lowest(to));
  const auto high = static_cast<Real>(largest(to));
  return static_cast<Real>(static_cast<Wide>(std::clamp(value, low, high)));
}

std::optional<Type> Model::working_type(const std::vector<Type>& operands) const {
  std::optional<Type> common = operands[0];
  for (const Type type : operands) common = common ? promote(*common, type) : common;
  if (to || integers.call != nullptr || is_floating(*common)) return common;
  return common->bytes <= 2 ? type_of<float> : type_of<double>;
}

Type Model::result_type(std::optional<Type> working) const {
  return gives_bool ? type_of<bool> : to.value_or(*working);
}

Real Model::result(Arguments x, std::optional<Type> working) const {
  if (to) return convert(x[0], *working, *to);
  if (!working || !is_floating(*working)) return wrap(integers.call(x), result_type(working));
  for (Real& argument : x) argument = round_to(argument, *working);
  if (ulps != 0) return floats.extended(x);
  return working->bytes == 4 ? floats.in_float(x) : floats.in_double(x);
}

bool Model::accepts(Real actual, Real expected, Type type) const {
  if (ulps == 0) return are_identical(actual, expected);
  const Real rounded = round_to(expected, type);
  if (!std::isfinite(rounded) || (expected == 0 && !or_absolute)) {
    return are_identical(actual, rounded);
  }
  const bool is_float = type.bytes == 4;
  const int smallest = or_absolute ? 0 : (is_float ? -126 : -1022);
  const int exponent = expected == 0 ? smallest : std::max(std::ilogb(expected), smallest);
  return std::abs(actual - expected) <= std::ldexp(Real(ulps), exponent - (is_float ? 23 : 52));
}

std::vector<Real> edge_values(Type type) {
  if (!is_floating(type)) return integer_edges(type);
  return type.bytes == 4 ? floating_edges<float>() : floating_edges<double>();
}

std::vector<Real> random_values(Random& random, Type type, index_t count) {
  std::vector<Real> result(static_cast<std::size_t>(count));
  for (Real& value : result) {
    const auto bits = static_cast<std::int64_t>(random());
    const auto choice = static_cast<int>(pick(random, 128));
    if (is_floating(type)) {
      const int exponent = choice < 64 ? choice % 5 : choice - 84;
      value = round_to(std::ldexp(static_cast<Real>(bits), exponent - 63), type);
    } else {
      value = wrap(bits >> (choice < 64 ? 59 : choice - 64), type);
    }
  }
  return result;
}

}  // namespace weft::test
