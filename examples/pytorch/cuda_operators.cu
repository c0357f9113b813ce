// Implements the operators for the GPU.
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <weft/cuda.cuh>

#include "kernel.hpp"
#include "operators.hpp"

namespace weft_ops {
namespace {

using weft::dyn;

void run_on_gpu(const at::Tensor& out, const at::Tensor& x, const at::Tensor& bias) {
  const c10::cuda::CUDAGuard on_its_device(x.device());
  // PyTorch's stream 0 is the legacy one, whatever this file is compiled with.
  const weft::Cuda current{.stream = c10::cuda::getCurrentCUDAStream().stream(),
                           .null_stream = cudaStreamLegacy};
  with_type_of(x, [&]<weft::element T>(T /*type*/) {
    const auto result = weft::device_view<T, dyn, dyn>(out);
    const auto operand = weft::device_view<const T, dyn, dyn>(x);
    assign(result, bias_gelu(operand, weft::device_view<const T, dyn>(bias)), current);
  });
}

}  // namespace

TORCH_LIBRARY_IMPL(weft_ops, CUDA, library) { implement<run_on_gpu>(library); }

}  // namespace weft_ops
