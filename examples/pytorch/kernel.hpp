// The statements of the operator and of its gradients, for any floating type, on the CPU or the
// GPU.
#pragma once

#include <weft/grad.hpp>

namespace weft_ops {

/// It is computed in `float` at least, and rounded once.
template <weft::expression X, weft::expression Bias>
auto bias_gelu(const X& x, const Bias& bias) {
  return gelu(x + bias);
}

/// The lazy gradients by `x` and by `bias`, from the one by the result.
template <weft::expression G, weft::expression X, weft::expression Bias>
auto bias_gelu_gradients(const G& gradient, const X& x, const Bias& bias) {
  return vjp([](const auto& a, const auto& b) { return bias_gelu(a, b); }, gradient, x, bias);
}

template <class T>
using Vector = weft::View<T, weft::dyn>;
template <class T>
using Matrix = weft::View<T, weft::dyn, weft::dyn>;

/// Writes the result to `out`, which may be `x`. cpu_kernels.cpp has both functions for each type.
template <weft::element T>
void bias_gelu_on_cpu(const Matrix<T>& out, const Matrix<const T>& x, const Vector<const T>& bias,
                      int threads);

/// Writes the gradients to `by_x` and `by_bias`.
template <weft::element T>
void gradients_on_cpu(const Matrix<T>& by_x, const Vector<T>& by_bias,
                      const Matrix<const T>& gradient, const Matrix<const T>& x,
                      const Vector<const T>& bias, int threads);

}  // namespace weft_ops
