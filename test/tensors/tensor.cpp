// A tensor is a value, and an expression keeps alive what it reads.
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

using Vector = Tensor<int, dyn>;

static_assert(std::is_nothrow_move_constructible_v<Vector> &&
              std::is_nothrow_move_assignable_v<Vector>);
static_assert(std::same_as<decltype(std::declval<const Vector&>().view()), View<const int, dyn>>);
static_assert(std::same_as<decltype(std::declval<const Vector&>()(all)), View<const int, dyn>>);
static_assert(std::same_as<decltype(std::declval<const Vector&>()(0)), const int&>);

TEST_CASE("a buffer is row-major and aligned to 64 bytes") {
  for (const index_t n : {1, 7, 1 << 20}) {
    const auto t = empty<std::uint8_t>(2, dim<3>, n);
    CHECK(reinterpret_cast<std::uintptr_t>(t.data()) % 64 == 0);
    CHECK((t.strides() == std::array<index_t, 3>{3 * n, n, 1}));
    CHECK(t.size() == 6 * n);
  }
}

TEST_CASE("copies are deep, and moves take the buffer") {
  Vector a = vector_of({1, 2});
  Vector copy = a;
  copy(0) = 9;
  CHECK(values(a) == Values{1, 2});

  const int* const buffer = a.data();
  Vector moved = std::move(a);
  CHECK(moved.data() == buffer);
  const Tensor<int, 2> fixed = std::move(moved);
  CHECK(fixed.data() == buffer);
}

TEST_CASE("a default or moved-from tensor can be assigned to") {
  Vector dynamic;
  const Vector copy = dynamic;
  CHECK(copy.shape() == shape(0));
  dynamic = vector_of({1, 2}) + 1;
  CHECK(values(dynamic) == Values{2, 3});

  Tensor<int, 2> fixed;
  CHECK(values(fixed) == Values{0, 0});
  const auto taken = std::move(fixed);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_THROWS_WITH_AS(fixed + 1, doctest::Contains("moved from"), ValueError);
  fixed = dynamic;
  CHECK(values(fixed) == Values{2, 3});
  CHECK(values(taken) == Values{0, 0});
}

TEST_CASE("assigning the same shape, or a scalar, reuses the buffer") {
  Vector t = vector_of({1, 2});
  const auto earlier = t.view();
  const Vector other = vector_of({5, 6});
  t = t + 1;
  CHECK(values(earlier) == Values{2, 3});
  t = other;
  CHECK(values(earlier) == Values{5, 6});
  t = 7;
  t = std::as_const(t);
  CHECK(values(earlier) == Values{7, 7});
}

TEST_CASE("after a new shape, a move or a swap, earlier views keep the old buffer") {
  Vector t = vector_of({1, 2, 3});
  const auto first = t.view();
  t = t(range(1, {})) + 1;
  const auto second = t.view();
  t = vector_of({8, 9});
  const auto third = t.view();
  Vector other = vector_of({0, 0});
  std::swap(t, other);
  CHECK(values(first) == Values{1, 2, 3});
  CHECK(values(second) == Values{3, 4});
  CHECK(third.data() == other.data());
  CHECK(values(t) == Values{0, 0});
}

TEST_CASE("a shape that does not fit the static extents leaves both sides as they were") {
  auto fixed = tensor<int>({1, 2});
  Vector three = vector_of({3, 4, 5});
  CHECK_THROWS_WITH_AS(fixed = three, "shape (3) does not fit the static shape (2)", ShapeError);
  CHECK_THROWS_AS(fixed = std::move(three), ShapeError);
  CHECK(values(fixed) == Values{1, 2});
  CHECK(values(three) == Values{3, 4, 5});  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("a tensor made from an expression keeps its static extents") {
  const Tensor t = ones<int>(2, dim<3>) + 1;
  static_assert(std::same_as<decltype(t), const Tensor<int, dyn, 3>>);
  CHECK(values(t) == repeated(2, 6));
  const Tensor<double, dyn, dyn> converted = t;
  CHECK(values(converted) == repeated(2, 6));
  const Tensor of_view = t(0);
  CHECK(of_view.data() != t.data());
}

TEST_CASE("rank 0") {
  auto t = tensor<int>(5);
  t() += 1;
  CHECK(t.size() == 1);
  CHECK(t.item() == 6);
  CHECK((t + 1).item() == 7);
}

TEST_CASE("tensors live in containers") {
  std::vector<Vector> list;
  for (int n = 0; n != 5; ++n) list.insert(list.begin(), full<int>(n, n));
  list.erase(list.begin());
  CHECK(values(list.front()) == Values{3, 3, 3});
}

auto scaled_sum(index_t n) {
  const auto a = full<int>(2, n);
  const auto b = full<int>(3, n);
  const int scale = 10;
  return (a + b(range({}, {}, -1))) * scale;
}

TEST_CASE("an expression outlives its operands") {
  for (const index_t n : {3, 100'000}) {
    const auto e = scaled_sum(n);
    const auto in_the_freed_memory = zeros<int>(n);
    CHECK(values(e) == repeated(50, n));
  }
  const auto row = counting<int>(2, 2)(1);
  CHECK(values(row) == Values{2, 3});
}

TEST_CASE("an expression sees later writes to its tensors, but not to its scalars") {
  Vector t = vector_of({1, 2});
  int offset = 10;
  auto e = t + offset;
  t(0) = 5;
  offset = 20;
  CHECK(values(e) == Values{15, 12});
  e = t + offset;
  CHECK(values(e) == Values{25, 22});
}

}  // namespace
}  // namespace weft::test
