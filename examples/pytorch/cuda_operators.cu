// Implements the operators for the GPU.
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <weft/cuda.cuh>

#include "kernel.hpp"
#include "operators.hpp"

namespace weft_ops {
namespace {

using weft::dyn;

/// PyTorch's stream 0 is the legacy one, whatever this file is compiled with.
weft::Cuda current_stream() {
  return {.stream = c10::cuda::getCurrentCUDAStream().stream(), .null_stream = cudaStreamLegacy};
}

void run_on_gpu(const at::Tensor& out, const at::Tensor& x, const at::Tensor& bias) {
  const c10::cuda::CUDAGuard on_its_device(x.device());
  with_type_of(x, [&]<weft::element T>(T /*type*/) {
    const auto result = weft::device_view<T, dyn, dyn>(out);
    const auto operand = weft::device_view<const T, dyn, dyn>(x);
    assign(result, bias_gelu(operand, weft::device_view<const T, dyn>(bias)), current_stream());
  });
}

void backward_on_gpu(const at::Tensor& by_x, const at::Tensor& by_bias, const at::Tensor& gradient,
                     const at::Tensor& x, const at::Tensor& bias) {
  const c10::cuda::CUDAGuard on_its_device(x.device());
  with_type_of(x, [&]<weft::element T>(T /*type*/) {
    const auto [dx, db] = bias_gelu_gradients(weft::device_view<const T, dyn, dyn>(gradient),
                                              weft::device_view<const T, dyn, dyn>(x),
                                              weft::device_view<const T, dyn>(bias));
    // Each gets a nest. In one fuse they would go to the planner, which is slow on a GPU.
    assign(weft::device_view<T, dyn, dyn>(by_x), dx, current_stream());
    assign(weft::device_view<T, dyn>(by_bias), db, current_stream());
  });
}

}  // namespace

TORCH_LIBRARY_IMPL(weft_ops, CUDA, library) { implement<run_on_gpu, backward_on_gpu>(library); }

}  // namespace weft_ops
