// Joins and scans on the GPU, against the CPU.
#include <array>
#include <cstdint>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("joins run region by region") {
  auto x = random(37, 70);
  auto y = random(37, 70);
  check_bits([](const auto& a) { return roll(a, 1, axis<0>) - 2 * roll(a, -3, axis<1>); }, x);
  check_bits([](const auto& a) { return pad(a, {{1, 2}, {3, 0}}, 9) * 2; }, x);
  check_bits([](const auto& a, const auto& b) { return concat(a, b * 2, axis<1>); }, x, y);
  check_near(1e-5, [](const auto& a, const auto& b) { return sum(roll(a, 1, axis<1>) * b); }, x, y);
  check_effect(0, [](auto& a) { a = roll(a, 5, axis<1>); }, x);
  CHECK(explain(roll(x.device, 1, axis<0>) + y.device).scratch_bytes == 0);
}

TEST_CASE("lazy reshapes and windows") {
  const auto x = random(6, 70);
  check_bits([](const auto& a) { return repeat(a, 2, axis<0>); }, x);
  check_bits([](const auto& a) { return max(windows(a, dim<3>, 2), last); }, x);
}

TEST_CASE("scans, with lines in one chunk and in several levels of them") {
  const std::array<std::array<int, 3>, 5> extents{
      {{1, 1, 1}, {300, 9, 1}, {2, 70001, 1}, {3, 130, 5}, {1, 65, 70}}};
  for (const auto& [outer, length, inner] : extents) {
    auto x = random(outer, length, inner);
    check_near(1e-6, [](const auto& a) { return cumsum(a, axis<1>); }, x);
    check_bits([](const auto& a) { return cumsum(cast<int>(a), axis<1>); }, x);
    check_effect(0, [](auto& a) { a = cummax(a, axis<1>); }, x);
  }
  check_near(1e-6, [](const auto& a) { return logcumsumexp(a); }, random(3, 200));
}

}  // namespace
}  // namespace weft::test
