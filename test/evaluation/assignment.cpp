// `assign`, the in-place operators and `masked`.
#include <cstdint>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("the source broadcasts to the destination, which keeps its shape") {
  auto t = zeros<int>(2, 3);
  assign(t, vector_of({1, 2, 3}));
  CHECK(values(t) == Values{1, 2, 3, 1, 2, 3});
  t(1) = 7;
  t(all, 0) = vector_of({8, 9});
  CHECK(values(t) == Values{8, 2, 3, 9, 7, 7});
  t(0) = t(1);
  CHECK(values(t) == Values{9, 7, 7, 9, 7, 7});
  CHECK(t.shape() == shape(2, 3));
}

TEST_CASE("an assignment of the wrong shape throws, and writes nothing") {
  auto row = ones<int>(1, 3);
  const auto matrix = counting<int>(2, 3);
  const char* const message =
      "cannot broadcast (2, 3) to (1, 3): axis 0 has extents 2 and 1, in assignment";
  CHECK_THROWS_WITH_AS(assign(row, matrix), message, ShapeError);
  CHECK_THROWS_WITH_AS(row += matrix, message, ShapeError);
  CHECK_THROWS_AS(assign(row, zeros<int>(0, 3)), ShapeError);
  CHECK_THROWS_AS(assign(row, matrix, Cpu{.check_data = false}), ShapeError);
  CHECK(values(row) == Values{1, 1, 1});
}

TEST_CASE("assignment converts as cast does") {
  auto bytes = zeros<std::uint8_t>(4);
  assign(bytes, vector_of({-3.f, 2.9f, 1e9f, float{not_a_number}}));
  CHECK(values(bytes) == Values{0, 2, 255, 0});
  assign(bytes, vector_of({-1, 256, 257, 5}));
  CHECK(values(bytes) == Values{255, 0, 1, 5});
  bytes *= 0.5f;
  CHECK(values(bytes) == Values{127, 0, 0, 2});
  assign(bytes, 1e30);
  CHECK(values(bytes) == repeated(255, 4));
  CHECK_THROWS_AS(assign(bytes, 256), ValueError);
  CHECK_THROWS_AS(bytes += -1, ValueError);
  CHECK(values(bytes) == repeated(255, 4));
}

TEST_CASE("each in-place operator") {
  auto t = vector_of({20, -33});
  const auto operand = vector_of({3, 2});
  const int* const buffer = t.data();
  CHECK(values(t += operand) == Values{23, -31});
  CHECK(values(t -= 1) == Values{22, -32});
  CHECK(values(t *= operand) == Values{66, -64});
  CHECK(values(t /= 5) == Values{13, -12});
  CHECK(values(t <<= operand) == Values{104, -48});
  CHECK(values(t >>= 1) == Values{52, -24});
  CHECK(values(t %= 15) == Values{7, -9});
  CHECK(values(t &= 14) == Values{6, 6});
  CHECK(values(t |= operand) == Values{7, 6});
  CHECK(values(t ^= operand) == Values{4, 4});
  CHECK(t.data() == buffer);
}

TEST_CASE("in-place operators write through named and temporary views") {
  auto t = counting<int>(2, 3);
  const auto column = t(all, 2);
  column += vector_of({10, 20});
  t(0) -= 1;
  CHECK(values(t) == Values{-1, 0, 11, 3, 4, 25});
}

TEST_CASE("masked writes where the mask is true") {
  auto t = counting<int>(2, 3);
  masked(t, t > 3) = -1;
  CHECK(values(t) == Values{0, 1, 2, 3, -1, -1});
  masked(t, vector_of({true, false, true})) = tensor<float>({{7.5f}, {8.5f}});
  CHECK(values(t) == Values{7, 1, 7, 8, -1, 8});
  masked(t(1), vector_of({0, 5, 0})) += 10;
  CHECK(values(t) == Values{7, 1, 7, 8, 9, 8});

  CHECK_THROWS_AS(masked(t, vector_of({true, false})), ShapeError);
  CHECK_THROWS_AS(masked(t(1), vector_of({0, 5, 0})) += vector_of({1, 2}), ShapeError);
  CHECK(values(t) == Values{7, 1, 7, 8, 9, 8});
}

TEST_CASE("a mask and values that overlap the destination are read as they were") {
  for (const index_t n : {6, 200'001}) {
    auto t = counting<int>(n);
    const auto reversed = t(range({}, {}, -1));
    masked(t, (reversed & 3) != 0) = reversed;
    auto expected = counting<int>(n);
    for (index_t i = 0; i != n; ++i) {
      if ((n - 1 - i) % 4 != 0) expected(i) = static_cast<int>(n - 1 - i);
    }
    CHECK(values(t) == values(expected));
  }
}

TEST_CASE("masked keeps the other elements exactly, whatever the type of the values") {
  constexpr std::int64_t odd = (std::int64_t{1} << 60) + 1;
  auto t = vector_of({odd, odd});
  masked(t, vector_of({true, false})) = vector_of({2.5f});
  CHECK(values(t) == Values{2, odd});
}

}  // namespace
}  // namespace weft::test
