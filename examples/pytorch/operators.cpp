// Declares the operators to PyTorch, and implements them for the CPU.
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/grad_mode.h>

#include "kernel.hpp"
#include "operators.hpp"

namespace weft_ops {
namespace {

using weft::dyn;

void run_on_cpu(const at::Tensor& out, const at::Tensor& x, const at::Tensor& bias) {
  with_type_of(x, [&]<weft::element T>(T /*type*/) {
    // The output comes first: to be written, a tensor that is copy-on-write may move.
    const auto result = weft::view<T, dyn, dyn>(out);
    bias_gelu_on_cpu<T>(result, weft::view<const T, dyn, dyn>(x), weft::view<const T, dyn>(bias),
                        at::get_num_threads());
  });
}

void backward_on_cpu(const at::Tensor& by_x, const at::Tensor& by_bias, const at::Tensor& gradient,
                     const at::Tensor& x, const at::Tensor& bias) {
  with_type_of(x, [&]<weft::element T>(T /*type*/) {
    gradients_on_cpu<T>(weft::view<T, dyn, dyn>(by_x), weft::view<T, dyn>(by_bias),
                        weft::view<const T, dyn, dyn>(gradient), weft::view<const T, dyn, dyn>(x),
                        weft::view<const T, dyn>(bias), at::get_num_threads());
  });
}

/// The old `x` is gone after the write, so there can be no gradient.
void in_place_under_autograd(c10::DispatchKeySet keys, at::Tensor& x, const at::Tensor& bias) {
  TORCH_CHECK(!at::GradMode::is_enabled() || !(x.requires_grad() || bias.requires_grad()),
              "bias_gelu_ has no gradient, but an argument requires one; use bias_gelu");
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("weft_ops::bias_gelu_", "")
                             .typed<void(at::Tensor&, const at::Tensor&)>();
  op.redispatch(keys & c10::after_autograd_keyset, x, bias);
}

}  // namespace

// `(a!)` says that an argument is written.
TORCH_LIBRARY(weft_ops, library) {
  library.set_python_module("weft_ops");
  library.def("bias_gelu(Tensor x, Tensor bias) -> Tensor");
  library.def("bias_gelu_(Tensor(a!) x, Tensor bias) -> ()");
  library.def("bias_gelu_backward(Tensor gradient, Tensor x, Tensor bias) -> (Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(weft_ops, CPU, library) { implement<run_on_cpu, backward_on_cpu>(library); }

TORCH_LIBRARY_IMPL(weft_ops, Autograd, library) {
  library.impl("bias_gelu_", &in_place_under_autograd);
}

}  // namespace weft_ops
