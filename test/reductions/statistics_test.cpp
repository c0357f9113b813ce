// The edges of the reductions that pass over NaN, of corrections, and of comparing with tolerances.
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include <doctest/doctest.h>

#include "reductions/axes.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("passing over NaN keeps zeros, infinities and the range") {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  constexpr double top = std::numeric_limits<double>::max();
  const auto x = tensor<double>({{gap, 0.1, gap}, {top, gap, top}, {-0.0, gap, 0.0}});
  const auto means = eval(nanmean(x, last));
  CHECK(means(0) == 0.1);
  CHECK(means(1) == top);
  CHECK(std::signbit(eval(nanmin(x, last))(2)));
  CHECK(!std::signbit(eval(nanmax(x, last))(2)));
  CHECK(values(count_nonzero(x, last)) == Values{3, 3, 1});
}

TEST_CASE("passing over NaN in nothing") {
  const auto none = empty<float>(2, 0);
  CHECK(values(nansum(none, last)) == Values{0, 0});
  CHECK(all_of(isnan(nanmean(none, last))).item());
  CHECK_THROWS_WITH_AS((void)nanmax(none, last), doctest::Contains("nanmax"), ShapeError);
}

TEST_CASE("passing over NaN in 16-bit floats") {
  const auto x = eval(cast<float16>(sqrt(tensor<float>({-1, 4, 16}))));
  static_assert(std::same_as<decltype(nanmean(x).item()), float16>);
  static_assert(std::same_as<decltype(count_nonzero(x).item()), index_t>);
  CHECK(float{(nansum(x) + 10 * nanmean(x) + 100 * nanmin(x)).item()} == 236);
}

TEST_CASE("a correction that leaves nothing to divide by") {
  const auto x = tensor<float>({{1, 3}, {2, 2}});
  for (const int too_many : {2, 3}) {
    const auto spread = eval(var(x, last, Correction{too_many}));
    CHECK(std::isinf(spread(0)));
    CHECK(std::isnan(spread(1)));
  }
  CHECK(values(var(x, last, Correction{0})) == Values{1, 0});
  CHECK(std::isnan(var(empty<float>(0), Correction{-1}).item()));
}

TEST_CASE("rms_norm keeps its type, and works in place") {
  auto x = tensor<bfloat16>({{-0x1p100F, 0x1p100F}, {0, 0}});
  static_assert(std::same_as<decltype(eval(rms_norm(x))), decltype(x)>);
  x = rms_norm(x);
  CHECK(values(cast<float>(x)) == Values{-1, 1, 0, 0});
  CHECK(eval(rms_norm(empty<float>(3, 0))).shape() == shape(3, 0));
}

TEST_CASE("isclose compares each pair") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  const auto a = tensor<double>({1, 1.00001, 1.0001, inf, -inf, gap, 1e-9});
  const auto b = tensor<double>({1, 1.000001, 1, inf, inf, gap, 0});
  CHECK(values(isclose(a, b)) == Values{1, 1, 0, 1, 0, 0, 1});
  CHECK(values(isclose(a, 1, 0, 1e-3)) == Values{1, 1, 1, 0, 0, 0, 0});
  const auto wide = tensor<std::int64_t>({{1LL << 60}, {(1LL << 60) + 2}});
  CHECK(values(isclose(wide, transpose(wide), 0, 1)) == Values{1, 0, 0, 1});
}

}  // namespace
}  // namespace weft::test
