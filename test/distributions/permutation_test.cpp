// permutation: its documented values, and that all orders are equally likely.
#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <vector>

#include "sampling/reference.hpp"
#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("a permutation is the order of its stream's keys, on any number of threads") {
  for (const index_t n : {0, 1, 2, 17, 1000, 70'001}) {
    CAPTURE(n);
    Generator gen(5, 2);
    gen.discard(3);
    const auto order = permutation(gen, n);
    CHECK(gen.position() == 4);
    const PlainStream stream(5, 2, 3);
    std::vector<std::uint64_t> keys;
    std::vector<index_t> expected;
    for (index_t i = 0; i != n; ++i) {
      keys.push_back(stream.bits(i));
      expected.push_back(i);
    }
    std::ranges::sort(expected, {},
                      [&](index_t i) { return std::pair(keys[static_cast<std::size_t>(i)], i); });
    CHECK(elements(eval(order, Cpu{.threads = 1})) == expected);
    CHECK(elements(eval(order, Cpu{.threads = 3})) == expected);
  }
}

TEST_CASE("all 24 orders of four are equally likely") {
  Generator gen(1);
  std::vector<index_t> codes;
  for (int i = 0; i != 6000; ++i) {
    const Tensor<index_t, 4> order = permutation(gen, dim<4>);
    codes.push_back(((order(0) * 4 + order(1)) * 4 + order(2)) * 4 + order(3));
  }
  std::vector<double> weights(256);
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  for (bool has_more = true; has_more; has_more = std::ranges::next_permutation(order).found) {
    weights[((order[0] * 4 + order[1]) * 4 + order[2]) * 4 + order[3]] = 1;
  }
  CHECK(fits(codes, weights));
}

TEST_CASE("a permutation shuffles rows, also in place") {
  Generator gen(2);
  const auto order = permutation(gen, 300);
  const auto stored = eval(order);
  const Rows<> before = noise(300, 7, 0, 1);
  Rows<> x = before;
  x = take(x, order, axis<0>);
  for (index_t i = 0; i != 300; ++i) CHECK(x(i, 6) == before(stored(i), 6));
}

TEST_CASE("a negative length is refused, and takes no stream") {
  Generator gen(3);
  check_throws<ShapeError>({"permutation", "-2", "negative"}, [&] { (void)permutation(gen, -2); });
  CHECK(gen.position() == 0);
}

}  // namespace
}  // namespace weft::test
