// Gathers in whole statements: overlap, bad indices and empty operands.
#include <cstdint>
#include <limits>
#include <string>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/values.hpp"

namespace weft::test {
namespace {

using Vector = Tensor<float, dyn>;
using Positions = Tensor<index_t, dyn>;
using Fixed = const Tensor<float, 2, dyn, 4>&;

static_assert(has_extents<decltype(take(std::declval<Fixed>(), 0, axis<1>)), 2, 4>);
static_assert(
    has_extents<decltype(take(std::declval<Fixed>(), Tensor<int, 5, 6>(), axis<1>)), 2, 5, 6, 4>);
static_assert(
    has_extents<decltype(take_along(std::declval<Fixed>(), Tensor<int, 1, 3, 7>())), 2, 3, 7>);

/// A small result is held back until its indices have passed; for a large one they go first.
constexpr std::array<index_t, 3> sizes{5, 4097, 600'001};

Positions backwards(index_t n) { return counting<index_t>(n)(range({}, {}, -1)); }

std::string out_of_range(const char* operation, index_t index, index_t at, index_t extent) {
  return std::string(operation) + ": index " + std::to_string(index) + " at (" +
         std::to_string(at) + ") is out of range for axis 0, whose extent is " +
         std::to_string(extent);
}

TEST_CASE("a gather may overwrite its source or its indices") {
  for (const index_t n : sizes) {
    Positions indices = backwards(n);
    Vector a = counting<float>(n);
    a = take(a, indices);
    CHECK(values(a) == values(indices));
    put_along(a, indices, a);
    CHECK(values(a) == values(counting<float>(n)));
    indices = take(indices, indices);
    CHECK(values(indices) == values(a));
  }
}

TEST_CASE("fuse gathers from what an earlier statement wrote, and before a later one writes") {
  for (const index_t n : sizes) {
    const Positions indices = backwards(n);
    const Vector source = counting<float>(n);
    Vector a = zeros<float>(n);
    Vector b = zeros<float>(n);
    fuse(store(a, source), store(b, take(a, indices)));
    CHECK(values(b) == values(indices));
    fuse(store(a, take(b, indices)), store(b, source));
    CHECK(values(a) == values(source));
  }
}

TEST_CASE("a bad index is named, and the destination stays as it was") {
  for (const index_t n : sizes) {
    const Vector source = counting<float>(n);
    const Values before = repeated(7, n);
    Vector out = full<float>(7, n);
    Vector other = zeros<float>(n);
    for (const index_t bad : {n, -n - 1, std::numeric_limits<index_t>::min()}) {
      Positions indices = backwards(n);
      indices(-2) = indices(-1) = bad;
      const auto message = [&](const char* name) { return out_of_range(name, bad, n - 2, n); };
      CHECK_THROWS_WITH_AS((void)eval(take(source, indices)), message("take").c_str(), IndexError);
      CHECK_THROWS_WITH_AS(assign(out, take_along(source, indices), {.threads = 3}),
                           message("take_along").c_str(), IndexError);
      CHECK_THROWS_WITH_AS(put_along(out, indices, source), message("put_along").c_str(),
                           IndexError);
      CHECK_THROWS_AS(out += take(source, indices), IndexError);
      CHECK_THROWS_AS(out += max(take(source, indices)), IndexError);
      CHECK_THROWS_AS(fuse(store(other, source), store(out, take(source, indices))), IndexError);
      CHECK_THROWS_AS(fuse(store(out, take(source, indices)), store(other, source)), IndexError);
      CHECK(values(out) == before);
    }
  }
}

TEST_CASE("a fuse that throws has done no store without those before it") {
  for (const index_t n : {index_t{5}, index_t{200'000}}) {
    const Vector source = ones<float>(n);
    Vector first = zeros<float>(n);
    Vector second = zeros<float>(n + 1);
    Vector failing = zeros<float>(2);
    Vector last = zeros<float>(n);
    const Positions bad = vector_of<index_t>({0, n + 1});
    // The first store could wait for the last, which has its operand.
    CHECK_THROWS_AS(fuse(store(first, source * 2), store(second, second + 2),
                         store(failing, take(second, bad)), store(last, source * 3)),
                    IndexError);
    CHECK(min(first).item() >= max(second).item());
    CHECK(max(last).item() == 0);
  }
}

TEST_CASE("a tensor keeps its shape when a gather of another shape fails") {
  Vector out = vector_of<float>({7});
  CHECK_THROWS_AS(out = take(counting<float>(3), vector_of<index_t>({0, 3})), IndexError);
  CHECK(values(out) == Values{7});
}

TEST_CASE("the error is that of the index which failed") {
  const Vector source = counting<float>(3);
  const Positions bad = vector_of<index_t>({0, 5});
  Vector out = zeros<float>(2);

  SUBCASE("not of indices that an earlier statement has replaced") {
    Positions indices = vector_of<index_t>({0, 1});
    const Positions table = vector_of<index_t>({80, 90});
    CHECK_THROWS_WITH(fuse(store(indices, take(table, indices)), store(out, take(source, bad))),
                      out_of_range("take", 5, 1, 3).c_str());
  }
  SUBCASE("also when a gather gives the indices") {
    CHECK_THROWS_WITH(out = take(source, take(backwards(4), bad)),
                      out_of_range("take", 5, 1, 4).c_str());
  }
}

TEST_CASE("a huge unsigned index does not count from the end") {
  const auto indices = vector_of<std::uint64_t>({std::numeric_limits<std::uint64_t>::max()});
  CHECK_THROWS_WITH_AS((void)eval(take(counting<float>(3), indices)),
                       doctest::Contains("18446744073709551615"), IndexError);
}

TEST_CASE("without checks, a bad index stays inside its operand") {
  constexpr Cpu unchecked{.check_data = false};
  const Array array(type_of<float>, {3});
  array.write({4, 5, 6});
  const auto x = array.view<float, 1>();
  const Positions indices = vector_of<index_t>({-1, 3, -4, std::numeric_limits<index_t>::max()});
  CHECK(values(eval(take(x, indices), unchecked)) == Values{6, 4, 4, 4});
  put_along(x, indices, 9, axis<0>, unchecked);
  CHECK(values(x) == Values{9, 5, 9});
  CHECK(array.canaries_live());
}

TEST_CASE("empty sources and empty indices") {
  Vector nothing = empty<float>(0);
  const Positions none = empty<index_t>(0);
  CHECK(eval(take(counting<float>(3), none)).shape() == shape(0));
  CHECK(eval(take(nothing, none)).shape() == shape(0));
  CHECK_NOTHROW(put_along(nothing, none, 1));
  CHECK_THROWS_AS((void)take(nothing, backwards(1)), IndexError);
  CHECK_THROWS_AS(put_along(nothing, backwards(1), 1), IndexError);
}

TEST_CASE("a scalar index, and a source that is not stored") {
  CHECK(values(take(counting<float>(2, 3), -1, axis<1>)) == Values{2, 5});
  CHECK(values(take(arange<index_t>(10, 20), backwards(3))) == Values{12, 11, 10});
  CHECK(values(take(broadcast_to(tensor<float>(4), shape(9)), backwards(2))) == Values{4, 4});
}

TEST_CASE("shapes that do not fit are refused") {
  auto x = counting<float>(2, 3);
  CHECK_THROWS_WITH_AS((void)take_along(x, zeros<index_t>(3, 3)), doctest::Contains("take_along"),
                       ShapeError);
  CHECK_THROWS_AS(put_along(x, zeros<index_t>(2, 2), x), ShapeError);
  CHECK_THROWS_AS(put_along(strided_view(x.data(), shape(2, 3), {0, 1}), zeros<index_t>(2, 3), x),
                  ShapeError);
  CHECK(values(x) == Values{0, 1, 2, 3, 4, 5});
}

}  // namespace
}  // namespace weft::test
