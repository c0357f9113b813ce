// This file is compiled for each CPU level, so it includes nothing of PyTorch's.
#include "kernel.hpp"

namespace weft_ops {

template <weft::element T>
void bias_gelu_on_cpu(const Matrix<T>& out, const Matrix<const T>& x, const Vector<const T>& bias,
                      int threads) {
  assign(out, bias_gelu(x, bias), weft::Cpu{.threads = threads});
}

template void bias_gelu_on_cpu(const Matrix<float>&, const Matrix<const float>&,
                               const Vector<const float>&, int);
template void bias_gelu_on_cpu(const Matrix<double>&, const Matrix<const double>&,
                               const Vector<const double>&, int);
template void bias_gelu_on_cpu(const Matrix<weft::float16>&, const Matrix<const weft::float16>&,
                               const Vector<const weft::float16>&, int);
template void bias_gelu_on_cpu(const Matrix<weft::bfloat16>&, const Matrix<const weft::bfloat16>&,
                               const Vector<const weft::bfloat16>&, int);

}  // namespace weft_ops
