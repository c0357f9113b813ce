// This file is compiled for each CPU level, so it includes nothing of PyTorch's.
#include "kernel.hpp"

namespace weft_ops {

template <weft::element T>
void bias_gelu_on_cpu(const Matrix<T>& out, const Matrix<const T>& x, const Vector<const T>& bias,
                      int threads) {
  assign(out, bias_gelu(x, bias), weft::Cpu{.threads = threads});
}

template <weft::element T>
void gradients_on_cpu(const Matrix<T>& by_x, const Vector<T>& by_bias,
                      const Matrix<const T>& gradient, const Matrix<const T>& x,
                      const Vector<const T>& bias, int threads) {
  const auto [dx, db] = bias_gelu_gradients(gradient, x, bias);
  fuse(weft::Cpu{.threads = threads}, store(by_x, dx), store(by_bias, db));
}

#define WEFT_OPS_INSTANTIATE(T)                                                                    \
  template void bias_gelu_on_cpu(const Matrix<T>&, const Matrix<const T>&, const Vector<const T>&, \
                                 int);                                                             \
  template void gradients_on_cpu(const Matrix<T>&, const Vector<T>&, const Matrix<const T>&,       \
                                 const Matrix<const T>&, const Vector<const T>&, int)

WEFT_OPS_INSTANTIATE(float);
WEFT_OPS_INSTANTIATE(double);
WEFT_OPS_INSTANTIATE(weft::float16);
WEFT_OPS_INSTANTIATE(weft::bfloat16);

}  // namespace weft_ops
