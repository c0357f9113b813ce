// Every layout of operands and destinations against a plain loop. Arrays lie between guard pages,
// with canaries in their gaps. Views have rank 8 throughout, so each formula is one kernel.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

/// One statement with two operands, and the value that it gives at a row and a column.
struct Statement {
  Type out;
  Type a;
  Type b;
  void (*run)(const Array& out, const Array& a, const Array& b, const Cpu& executor);
  Real (*expected)(Real a, Real b, index_t row, index_t column);
};

template <element Out, element A = Out, element B = A>
constexpr Statement difference{
    type_of<Out>, type_of<A>, type_of<B>,
    [](const Array& out, const Array& a, const Array& b, const Cpu& executor) {
      assign(out.view<Out, 8>(), a.view<A, 8>() - b.view<B, 8>(), executor);
    },
    [](Real a, Real b, index_t, index_t) { return a - b; }};

/// Two stages of different widths, of which the first is hoisted where `b` is broadcast.
constexpr Statement staged{
    type_of<bool>, type_of<double>, type_of<std::uint8_t>,
    [](const Array& out, const Array& a, const Array& b, const Cpu& executor) {
      assign(out.view<bool, 8>(), a.view<double, 8>() > b.view<std::uint8_t, 8>() % 7 + 185,
             executor);
    },
    [](Real a, Real b, index_t, index_t) -> Real { return a > std::fmod(b, 7) + 185 ? 1 : 0; }};

/// Operands that are generated rather than read.
constexpr Statement counted{
    type_of<index_t>, type_of<std::int32_t>, type_of<std::int32_t>,
    [](const Array& out, const Array& a, const Array& b, const Cpu& executor) {
      const auto target = out.view<index_t, 8>();
      const auto rows = arange<index_t>(target.shape()[-2])(all, newaxis);
      const auto columns = arange<index_t>(target.shape()[-1]);
      assign(target, a.view<std::int32_t, 8>() * rows - b.view<std::int32_t, 8>() * columns,
             executor);
    },
    [](Real a, Real b, index_t row, index_t column) { return a * row - b * column; }};

constexpr std::array statements{difference<std::uint8_t>,
                                difference<std::int16_t>,
                                difference<float>,
                                difference<double>,
                                difference<std::int16_t, std::uint8_t, double>,
                                staged,
                                counted};

struct Placed {
  Indices extents;
  Layout layout = {};
};

/// An array of whole numbers from `lowest` to `lowest + 126`, which every type holds.
Array random_array(Random& random, Type type, const Placed& placed, index_t lowest) {
  Array array(type, placed.extents, placed.layout);
  std::vector<Real> numbers(static_cast<std::size_t>(array.size()));
  for (Real& number : numbers) number = static_cast<Real>(lowest + pick(random, 127));
  array.write(numbers);
  return array;
}

index_t count_wrong(const Statement& statement, const Array& out, const Array& a, const Array& b) {
  const Indices& extents = out.extents();
  const index_t columns = extents.back();
  const index_t rows = extents.size() > 1 ? extents[extents.size() - 2] : 1;
  const std::vector<Real> left = a.read(extents);
  const std::vector<Real> right = b.read(extents);
  index_t i = 0;
  index_t wrong = 0;
  for (const Real actual : out.read()) {
    if (actual !=
        statement.expected(left.begin()[i], right.begin()[i], i / columns % rows, i % columns)) {
      ++wrong;
    }
    ++i;
  }
  return wrong;
}

void check(const Statement& statement, const Placed& to, const Placed& first, const Placed& second,
           int threads = 1) {
  Random random(1);
  const Array out(statement.out, to.extents, to.layout);
  const Array a = random_array(random, statement.a, first, 127);
  const Array b = random_array(random, statement.b, second, 0);
  INFO(out, " from ", a, " and ", b);
  statement.run(out, a, b, {.threads = threads});
  CHECK(count_wrong(statement, out, a, b) == 0);
  CHECK(out.canaries_live());
}

void check_all(const Placed& out, const Placed& a, const Placed& b, int threads = 1) {
  for (const Statement& statement : statements) check(statement, out, a, b, threads);
}

Layout transposed() { return {.order = {1, 0}}; }

TEST_CASE("contiguous arrays touch nothing before or after them") {
  for (const index_t n : {0, 1, 2, 15, 16, 17, 63, 64, 65, 127, 128, 129, 255, 256, 257, 1000}) {
    for (const bool at_end : {false, true}) {
      const Placed line{{n}, {.at_end = at_end}};
      check_all(line, line, line);
    }
  }
}

