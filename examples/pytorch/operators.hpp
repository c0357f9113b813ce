// The operators, given the functions that run their kernels on some device.
#pragma once

#include <concepts>
#include <tuple>

#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <weft/torch.hpp>

namespace weft_ops {

/// Writes the result for `x` and `bias` to `out`.
using Kernel = void(const at::Tensor& out, const at::Tensor& x, const at::Tensor& bias);

/// Writes the gradients by `x` and by `bias`, from the one by the result.
using GradientKernel = void(const at::Tensor& by_x, const at::Tensor& by_bias,
                            const at::Tensor& gradient, const at::Tensor& x,
                            const at::Tensor& bias);

/// Calls `run` with a value of weft's type for the elements of `x`.
template <std::invocable<float> Run>
void with_type_of(const at::Tensor& x, const Run& run) {
  switch (x.scalar_type()) {
    case at::kFloat:
      return run(float{});
    case at::kDouble:
      return run(double{});
    case at::kHalf:
      return run(weft::float16{});
    case at::kBFloat16:
      return run(weft::bfloat16{});
    default:
      TORCH_CHECK_TYPE(false, "bias_gelu: x must be floating, not ", x.scalar_type());
  }
}

/// PyTorch would silently leave out the derivative of forward mode.
inline void refuse_tangents(const at::Tensor& x, const at::Tensor& bias) {
  TORCH_CHECK(!x._fw_grad(0).defined() && !bias._fw_grad(0).defined(),
              "bias_gelu has no derivative in forward mode");
}

template <Kernel Run>
at::Tensor into_new(const at::Tensor& x, const at::Tensor& bias) {
  refuse_tangents(x, bias);
  at::Tensor out = at::empty(x.sizes(), x.options());
  Run(out, x, bias);
  return out;
}

template <Kernel Run>
void in_place(at::Tensor& x, const at::Tensor& bias) {
  refuse_tangents(x, bias);
  weft::mark_written(x);
  Run(x, x, bias);
}

template <GradientKernel Run>
std::tuple<at::Tensor, at::Tensor> backward(const at::Tensor& gradient, const at::Tensor& x,
                                            const at::Tensor& bias) {
  refuse_tangents(gradient, x);
  at::Tensor by_x = at::empty(x.sizes(), x.options());
  at::Tensor by_bias = at::empty(bias.sizes(), bias.options());
  Run(by_x, by_bias, gradient, x, bias);
  return {by_x, by_bias};
}

template <Kernel Run, GradientKernel RunBackward>
void implement(torch::Library& library) {
  library.impl("bias_gelu", &into_new<Run>);
  library.impl("bias_gelu_", &in_place<Run>);
  library.impl("bias_gelu_backward", &backward<RunBackward>);
}

}  // namespace weft_ops
