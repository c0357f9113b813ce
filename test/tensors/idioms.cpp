// Ordinary C++ around weft's types.
#include <algorithm>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("the extents of a temporary shape can be looped over and bound") {
  const auto x = zeros<int>(2, dim<3>);
  index_t total = 0;
  for (const index_t extent : x.shape().extents()) total += extent;
  CHECK(total == 5);
  const auto [rows, columns] = x.shape();
  CHECK(rows == 2);
  CHECK(columns == 3);
}

TEST_CASE("clamp on tensors of one type is weft's, beside the standard library's") {
  using std::clamp;
  CHECK(values(clamp(tensor<int>({0, 9}), tensor<int>({1, 1}), tensor<int>({5, 5}))) ==
        Values{1, 5});
  CHECK(clamp(7, 1, 5) == 5);
}

TEST_CASE("let's function may take its value by reference") {
  CHECK(values(let(tensor<int>({1, 2}) + 1, [](auto& v) { return v * v; })) == Values{4, 9});
}

}  // namespace
}  // namespace weft::test
