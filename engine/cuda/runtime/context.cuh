// The calling thread's standing with the CUDA runtime: its device, and captures of graphs.
#pragma once

#include <weft/engine/cuda/runtime/error.cuh>

namespace weft::detail::cuda {

/// Makes a device current for a while.
class OnDevice {
 public:
  explicit OnDevice(int device) : before_(current_device()), is_other_(device != before_) {
    if (is_other_) check(cudaSetDevice(device), "cudaSetDevice");
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (is_other_) succeeded(cudaSetDevice(before_));
  }

 private:
  int before_;
  bool is_other_;
};

/// Lets this thread use other streams for a while, although it or another is capturing a graph.
/// CUDA would otherwise refuse to allocate, free or wait, and would end the capture.
class OutsideCapture {
 public:
  /// `cudaStreamCaptureModeThreadLocal` passes over the captures of other threads only.
  explicit OutsideCapture(cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed);
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() {
    if (is_set_) succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  }

 private:
  cudaStreamCaptureMode mode_;
  bool is_set_;
};

/// Whether `stream` is being captured into a graph.
bool is_capturing(cudaStream_t stream);

}  // namespace weft::detail::cuda
