// What an exchange of device memory asks of the CUDA runtime.
#include <string>
#include <utility>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/io/dlpack.hpp>

namespace weft::detail::dlpack {
namespace {

using cuda::succeeded;

class OutlastsWork final : public Owned {
 public:
  explicit OutlastsWork(Owner owner) : owner_(std::move(owner)), device_(cuda::current_device()) {
    cuda::watch_for_exit();
  }

  ~OutlastsWork() override {
    int current = 0;
    if (cuda::is_exiting() || !succeeded(cudaGetDevice(&current))) return;
    if (current != device_) succeeded(cudaSetDevice(device_));
    succeeded(cudaDeviceSynchronize());
    if (current != device_) succeeded(cudaSetDevice(current));
  }

 private:
  Owner owner_;
  int device_;
};

}  // namespace

void check_reachable(Device device, const void* data, const char* operation) {
  const int current = cuda::current_device();
  if (device.type == DeviceType::cuda && device.id != current) {
    throw ValueError(operation + (": the tensor is on device " + std::to_string(device.id)) +
                     ", but the current device is " + std::to_string(current));
  }
  if (data != nullptr) cuda::check_device_pointer(data);
}

Device device_holding(const void* data) {
  if (data == nullptr) return {DeviceType::cuda, cuda::current_device()};
  cudaPointerAttributes attributes{};
  cuda::check(cudaPointerGetAttributes(&attributes, data), "cudaPointerGetAttributes");
  switch (attributes.type) {
    case cudaMemoryTypeDevice:
      return {DeviceType::cuda, attributes.device};
    case cudaMemoryTypeManaged:
      return {DeviceType::cuda_managed};
    case cudaMemoryTypeHost:
      return {DeviceType::cuda_host};
    case cudaMemoryTypeUnregistered:
      break;
  }
  return {DeviceType::cpu};
}

void hand_over(const void* data, bool is_writable, const Cuda* consumer) {
  cuda::Submission submission(cuda::stream_of(consumer == nullptr ? Cuda{} : *consumer));
  if (consumer == nullptr) submission.require_waiting("to_dlpack without a stream");
  if (data != nullptr) submission.use_after_all(data, is_writable);
  if (consumer == nullptr) submission.wait();
  submission.finish();
}

Owner outlasting_work(Owner owner) { return Owner(new OutlastsWork(std::move(owner))); }

}  // namespace weft::detail::dlpack
