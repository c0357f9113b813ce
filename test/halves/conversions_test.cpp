// Every value of the 16-bit types, and every tie between two of them, in scalar and vector code.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <sstream>
#include <type_traits>
#include <unordered_set>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

/// A format by its definition, in `long double`, which holds every source exactly.
struct Format {
  int fraction_bits;
  int bias;

  [[nodiscard]] unsigned infinite() const { return 0x8000U - (1U << fraction_bits); }

  /// For a positive encoding. That of infinity gives the next power of two.
  [[nodiscard]] Real size_of(unsigned bits) const {
    const auto exponent = static_cast<int>(bits >> fraction_bits);
    const Real fraction = std::ldexp(Real(bits % (1U << fraction_bits)), -fraction_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias)
                         : std::ldexp(1 + fraction, exponent - bias);
  }

  [[nodiscard]] Real value_of(unsigned bits) const {
    if (bits >= 0x8000) return -value_of(bits - 0x8000);
    if (bits >= infinite()) return bits == infinite() ? infinity : not_a_number;
    return size_of(bits);
  }

  [[nodiscard]] Real nearest(Real x) const {
    if (!std::isfinite(x) || x == 0) return x;
    const int last_place = std::max(std::ilogb(x), 1 - bias) - fraction_bits;
    const Real rounded = std::ldexp(std::rint(std::ldexp(x, -last_place)), last_place);
    return std::abs(rounded) < size_of(infinite()) ? rounded : std::copysign(infinity, x);
  }
};

template <class T>
constexpr Format format = std::same_as<T, float16> ? Format{10, 15} : Format{7, 127};

/// Each value of a format and each tie, with the neighbours that they have as `S`.
template <class S>
std::vector<S> around_ties(const Format& target) {
  using Limits = std::numeric_limits<S>;
  std::vector<S> sources{Limits::lowest(),       Limits::min(),      Limits::max(),
                         Limits::denorm_min(),   Limits::infinity(), Limits::quiet_NaN(),
                         Limits::signaling_NaN()};
  for (unsigned bits = 0; bits != target.infinite(); ++bits) {
    const Real tie = (target.size_of(bits) + target.size_of(bits + 1)) / 2;
    for (const Real x : {target.size_of(bits), -target.size_of(bits), tie, -tie}) {
      if (x <= Limits::lowest() || x >= Limits::max()) continue;
      const auto s = static_cast<S>(x);
      if constexpr (std::integral<S>) {
        if (s == x) sources.insert(sources.end(), {S(s - 1), s, S(s + 1)});
      } else {
        sources.insert(sources.end(),
                       {std::nextafter(s, Limits::lowest()), s, std::nextafter(s, Limits::max())});
      }
    }
  }
  if constexpr (std::same_as<S, float>) {
    for (const std::uint32_t nan : {0x7f800001U, 0x7fffffffU, 0xff800001U, 0xffffffffU}) {
      sources.push_back(std::bit_cast<float>(nan));
    }
  }
  return sources;
}

template <class T, class S>
void check_narrowing() {
  const std::vector<S> sources = around_ties<S>(format<T>);
  const auto count = [&](auto is_wrong) {
    int wrong = 0;
    for (std::size_t i = 0; i != sources.size(); ++i) wrong += is_wrong(i) ? 1 : 0;
    return wrong;
  };
  std::vector<Real> expected;
  expected.reserve(sources.size());
  for (const S x : sources) expected.push_back(format<T>.nearest(static_cast<Real>(x)));
  const auto differs = [&](std::size_t i, T x) { return !are_identical(float{x}, expected[i]); };

  CAPTURE(sizeof(S));
  CHECK(count([&](std::size_t i) { return differs(i, sources[i]); }) == 0);
  if constexpr (element<S>) {
    const Tensor<T, dyn> stored = view(sources);
    const Tensor<float, dyn> rounded = cast<T>(view(sources));
    CHECK(count([&](std::size_t i) { return differs(i, stored.data()[i]); }) == 0);
    CHECK(count([&](std::size_t i) { return !are_identical(rounded.data()[i], expected[i]); }) ==
          0);
    CHECK(count([&](std::size_t i) {
            const auto one_lane = detail::narrow_halves<T>(detail::Pack<S, 1>(sources[i]));
            return differs(i, T::from_bits(one_lane.part[0]));
          }) == 0);
  }
}

