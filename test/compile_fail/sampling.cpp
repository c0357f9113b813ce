// Samplers whose parameters cannot be right, whatever their values.
#include <weft/weft.hpp>

namespace weft::test {
namespace {

void parameter_too_wide(Generator& gen, const Tensor<float, 3>& p) {
#ifdef FAIL_PARAMETER_TOO_WIDE
  // error: cannot broadcast
  // shows: Shape<3>
  (void)bernoulli(gen, p, shape(10, dim<1>));
#else
  (void)bernoulli(gen, p, shape(10, dim<3>));
#endif
}

void parameter_clashes(Generator& gen, const Tensor<float, 3>& mean) {
#ifdef FAIL_PARAMETER_CLASHES
  // error: cannot broadcast
  // shows: Shape<4>
  (void)normal(gen, mean, 1, shape(dim<4>));
#else
  (void)normal(gen, mean, 1, shape(dim<3>));
#endif
}

}  // namespace
}  // namespace weft::test
