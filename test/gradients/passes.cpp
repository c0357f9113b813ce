// The gradients of scans, sorts, truncations and matrix products.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("scans") {
  auto m = signed_values(4, 9);
  CHECK_VJP(cumsum(x) + cummax(x, axis<0>) + cummin(x), m);
  CHECK_VJP(logcumsumexp(x), m);
  m(1, 3) = m(2, 0) = m(2, 5) = 0;
  CHECK_VJP(cumprod(x), m);
}

TEST_CASE("order") {
  const auto m = signed_values(4, 10);
  CHECK_VJP(sort(x, axis<0>) * sort(x, descending), m);
  CHECK_VJP(median(x, axis<1>) + quantile(x, 0.3), m);
  CHECK_VJP(softmax(keep_top_k(x, 3)), m);
}

TEST_CASE("matrix products") {
  CHECK_VJP2(matmul(x, y), signed_values(11, 12), signed_values(12, 13));
  CHECK_VJP2(matmul(x, y), signed_values(2, 1, 3, 4), signed_values(5, 4, 2));
  CHECK_VJP2(matmul(x, y), signed_values(11, 12), signed_values(12));
  CHECK_VJP2(matmul(x, y), signed_values(3), signed_values(2, 3, 4));
  CHECK_VJP2(matmul(x, y), signed_values(20, dim<3>), signed_values(dim<3>, dim<2>));
  CHECK_VJP2(tensordot(x, y) + vecdot(x, x)(all, 0, newaxis), signed_values(2, 3, 4),
             signed_values(3, 4, 5));
}

TEST_CASE("a quantile that is rounded to one of its two elements still has both") {
  const auto slope = [](double q, const auto& x) {
    return std::get<0>(grad([q](const auto& v) { return quantile(v, q); }, x));
  };
  check_values(slope(0.625, tensor<float>({1e7F + 1, 0, 1e7F})), {0.25, 0, 0.75});
  check_values(slope(0.875, tensor<float>({1e7F + 1, 0, 1e7F})), {0.75, 0, 0.25});
  check_values(slope(0.5, tensor<float>({1, 0, 1})), {0.5, 0, 0.5});
  check_values(slope(1, tensor<float>({1, 3, 2})), {0, 1, 0});
}

TEST_CASE("missing data that no running product reads adds nothing") {
  const auto first_two = [](const auto& v) { return sum(cumprod(v)(range(0, 2))); };
  check_values(std::get<0>(grad(first_two, tensor<double>({2, 3, std::nan("")}))), {4, 2, 0});
}

}  // namespace weft::test
