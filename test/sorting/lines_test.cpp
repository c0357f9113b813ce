// Every method of sorting and selecting, for each kind of key, against the standard library.
#include <array>
#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include "reference.hpp"

namespace weft::test::sorting {
namespace {

template <element T>
void check_order(const Lines<T>& x, const Cpu& cpu) {
  const index_t length = x.shape().extents()[1];
  const auto up = sorted_plainly(x, false, length);
  const auto down = sorted_plainly(x, true, length);
  CHECK(same_bits(eval(sort(x, axis<1>), cpu), up.values));
  CHECK(same_bits(eval(argsort(x, axis<1>), cpu), up.positions));
  CHECK(same_bits(eval(sort(x, axis<1>, descending), cpu), down.values));
  CHECK(same_bits(eval(argsort(x, axis<1>, descending), cpu), down.positions));
}

template <element T>
void check_top(const Lines<T>& x, const Cpu& cpu) {
  const auto [outer, length, inner] = x.shape().extents();
  const auto down = sorted_plainly(x, true, length);
  for (const index_t k : {index_t{1}, index_t{7}, index_t{50}, length / 4, length / 2, length}) {
    if (k > length) continue;
    CAPTURE(k);
    const auto top = topk(x, k, axis<1>, cpu);
    bool is_right = top.values.shape().extents() == std::array{outer, k, inner};
    for (index_t plane = 0; is_right && plane != outer; ++plane) {
      const auto agree = [&](const auto& first, const auto& whole) {
        return std::memcmp(first.data() + plane * k * inner, whole.data() + plane * length * inner,
                           static_cast<std::size_t>(k * inner) * sizeof(*first.data())) == 0;
      };
      is_right = agree(top.values, down.values) && agree(top.indices, down.positions);
    }
    CHECK(is_right);
  }
}

/// Whether `actual` is the quantile of a sorted line, to the rounding of its two neighbours.
template <std::floating_point Real, element T>
bool is_quantile(Real actual, double q, const T* line, index_t length, index_t stride) {
  const auto at = [&](index_t rank) { return static_cast<long double>(line[rank * stride]); };
  if (std::isnan(at(length - 1))) return std::isnan(actual);
  const volatile double place = q * static_cast<double>(length - 1);
  const long double fraction = place - std::floor(place);
  const long double lower = at(static_cast<index_t>(std::floor(place)));
  const long double upper = at(static_cast<index_t>(std::ceil(place)));
  if (lower == upper) return actual == static_cast<Real>(lower);
  const long double expected = lower * (1 - fraction) + upper * fraction;
  if (!std::isfinite(expected))
    return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  using Limits = std::numeric_limits<Real>;
  return std::abs(actual - expected) <=
         Limits::epsilon() * (std::abs(lower) + std::abs(upper)) + Limits::denorm_min();
}

template <element T>
void check_quantiles(const Lines<T>& x, const Cpu& cpu) {
  const auto [outer, length, inner] = x.shape().extents();
  const auto up = sorted_plainly(x, false, length);
  for (const double q : {0.0, 0.001, 0.3, 0.5, 0.87, 1.0}) {
    CAPTURE(q);
    const auto result = eval(quantile(x, q, axis<1>), cpu);
    bool is_right = result.size() == outer * inner;
    for (index_t i = 0; is_right && i != outer * inner; ++i) {
      const T* const line = up.values.data() + i / inner * length * inner + i % inner;
      is_right = is_quantile(result.data()[i], q, line, length, inner);
    }
    CHECK(is_right);
  }
}

template <element T>
void check_lines(Pattern pattern, std::array<index_t, 3> extents, int threads) {
  INFO(std::string(detail::element_type_of<T>.name()), ", pattern ", static_cast<int>(pattern),
       ", ", detail::shape_text(extents), ", threads ", threads);
  const auto x = lines_of<T>(pattern, extents[0], extents[1], extents[2]);
  check_order(x, Cpu{.threads = threads});
  check_top(x, Cpu{.threads = threads});
  check_quantiles(x, Cpu{.threads = threads});
}

TEST_CASE_TEMPLATE("lines of every length are in the standard library's stable order", T, bool,
                   std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t, float,
                   double) {
  const std::array<index_t, 3> sizes[] = {{1, 1, 1},   {19, 2, 1},  {3, 7, 13},   {1, 33, 1},
                                          {2, 49, 3},  {9, 128, 1}, {1, 129, 19}, {3, 131, 1},
                                          {1, 700, 2}, {1, 4099, 1}};
  for (const Pattern pattern : patterns) {
    for (const auto& extents : sizes) check_lines<T>(pattern, extents, 1);
  }
}

TEST_CASE("the network sorts every length") {
  for (index_t length = 1; length <= 128; ++length)
    check_order(lines_of<float>(Pattern::random, 9, length, 1), Cpu{});
}

TEST_CASE("threads share one long line") {
  check_lines<float>(Pattern::any_bits, {1, 140001, 1}, 3);
  check_lines<float>(Pattern::random, {1, 100003, 1}, 2);
  check_lines<double>(Pattern::close, {1, 90001, 1}, 5);
  check_lines<std::int32_t>(Pattern::falling, {1, 90001, 1}, 4);
  check_lines<std::uint16_t>(Pattern::few, {1, 50001, 2}, 7);
}

TEST_CASE("threads share many lines") {
  check_lines<float>(Pattern::special, {9001, 5, 1}, 2);
  check_lines<float>(Pattern::random, {301, 300, 1}, 3);
  check_lines<double>(Pattern::any_bits, {2, 301, 101}, 3);
}

TEST_CASE("threads share the search for the largest of one line") {
  for (const Pattern pattern : {Pattern::few, Pattern::comb}) {
    auto x = lines_of<float>(pattern, 1, 800003, 1);
    x.data()[800002] = 1e9F;
    const auto alone = topk(x, 300, axis<1>, Cpu{.threads = 1});
    const auto shared = topk(x, 300, axis<1>, Cpu{.threads = 3});
    CHECK(same_bits(shared.indices, alone.indices));
    CHECK(same_bits(shared.values, alone.values));
    CHECK(same_bits(shared.indices, sorted_plainly(x, true, 300).positions));
  }
}

}  // namespace
}  // namespace weft::test::sorting