TEST_CASE("rows, columns and outer products, of short and long rows") {
  for (const index_t n : {1, 2, 3, 4, 5, 8, 31, 127, 128, 129, 700}) {
    const index_t m = 1500 / n + 3;
    check_all({{m, n}}, {{m, n}}, {{1, n}});
    check_all({{m, n}}, {{m, n}}, {{m, 1}});
    check_all({{m, n}}, {{m, 1}}, {{1, n}});
    check_all({{m, n}}, {{1, 1}}, {{1, n}});
  }
}

TEST_CASE("strided and reversed operands and destinations") {
  for (const index_t step : {-3, -2, -1, 2, 3, 4, 5, 17}) {
    for (const index_t n : {5, 4500}) {
      const Placed strided{{n}, {.steps = {step}}};
      check_all({{n}}, strided, {{n}});
      check_all(strided, {{n}}, {{n}, {.steps = {-1}}});
    }
  }
}

TEST_CASE("transposed operands and destinations") {
  const std::vector<Indices> shapes{{2, 300}, {300, 3},  {4, 4},    {15, 17},
                                    {16, 16}, {33, 130}, {70, 257}, {257, 66}};
  for (const Indices& extents : shapes) {
    check_all({extents}, {extents, transposed()}, {extents});
    check_all({extents, transposed()}, {extents}, {{1, extents[1]}});
  }
}

TEST_CASE("a thread whose first tile is one column wide") {
  for (const index_t rows : {450, 500, 550}) {
    const Indices extents{rows, 257};
    check(counted, {extents}, {extents, transposed()}, {extents}, 3);
  }
}

TEST_CASE("planes to channels and back") {
  for (const index_t channels : {2, 3, 4, 5}) {
    const Indices extents{2, 19, 23, channels};
    const Layout planar{.order = {0, 3, 1, 2}};
    check_all({extents}, {extents, planar}, {{1, 1, 1, channels}});
    check_all({extents, planar}, {extents}, {{2, 1, 1, channels}});
  }
}

TEST_CASE("rank 8, with no two axes that merge") {
  const Indices extents{2, 3, 2, 2, 3, 2, 2, 2};
  check_all({extents}, {extents, {.order = {7, 6, 5, 4, 3, 2, 1, 0}}}, {{2, 1, 2, 1, 3, 1, 2, 1}});
  check_all({extents, {.order = {3, 0, 6, 1, 7, 4, 2, 5}}}, {extents}, {{1, 3, 1, 2, 1, 2, 1, 2}});
}

/// Extents of about `size` elements in all, many of them at the limits of steps and tiles.
Indices random_extents(Random& random, index_t size) {
  Indices extents(static_cast<std::size_t>(1 + pick(random, pick(random, 2) == 0 ? 3 : 8)));
  for (index_t& n : extents) {
    n = pick(random, 2) == 0
            ? 1 + pick(random, 5)
            : pick_from<index_t>(random, {8, 16, 32, 64, 128, 256, 512}) + pick(random, 3) - 1;
    n = std::min(n, size);
    size /= n;
  }
  extents[random() % extents.size()] *= size;
  return extents;
}

Placed random_operand(Random& random, Indices extents) {
  if (pick(random, 2) == 0) {
    for (index_t& n : extents) n = pick(random, 2) == 0 ? 1 : n;
  }
  return {extents, random_layout(random, extents.size())};
}

void check_random_layouts(int rounds, index_t least, index_t most, int threads) {
  Random random(static_cast<std::uint64_t>(most));
  for (int round = 0; round != rounds; ++round) {
    const Indices extents = random_extents(random, least + pick(random, most - least));
    const Placed out{extents, random_layout(random, extents.size())};
    const Placed a = random_operand(random, extents);
    const Placed b = random_operand(random, extents);
    check(statements[random() % statements.size()], out, a, b, threads);
  }
}

TEST_CASE("random layouts within a tile") { check_random_layouts(1500, 1, 1000, 1); }
TEST_CASE("random layouts of many tiles") { check_random_layouts(120, 5000, 30'000, 1); }
TEST_CASE("random layouts on three threads") { check_random_layouts(14, 200'000, 300'000, 3); }

}  // namespace
}  // namespace weft::test
