#include <new>
#include <string>

#include <weft/kernels/cuda/runtime.cuh>
#include <weft/kernels/errors.hpp>

namespace weft::detail::cuda {

bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

void check(cudaError_t status, const char* call) {
  if (succeeded(status)) return;
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  const bool is_absent = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
                         status == cudaErrorStubLibrary;
  throw CudaError(std::string(is_absent ? "there is no usable GPU or driver: " : "") + call +
                  " failed with " + cudaGetErrorName(status) + ": " + cudaGetErrorString(status));
}

bool has_device() noexcept {
  int count = 0;
  return succeeded(cudaGetDeviceCount(&count)) && count > 0;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

}  // namespace weft::detail::cuda