template <class T>
Tensor<T, dyn> every_value() {
  auto result = empty<T>(65536);
  for (index_t i = 0; i != 65536; ++i) result(i) = T::from_bits(static_cast<std::uint16_t>(i));
  return result;
}

TEST_CASE_TEMPLATE("every value widens exactly", T, float16, bfloat16) {
  const auto halves = every_value<T>();
  const Tensor<float, dyn> floats = halves;
  const Tensor<double, dyn> doubles = halves;
  int wrong = 0;
  for (unsigned i = 0; i != 65536; ++i) {
    const auto one_lane = detail::widen_halves<T>(detail::HalfBits<1>(i));
    for (const Real found :
         {Real{float{halves(i)}}, Real{floats(i)}, Real{doubles(i)}, Real{one_lane.part[0]}}) {
      wrong += are_identical(found, format<T>.value_of(i)) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("every source rounds once, and a tie to even", T, float16, bfloat16) {
  check_narrowing<T, float>();
  check_narrowing<T, double>();
  check_narrowing<T, long double>();
  check_narrowing<T, std::int16_t>();
  check_narrowing<T, std::int32_t>();
  check_narrowing<T, std::uint32_t>();
  check_narrowing<T, std::int64_t>();
  check_narrowing<T, std::uint64_t>();
}

TEST_CASE_TEMPLATE("every value converts to the other 16-bit type", T, float16, bfloat16) {
  using Other = std::conditional_t<std::same_as<T, float16>, bfloat16, float16>;
  const auto halves = every_value<T>();
  const Tensor<Other, dyn> others = halves;
  int wrong = 0;
  for (unsigned i = 0; i != 65536; ++i) {
    for (const float found : {float{Other(halves(i))}, float{others(i)}}) {
      wrong += are_identical(found, format<Other>.nearest(format<T>.value_of(i))) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("a copy keeps every encoding", T, float16, bfloat16) {
  const auto reversed = eval(every_value<T>()(range({}, {}, -1)));
  int wrong = 0;
  for (int i = 0; i != 65536; ++i) wrong += reversed(i).bits == 65535 - i ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("the limits are those of the format", T, float16, bfloat16) {
  using Limits = std::numeric_limits<T>;
  constexpr Format f = format<T>;
  static_assert(sizeof(T) == 2 && std::is_trivial_v<T> && Limits::is_specialized);
  static_assert(Limits::digits == f.fraction_bits + 1 && Limits::max_exponent == f.bias + 1 &&
                Limits::min_exponent == 2 - f.bias);
  static_assert(T(1 + Limits::epsilon()).bits == T(1).bits + 1);
  CHECK(float{Limits::max()} == f.size_of(f.infinite() - 1));
  CHECK(float{Limits::lowest()} == -Limits::max());
  CHECK(float{Limits::min()} == std::ldexp(1.0, 1 - f.bias));
  CHECK(float{Limits::denorm_min()} == f.size_of(1));
  CHECK(float{Limits::infinity()} == infinity);
  CHECK(std::isnan(Limits::quiet_NaN()));
  CHECK(std::isnan(Limits::signaling_NaN()));
  CHECK(Limits::max_exponent10 == static_cast<int>(std::log10(Limits::max())));
  CHECK(Limits::min_exponent10 == static_cast<int>(std::log10(Limits::min())));
}

TEST_CASE_TEMPLATE("one value computes and streams as a float", T, float16, bfloat16) {
  T x = 1.5;
  x += 2;
  x *= x;
  x -= 0.25F;
  x /= 8;
  CHECK(x * 2 - x == 1.5F);
  CHECK(text(x) == "1.5");
  std::istringstream("-0.375") >> x;
  CHECK(text(x) == "-0.375");
  CHECK(float{x++} == -0.375F);
  CHECK(float{x--} == 0.625F);
  CHECK(float{--x} == -1.375F);
}

TEST_CASE_TEMPLATE("the standard containers and algorithms take them", T, float16, bfloat16) {
  std::vector<T> counts(3);
  std::iota(counts.begin(), counts.end(), T(-1));
  CHECK(counts == std::vector<T>{-1, 0, 1});
  const std::unordered_set<T> seen(counts.begin(), counts.end());
  CHECK(seen.contains(1));
  CHECK(!seen.contains(2));
  CHECK(std::hash<T>{}(-0.0) == std::hash<T>{}(0.0));
}

}  // namespace
}  // namespace weft::test
