// The part of the CUDA runtime that weft and its tests call, for one device and one host thread at
// a time.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include <cuda_runtime_api.h>

#include "emulator.hpp"
#include "memory.hpp"

using weft::test::emulator;
using Work = std::function<void()>;

// The runtime's own names.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

struct CUuserObject_st {
  void* object;
  cudaHostFn_t destroy;
};

namespace weft::test {

/// What a capture has recorded. A graph, its executable forms and their launches share it.
struct Recording {  // NOLINT(misc-use-internal-linkage): the runtime's own types hold it.
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    for (const Work& work : at_end) work();
  }

  std::vector<Work> steps;
  std::vector<Work> at_end;
};

}  // namespace weft::test

struct CUgraph_st {
  std::shared_ptr<weft::test::Recording> recording = std::make_shared<weft::test::Recording>();
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  unsigned long long id = 0;
  bool is_blocking = false;  ///< Whether it takes turns with the legacy stream.
  std::deque<Work> queued;
  std::size_t finished = 0;
  cudaGraph_t capture = nullptr;
  std::thread::id capturer;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t position = 0;
};

namespace {

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;
bool is_torn_down = false;

struct Device {
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { is_torn_down = true; }

  std::deque<CUstream_st> streams{1};  ///< The first is the legacy default stream.
  cudaError_t fault = cudaSuccess;
  std::map<cudaEvent_t, std::unique_ptr<CUevent_st>> events;
  std::map<void*, CUevent_st> allocated_at;
};

Device& device() {
  // The real runtime may crash if it is called after its exit handler.
  if (is_torn_down) std::abort();
  static Device instance;
  return instance;
}

cudaStream_t new_stream(bool is_blocking) {
  CUstream_st& stream = device().streams.emplace_back();
  stream.id = device().streams.size();
  stream.is_blocking = is_blocking;
  return &stream;
}

/// These are the entry points without `_ptsz`, to which 0 is the legacy stream.
CUstream_st& resolved(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy) return device().streams.front();
  if (stream != cudaStreamPerThread) return *stream;
  thread_local CUstream_st* const own = new_stream(/*is_blocking=*/true);
  return *own;
}

CUevent_st last_queued(CUstream_st& stream) {
  return {&stream, stream.finished + stream.queued.size()};
}

void run_until(CUevent_st point) {
  while (point.stream->finished < point.position) {
    const Work work = std::move(point.stream->queued.front());
    point.stream->queued.pop_front();
    ++point.stream->finished;
    work();
  }
}

/// The point at which new work on `stream` starts. The legacy stream first waits for the blocking
/// ones, and they for it.
CUevent_st end_of(cudaStream_t stream) {
  CUstream_st& own = resolved(stream);
  const CUstream_st* const legacy = &device().streams.front();
  for (CUstream_st& other : device().streams) {
    const bool waits = &own == legacy ? other.is_blocking : own.is_blocking && &other == legacy;
    if (waits && own.capture == nullptr && !other.queued.empty()) {
      own.queued.emplace_back([point = last_queued(other)] { run_until(point); });
    }
  }
  return last_queued(own);
}

bool is_captured(cudaStream_t stream) { return resolved(stream).capture != nullptr; }

/// Whether a capture under way forbids this thread to wait, or to allocate outside it.
bool is_unsafe() {
  const auto forbids = [](const CUstream_st& stream) {
    return stream.capture != nullptr && (thread_mode == cudaStreamCaptureModeGlobal ||
                                         stream.capturer == std::this_thread::get_id());
  };
  return thread_mode != cudaStreamCaptureModeRelaxed &&
         std::ranges::any_of(device().streams, forbids);
}

/// Whether `stream` is the legacy one, and would have to wait for a stream that is being captured.
bool meets_capture(cudaStream_t stream) {
  return &resolved(stream) == &device().streams.front() &&
         std::ranges::any_of(device().streams, [](const CUstream_st& other) {
           return other.is_blocking && other.capture != nullptr;
         });
}

cudaError_t queue(cudaStream_t stream, Work work) {
  CUstream_st& own = resolved(stream);
  if (own.capture != nullptr) {
    own.capture->recording->steps.push_back(std::move(work));
  } else {
    end_of(stream).stream->queued.push_back(std::move(work));
  }
  return device().fault;
}

cudaError_t wait_for(CUevent_st point) {
  if (is_unsafe()) return cudaErrorStreamCaptureUnsupported;
  ++emulator().waits;
  run_until(point);
  weft::test::trim_pool();
  return device().fault;
}

bool can_launch(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes) {
  const int most_threads = static_cast<const weft::test::HostKernel*>(kernel)->most_threads;
  return grid.x != 0 && grid.x <= INT32_MAX && block.x != 0 && block.x % 32 == 0 &&
         std::cmp_less_equal(block.x, most_threads) && shared_bytes <= 49152;
}

}  // namespace

weft::test::Emulator& weft::test::emulator() {
  static Emulator instance;
  return instance;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "an emulated error"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "see the emulator"; }
cudaError_t cudaSetDevice(int number) { return number == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* number) {
  *number = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*number*/) {
  *value = 0;
  return cudaSuccess;
}

