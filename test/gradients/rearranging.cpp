// The gradients of slices, joins and gathers.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("the same elements under other indices") {
  const auto m = signed_values(6, 7);
  CHECK_VJP((permute<2, 0, 1>(exp(x))), signed_values(2, 3, 4));
  CHECK_VJP(x(1) * x(-1, 2) + x(all, 0, newaxis), m);
  CHECK_VJP(sin(x)(range(4, 0, -2), range(1, {})), m);
  CHECK_VJP(diff(x) * flip(x, axis<0>)(all, range(1, {})), m);
  CHECK_VJP(diagonal(x, 2), m);
  CHECK_VJP(broadcast_to(x, shape(2, 6, 7)) * tril(x), m);
  CHECK_VJP(reshape(x, 3, -1), m);
  CHECK_VJP(repeat(x, 2, axis<1>) * tile(x, 2, axis<1>), m);
  CHECK_VJP(windows(x, dim<3>, 2, axis<0>), m);
}

TEST_CASE("joins") {
  const auto m = signed_values(6, 7);
  CHECK_VJP2(concat(x, m, square(y)), m, signed_values(2, 7));
  CHECK_VJP2(stack(x, y, axis<1>), m, signed_values(6, 7));
  CHECK_VJP(pad(x, {{1, 2}, {0, 3}}, 5) + pad(x, {{1, 2}, {3, 0}}, Pad::reflect), m);
  CHECK_VJP(roll(x, -9, axis<1>) * x, m);
}

TEST_CASE("gathers") {
  const auto m = signed_values(3, 7);
  const auto rows = tensor<int>({{2, 0}, {-1, 2}});
  const auto each = eval(tensor<int>({6, 0, -2})(all, newaxis));
  CHECK_VJP(take(x, rows), m);
  CHECK_VJP(take(exp(x), rows, axis<1>), m);
  CHECK_VJP(take_along(x, each) * take(x, 1), m);
  CHECK_VJP(take_along(x, argsort(x)), m);
  CHECK_VJP(take(x, std::tuple{rows, rows}), m);
}

}  // namespace weft::test
