#include <weft/engine/cuda/runtime/context.cuh>

namespace weft::detail::cuda {

OutsideCapture::OutsideCapture(cudaStreamCaptureMode mode)
    : mode_(mode), is_set_(succeeded(cudaThreadExchangeStreamCaptureMode(&mode_))) {
  // If the thread was in relaxed mode already, this restores that mode, which is the least strict.
  if (is_set_ && mode_ == cudaStreamCaptureModeRelaxed) {
    is_set_ = !succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  }
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace weft::detail::cuda
