// A user's own reduction, against a plain loop.
#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>

#include <doctest/doctest.h>

#include "reductions/axes.hpp"
#include "reductions/own_reducers.hpp"
#include "support/trials.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

/// On whole numbers below `high`, in rows and columns around each size of pack, run and share.
template <element T, class Function>
void check_reduce(Function function, T identity, Real high) {
  Random random(1);
  for (const Indices& extents : std::vector<Indices>{
           {3, 0}, {0, 3}, {5, 1}, {700, 3}, {9, 31}, {35, 67}, {3, 2200}, {2, 300'001}}) {
    for (int trial = 0; trial != 3; ++trial) {
      const Array array =
          random_array(random, type_of<T>, extents, random_layout(random, 2), 0, high);
      const auto x = array.view<T, 2>();
      if constexpr (std::floating_point<T>) assign(x, floor(x));
      CAPTURE(x.shape());
      CHECK(wrong_rows(eval(reduce(function, identity, x, last)), function, identity, x) == 0);
      CHECK(wrong_rows(eval(reduce(function, identity, x, first)), function, identity,
                       transpose(x)) == 0);
    }
  }
}

TEST_CASE("reduce agrees with a loop") {
  check_reduce<float>(PlusOne{}, -1, 9);
  check_reduce<std::uint8_t>(PlusOne{}, 255, 256);
  check_reduce<std::int64_t>([](auto a, auto b) { return a ^ b; }, 0, 0x1p62L);
  check_reduce<bool>(Agree{}, true, 2);
}

TEST_CASE("reduce takes its identity at run time, and once") {
  const auto x = tensor<int>({{1, 2, 3}, {4, 5, 6}});
  for (const int start : {0, 100, 0, 100}) CHECK(reduce(Plus{}, start, x).item() == start + 21);
  const auto kept = reduce(Plus{}, 0, x * 2, last, keepdims);
  static_assert(std::same_as<decltype(eval(kept)), Tensor<int, 2, 1>>);
  CHECK(values(x - kept) == Values{-11, -10, -9, -26, -25, -24});
  CHECK(reduce(Plus{}, 0, broadcast_to(tensor<int>(3), shape(1000))).item() == 3000);
  CHECK(reduce(PlusOne{}, -1, concat(x, x)).item() == 53);
}

TEST_CASE("reduce computes 16-bit floats in float") {
  const auto total = reduce(Plus{}, 0, ones<bfloat16>(1001));
  static_assert(std::same_as<decltype(total.item()), bfloat16>);
  CHECK(cast<float>(total).item() == 1001);
}

TEST_CASE("reduce has the same bits at any thread count") {
  const auto x = eval(sin(arange<float>(1'000'003)));
  const auto length = reduce([](auto a, auto b) { return hypot(a, b); }, 0, x);
  const float alone = eval(length, Cpu{.threads = 1}).item();
  CHECK(alone == doctest::Approx(std::sqrt(500'001.5)).epsilon(1e-5));
  for (const int threads : {2, 5}) CHECK(eval(length, Cpu{.threads = threads}).item() == alone);
}

TEST_CASE("reduce refuses an integer that does not fit") {
  const auto bytes = ones<std::uint8_t>(4);
  CHECK_THROWS_WITH_AS((void)reduce(Plus{}, 256, bytes), doctest::Contains("reduce"), ValueError);
  CHECK_THROWS_AS((void)reduce([](auto a, auto b) { return (a + b) % 300; }, 0, bytes), ValueError);
}

}  // namespace
}  // namespace weft::test
