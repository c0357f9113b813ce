// Tensors, views and shapes as standard ranges.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/values.hpp"

namespace weft::test {
namespace {

static_assert(std::ranges::contiguous_range<Tensor<float, dyn, 3>> &&
              std::ranges::contiguous_range<const Tensor<bool>> &&
              std::ranges::contiguous_range<Shape<dyn, 3>>);
static_assert(std::ranges::random_access_range<View<const float, dyn, dyn>> &&
              std::sortable<View<float, dyn, 3>::iterator> &&
              !std::sortable<View<const float, dyn>::iterator>);
// A view may have gaps, and may be the last owner of its buffer.
static_assert(!std::constructible_from<std::span<const float>, View<float, dyn>&> &&
              !std::ranges::borrowed_range<View<float, dyn>>);
static_assert(!std::ranges::range<decltype(Tensor<float, dyn>() + 1)>);

/// Checks each way to move an iterator against indexing.
void check_iteration(const View<const int, dyn, dyn, dyn>& v) {
  std::vector<const int*> expected;
  for (index_t i = 0; i != v.shape()[0]; ++i) {
    for (index_t j = 0; j != v.shape()[1]; ++j) {
      for (index_t k = 0; k != v.shape()[2]; ++k) expected.push_back(&v(i, j, k));
    }
  }
  const auto address = [](const int& x) { return &x; };
  CHECK(std::ranges::equal(v, expected, {}, address));
  CHECK(std::ranges::equal(v | std::views::reverse, expected | std::views::reverse, {}, address));
  REQUIRE(v.end() - v.begin() == std::ssize(expected));
  for (std::ptrdiff_t n = 0; n != std::ssize(expected); ++n) {
    auto at = v.end() - (v.size() - n);
    CHECK(&v.begin()[n] == expected[static_cast<std::size_t>(n)]);
    CHECK(at < v.end());
    CHECK(std::ranges::equal(at, v.end(), expected.begin() + n, expected.end(), {}, address));
  }
  const auto gap =
      std::ranges::adjacent_find(expected, [](const int* a, const int* b) { return a + 1 != b; });
  CHECK(v.is_contiguous() == (gap == expected.end()));
}

TEST_CASE("a view's iterators go in row-major order, whatever the strides") {
  const auto t = zeros<int>(3, 4, 5);
  check_iteration(t);
  check_iteration(t(range(1, 2), range(1, 3)));
  check_iteration(t(all, range(1, 3)));
  check_iteration(t(range({}, {}, -1), all, range(0, 5, 2)));
  check_iteration(t(all, all, range(2, 3)));
  check_iteration(permute<2, 0, 1>(t));
  check_iteration(broadcast_to(t(0, 0), shape(2, 3, 5)));
  check_iteration(t(all, range(0, 0), range(0, 2)));
  check_iteration({});
}

TEST_CASE("algorithms write through views of any rank") {
  auto t = zeros<int>(3, 3);
  std::iota(t.begin(), t.end(), 1);
  std::ranges::sort(t(all, 0), std::ranges::greater{});
  CHECK(values(t) == Values{7, 2, 3, 4, 5, 6, 1, 8, 9});
  std::ranges::sort(transpose(t));
  CHECK(values(t) == Values{1, 4, 7, 2, 5, 8, 3, 6, 9});
  for (int& x : t(1, 1, ellipsis)) x = 0;
  CHECK(t(1, 1) == 0);
  CHECK(std::span<const int>(t).size() == 9);
}

TEST_CASE("a shape is a range of its extents") {
  const auto s = shape(2, dim<3>, 4);
  CHECK(std::vector(s.begin(), s.end()) == std::vector<index_t>{2, 3, 4});
  CHECK(std::ranges::size(s) == 3);
  CHECK(std::span<const index_t>(s).size() == 3);
  CHECK(std::ranges::empty(shape()));
}

}  // namespace
}  // namespace weft::test
