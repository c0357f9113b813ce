// New tensors that take their shape and type from an expression.
#include <concepts>
#include <cstdint>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("a tensor like another has its type and its static extents") {
  const auto x = ones<float16>(70, dim<3>);
  static_assert(std::same_as<decltype(empty_like(transpose(x))), Tensor<float16, 3, dyn>>);
  static_assert(std::same_as<decltype(zeros_like<int>(x)), Tensor<int, dyn, 3>>);
  CHECK(empty_like(transpose(x)).shape() == shape(3, 70));
  CHECK(values(cast<float>(full_like(x, 2.5))) == repeated(2.5, 210));
  CHECK(values(zeros_like<int>(x, Cpu{.threads = 1})) == repeated(0, 210));
  CHECK(values(ones_like(x > 2)) == repeated(1, 210));
  CHECK(ones_like<double>(sum(x)).item() == 1);
  CHECK(zeros_like(empty<int>(0, 4)).shape() == shape(0, 4));
}

TEST_CASE("a tensor like an expression does not evaluate it") {
  CHECK(values(ones_like(take(tensor<int>({7}), tensor<int>({5, 6})))) == Values{1, 1});
}

TEST_CASE("full_like refuses an integer that does not fit") {
  CHECK_THROWS_WITH_AS((void)full_like(empty<std::uint8_t>(2), -1), doctest::Contains("full_like"),
                       ValueError);
}

}  // namespace
}  // namespace weft::test
