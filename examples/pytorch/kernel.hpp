// The one statement of the operator, for any floating type, on the CPU or the GPU.
#pragma once

#include <weft/weft.hpp>

namespace weft_ops {

/// It is computed in `float` at least, and rounded once.
template <weft::expression X, weft::expression Bias>
auto bias_gelu(const X& x, const Bias& bias) {
  return gelu(x + bias);
}

template <class T>
using Vector = weft::View<T, weft::dyn>;
template <class T>
using Matrix = weft::View<T, weft::dyn, weft::dyn>;

/// Writes that to `out`, which may be `x`. cpu_kernels.cpp has it for each type.
template <weft::element T>
void bias_gelu_on_cpu(const Matrix<T>& out, const Matrix<const T>& x, const Vector<const T>& bias,
                      int threads);

}  // namespace weft_ops
