// A GPU thread retries by itself, and the CPU gathers the rejected lanes. Both give the same bits.
#include <cstdint>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("gamma and beta have the CPU's bits, on both sides of concentration 1") {
  const auto a = random_between(0.001, 3, 20, 130);
  for (const Range columns : {range({}, {}), range({}, {}, -3)}) {
    check_bits(
        [&](const auto& x) {
          Generator gen(1);
          return gamma(gen, x, x.shape())(all, columns);
        },
        a);
  }
  check_bits(
      [](const auto& x) {
        Generator gen(2);
        return beta<double>(gen, x, 0.7, x.shape());
      },
      a);
}

TEST_CASE("poisson and binomial have the CPU's values, by inversion and by rejection") {
  const auto p = random_between(0, 1, 20, 130);
  for (const double scale : {40.0, 1e9}) {
    check_bits(
        [&](const auto& x) {
          Generator gen(3);
          return poisson(gen, x * scale, x.shape());
        },
        p);
    check_bits(
        [&](const auto& x) {
          Generator gen(4);
          return binomial<std::int32_t>(gen, 2 * scale, x, x.shape());
        },
        p);
  }
}

TEST_CASE("a bad rate leaves the destination as it was, and unchecked it still gives a draw") {
  const auto draw = [](auto& out, auto& rate) {
    Generator gen(5);
    assign(out, poisson(gen, rate, out.shape()));
  };
  auto out = random(9, 101);
  auto rate = random_between(0, 50, 9, 101);
  rate.host(-1, 17) = -1;
  rate.device = to_device(rate.host);
  check_failure(draw, out, rate);

  Generator gen(5);
  assign(out.device, poisson(gen, rate.device, out.device.shape()), Cuda{.check_data = false});
  CHECK(out.device(-1, 17).item() == 0);
}

}  // namespace
}  // namespace weft::test
