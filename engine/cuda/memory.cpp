// The device and its memory, as the templates see them.
#include <memory>
#include <string>
#include <utility>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/tree/residence.hpp>

namespace weft {

bool cuda_available() noexcept { return detail::cuda::has_device(); }

void synchronize() {
  detail::cuda::check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  detail::cuda::Mark::note_device_wait();
}

void synchronize(const Cuda& executor) {
  detail::cuda::Submission submission(detail::cuda::stream_of(executor));
  submission.require_waiting("synchronize");
  submission.wait();
}

namespace detail::cuda {
namespace {

class DeviceBlock final : public Owned {
 public:
  explicit DeviceBlock(std::shared_ptr<Allocation> memory) : allocation_(std::move(memory)) {}

 private:
  std::shared_ptr<Allocation> allocation_;
};

}  // namespace

Buffer allocate(index_t bytes, const Cuda& executor) {
  const std::shared_ptr<Allocation> allocation = Allocation::make(bytes, stream_of(executor));
  return {Owner(new DeviceBlock(allocation)), allocation->data()};
}

void transfer(void* to, const void* from, index_t bytes, const Cuda& executor) {
  if (bytes == 0) return;
  Submission submission(stream_of(executor));
  submission.require_waiting("a copy between the host and the device");
  submission.use(from, false);
  submission.use(to, true);
  submission.copy(to, from, bytes);
  submission.wait();
  submission.finish();
}

void download(void* to, const void* from, index_t bytes) { transfer(to, from, bytes, {}); }

void check_device_pointer(const void* data) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, data), "cudaPointerGetAttributes");
  if (attributes.devicePointer == data) return;
  if (attributes.type == cudaMemoryTypeDevice) {
    throw ValueError("device_view: this memory is on device " + std::to_string(attributes.device) +
                     ", which the current device cannot reach");
  }
  int reaches_host = 0;
  check(cudaDeviceGetAttribute(&reaches_host, cudaDevAttrPageableMemoryAccess, current_device()),
        "cudaDeviceGetAttribute");
  if (reaches_host != 0) return;
  throw ValueError("device_view: the GPU cannot reach this memory; use to_device(view(...))");
}

}  // namespace detail::cuda
}  // namespace weft
