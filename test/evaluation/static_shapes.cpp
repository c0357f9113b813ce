// Cheap formulas on small static shapes, which run as straight-line code.
#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

/// Ordinary values, among zeros, extremes and, for floats, subnormals and infinities.
template <element T>
Tensor<T, dyn> mixed(index_t count, unsigned seed) {
  using Limits = std::numeric_limits<T>;
  const std::array special{T{}, Limits::max(), Limits::lowest(), Limits::denorm_min(),
                           Limits::infinity()};
  std::mt19937 random(seed);
  auto result = empty<T>(count);
  for (index_t i = 0; i != count; ++i) {
    const auto ordinary = static_cast<T>(static_cast<float>(random() % 10'000) / 97);
    result(i) = random() % 4 == 0 ? special[random() % special.size()] : ordinary;
  }
  return result;
}

/// Compares `formula` on each static size with the same on a dynamic one, and checks that nothing
/// past the end is written.
template <element In, element Out, index_t... Sizes, class Formula>
void check_sizes(const Formula& formula) {
  constexpr index_t room = 65;
  for (unsigned seed = 0; seed != 60; seed += 3) {
    const auto a = mixed<In>(room, seed);
    const auto b = mixed<In>(room, seed + 1);
    const auto check = [&](auto size) {
      auto actual = mixed<Out>(room, seed + 2);
      auto expected = actual;
      const auto e = formula(view(a.data(), size), view(b.data(), size));
      assign(view(actual.data(), size), e);
      const index_t n = size;
      assign(view(expected.data(), n), formula(view(a.data(), n), view(b.data(), n)));
      CHECK(values(actual) == values(expected));
    };
    (check(dim<Sizes>), ...);
  }
}

TEST_CASE("a static size gives the values of a dynamic one") {
  const auto arithmetic = [](const auto& a, const auto& b) { return a * b + a / 2; };
  const auto choice = [](const auto& a, const auto& b) { return where(a < b, a - b, b / a); };
  check_sizes<float, float, 1, 3, 16, 31, 64>(arithmetic);
  check_sizes<double, float, 7>(choice);
  check_sizes<float, std::int16_t, 9>(choice);
  check_sizes<std::int64_t, std::int64_t, 7>(choice);
  check_sizes<std::uint8_t, std::uint8_t, 49>(arithmetic);
  check_sizes<float16, float16, 25>(arithmetic);
  check_sizes<bfloat16, bfloat16, 57>(arithmetic);
  check_sizes<float, bool, 17>([](const auto& a, const auto& b) { return a < b || a == 0; });
}

TEST_CASE("nothing is contracted, even where the compiler knows the operands") {
  const auto filled = [](float x) { return tensor<float>({x, x, x, x, x}); };
  const float near_one = 1 + 0x1p-23F;
  const auto a = filled(near_one);
  CHECK(values(a * a - (1 + 0x1p-22F)) == repeated(0, 5));
  const auto tiny = filled(0x1p-149F);
  CHECK(values(tiny / 2 + tiny) == repeated(0x1p-149, 5));
  const auto huge = filled(0x1p127F);
  CHECK(values(huge + huge - huge) == repeated(infinity, 5));
}

#ifdef __x86_64__
__attribute__((target("fma"), noinline)) void square_less(Tensor<float, 5>& x, float amount) {
  assign(x, x * x - amount);
}

TEST_CASE("nor in a function that has FMA by its own attribute") {
  if (!__builtin_cpu_supports("fma")) return;
  auto x = full<float>(1 + 0x1p-23F, dim<5>);
  square_less(x, 1 + 0x1p-22F);
  CHECK(values(x) == repeated(0, 5));
}

#ifndef __clang__
__attribute__((target("arch=nocona"))) void twice_plus_one(Tensor<float, 5>& x) {
  x = x * 2;
  x += 1;
}

TEST_CASE("a function may be compiled for another processor than its file") {
  auto x = ones<float>(dim<5>);
  twice_plus_one(x);
  CHECK(values(x) == repeated(3, 5));
}
#endif
#endif

struct Place {
  index_t start;
  std::array<index_t, 2> strides;

  [[nodiscard]] std::size_t at(index_t row, index_t column) const {
    return static_cast<std::size_t>(start + row * strides[0] + column * strides[1]);
  }
};

TEST_CASE("any strides, broadcasts and overlap give what a copy of the operands would") {
  constexpr Shape<3, 3> square;
  const std::vector<Place> outputs{{20, {3, 1}}, {21, {3, 1}},   {20, {1, 3}},
                                   {40, {3, 1}}, {28, {-3, -1}}, {18, {8, 2}}};
  auto inputs = outputs;
  inputs.push_back({22, {0, 1}});
  inputs.push_back({24, {0, 0}});
  for (const Place& to : outputs) {
    for (const Place& from : inputs) {
      std::array<int, 50> memory{};
      for (std::size_t i = 0; i != memory.size(); ++i) memory[i] = static_cast<int>(i * i);
      const auto before = memory;
      auto expected = memory;
      for (index_t i = 0; i != 3; ++i) {
        for (index_t j = 0; j != 3; ++j) {
          expected[to.at(i, j)] = before[to.at(i, j)] * 2 - before[from.at(i, j)] +
                                  before[from.at(0, j)] * before[to.at(i, 0)];
        }
      }
      const auto y = strided_view(memory.data() + to.start, square, to.strides);
      const auto x = strided_view(memory.data() + from.start, square, from.strides);
      const auto row = x(0);
      const auto column = y(all, 0, newaxis);
      assign(y, y * 2 - x + row * column);
      CHECK(memory == expected);

      // Without a broadcast, row-major operands are read where they lie.
      memory = before;
      for (index_t i = 0; i != 9; ++i)
        expected[to.at(i / 3, i % 3)] = -before[from.at(i / 3, i % 3)];
      assign(y, -x);
      CHECK(memory == expected);
    }
  }
}

TEST_CASE("static tensors take masks, updates and scalars, and trees keep them alive") {
  auto t = tensor<int>({{1, -2}, {-3, 4}});
  masked(t, t < 0) = t * t;
  CHECK(values(t) == Values{1, 4, 9, 4});
  t += transpose(t);
  CHECK(values(t) == Values{2, 13, 13, 8});
  const auto doubled = [&] {
    const auto local = eval(t + 1);
    return local + local - 2;
  }();
  t = 7;
  t = doubled - t;
  CHECK(values(t) == Values{-3, 19, 19, 9});
  CHECK((tensor<int>(5) * 2).item() == 10);
}

TEST_CASE("a static statement is refused for the same causes, before it writes") {
  std::array memory{1, 2, 3, 4};
  const auto x = view(memory, dim<2>, dim<2>);
  const auto folded = strided_view(memory.data(), x.shape(), {1, 1});
  CHECK_THROWS_WITH_AS(assign(folded, x + 1), doctest::Contains("overlap itself"), ShapeError);
  CHECK_THROWS_AS(assign(x, x + 1, Cpu{.threads = -1}), ValueError);
  CHECK_THROWS_AS(assign(x, x + vector_of({1, 2, 3})), ShapeError);
  CHECK_THROWS_AS(assign(x(0), take(x(1), tensor<int>({0, 2}), axis<0>) + 1), IndexError);
  CHECK(memory == std::array{1, 2, 3, 4});
}

}  // namespace
}  // namespace weft::test
