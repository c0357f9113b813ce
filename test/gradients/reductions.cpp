// The gradients of reductions and normalisations.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("reductions") {
  const auto m = signed_values(5, 37);
  CHECK_VJP(sum(x, axis<0>) + mean(x, axis<0>) * mean(x), m);
  CHECK_VJP(max(x, axis<1>) + min(x, axis<1>) * nanmax(x), m);
  CHECK_VJP(prod(x, axis<0>), m);
  CHECK_VJP(var(x, axis<1>, Correction{1}) + stddev(x, axis<1>), m);
  CHECK_VJP(logsumexp(x, axis<0>, keepdims), m);
  CHECK_VJP(nansum(sqrt(x), axis<1>) + nanmean(log(x), axis<1>), m);
}

TEST_CASE("normalisations") {
  const auto m = signed_values(5, 37);
  CHECK_VJP(softmax(x), m);
  CHECK_VJP(log_softmax(x, axis<0>), m);
  CHECK_VJP2(layer_norm(x) * y, m, signed_values(37));
  CHECK_VJP(rms_norm(x * 2, 0.1), m);
  CHECK_VJP(sum(log_softmax(x)) + sum(layer_norm(x)), m);
}

}  // namespace weft::test