// Streams and events.

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = new_stream(/*is_blocking=*/(flags & cudaStreamNonBlocking) == 0);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  *id = resolved(stream).id;
  return is_captured(stream) ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return is_captured(stream) ? cudaErrorStreamCaptureUnsupported : wait_for(end_of(stream));
}

cudaError_t cudaDeviceSynchronize() {
  for (CUstream_st& stream : device().streams) {
    if (const cudaError_t status = cudaStreamSynchronize(&stream)) return status;
  }
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  auto made = std::make_unique<CUevent_st>();
  *event = made.get();
  device().events[*event] = std::move(made);
  ++emulator().events;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  device().events.erase(event);
  --emulator().events;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (stream != nullptr && stream == emulator().foreign_stream)
    return cudaErrorInvalidResourceHandle;
  if (meets_capture(stream)) return device().fault = cudaErrorStreamCaptureImplicit;
  ++emulator().event_calls;
  *event = end_of(stream);
  return is_captured(stream) ? cudaErrorCapturedEvent : cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (is_unsafe()) return cudaErrorStreamCaptureUnsupported;
  return event->stream->finished < event->position ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return wait_for(*event); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (is_captured(stream)) return cudaErrorStreamCaptureIsolation;
  ++emulator().event_calls;
  return queue(stream, [point = *event] { run_until(point); });
}

// Memory.

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* /*pool*/, int /*number*/) { return cudaSuccess; }

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  if (attribute != cudaMemPoolAttrReleaseThreshold) return cudaErrorInvalidValue;
  *static_cast<std::uint64_t*>(value) = emulator().pool.threshold;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  if (attribute != cudaMemPoolAttrReleaseThreshold) return cudaErrorInvalidValue;
  emulator().pool.threshold = *static_cast<const std::uint64_t*>(value);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream) {
  if (!is_captured(stream) && is_unsafe()) return cudaErrorStreamCaptureUnsupported;
  if (emulator().allocations_left == 0) return cudaErrorMemoryAllocation;
  if (emulator().allocations_left > 0) --emulator().allocations_left;
  *data = weft::test::map_device_memory(bytes);
  if (*data == nullptr) return cudaErrorMemoryAllocation;
  device().allocated_at[*data] = end_of(stream);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  const Work unmap = [data] { weft::test::unmap_device_memory(data); };
  if (is_captured(stream)) {
    resolved(stream).capture->recording->at_end.push_back(unmap);
    return cudaSuccess;
  }
  if (is_unsafe()) return cudaErrorStreamCaptureUnsupported;
  queue(stream, [unmap, start = device().allocated_at.at(data)] {
    if (start.stream->finished < start.position) ++emulator().early_frees;
    unmap();
  });
  // A free runs as early as it may, ahead of any work on other streams that it does not wait for.
  run_until(end_of(stream));
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return queue(stream, [=] {
    const weft::test::DeviceAccess access;
    std::memcpy(to, from, bytes);
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return queue(stream, [=] {
    const weft::test::DeviceAccess access;
    std::memset(to, value, bytes);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const bool is_on_device = weft::test::is_device_memory(address);
  *attributes = {};
  attributes->type = is_on_device ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  if (is_on_device && emulator().has_access) attributes->devicePointer = const_cast<void*>(address);
  return cudaSuccess;
}

// Kernels.

cudaError_t cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  if (!can_launch(entry, grid, block, shared_bytes)) return cudaErrorInvalidConfiguration;
  ++emulator().launches;
  const auto* kernel = static_cast<const weft::test::HostKernel*>(entry);
  const auto* first = static_cast<const std::byte*>(arguments[0]);
  const weft::detail::cuda::Grid shape{grid.x, static_cast<int>(block.x),
                                       static_cast<weft::index_t>(shared_bytes)};
  return queue(stream, [kernel, shape, settings = emulator().runner,
                        copy = std::vector(first, first + kernel->argument_bytes)] {
    const weft::test::DeviceAccess access;
    if (!run_grid(*kernel, copy.data(), shape, settings)) device().fault = cudaErrorLaunchFailure;
  });
}

// Graphs.

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, thread_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  resolved(stream).capture = new CUgraph_st;
  resolved(stream).capturer = std::this_thread::get_id();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = std::exchange(resolved(stream).capture, nullptr);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = is_captured(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return meets_capture(stream) ? cudaErrorStreamCaptureImplicit : cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* /*id*/, cudaGraph_t* graph,
                                     const cudaGraphNode_t** /*dependencies*/,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     std::size_t* /*count*/) {
  *graph = resolved(stream).capture;
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* created, void* object, cudaHostFn_t destroy,
                                 unsigned /*count*/, unsigned /*flags*/) {
  *created = new CUuserObject_st{object, destroy};
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t user, unsigned /*count*/) {
  user->destroy(user->object);
  delete user;
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t user, unsigned /*count*/,
                                      unsigned /*flags*/) {
  graph->recording->at_end.emplace_back([user] { cudaUserObjectRelease(user); });
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return queue(stream, [recording = executable->recording] {
    for (const Work& work : recording->steps) work();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
