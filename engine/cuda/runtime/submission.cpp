#include <algorithm>
#include <atomic>
#include <exception>
#include <string>
#include <utility>

#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/kernels/errors.hpp>

namespace weft::detail::cuda {
namespace {

/// Keeps a buffer alive for as long as a CUDA graph that uses it.
struct Hold {
  std::shared_ptr<Allocation> allocation;
  Hold* next = nullptr;
};

/// The holds of graphs that have been destroyed. The driver's callback may not call CUDA, so it
/// leaves them here, and the next `Submission` releases them.
std::atomic<Hold*> retired_holds{nullptr};

void retire(void* object) {
  auto* hold = static_cast<Hold*>(object);
  hold->next = retired_holds.load();
  while (!retired_holds.compare_exchange_weak(hold->next, hold)) {
  }
}

void release_retired_holds() {
  if (retired_holds.load() == nullptr) return;
  for (Hold* hold = retired_holds.exchange(nullptr); hold != nullptr;) {
    delete std::exchange(hold, hold->next);
  }
}

}  // namespace

Submission::Submission(cudaStream_t stream) : stream_(stream), device_(current_device()) {
  if (!is_capturing(stream)) id_ = id_of(stream);
  release_retired_holds();
}

Submission::~Submission() {
  try {
    finish();
  } catch (const std::exception&) {
    // No event could be recorded, so waiting is the only way to keep the buffers from being freed
    // while the work still uses them.
    succeeded(cudaStreamSynchronize(stream_));
  }
}

void Submission::require_waiting(const char* what) const {
  if (!is_captured()) return;
  throw CudaError(std::string(what) +
                  " has to wait for the GPU, so it cannot be captured in a graph");
}

void Submission::use(const void* address, bool writes) {
  const std::shared_ptr<Allocation> allocation = Allocation::holding(address);
  borrows_ = borrows_ || !allocation;
  const auto covers = [&](const Use& use) {
    return use.allocation == allocation && (use.writes || !writes);
  };
  if (!allocation || std::ranges::any_of(uses_, covers)) return;
  if (allocation->device() != device_) {
    throw CudaError("a tensor is on device " + std::to_string(allocation->device()) +
                    ", but the current device is " + std::to_string(device_));
  }
  Touches earlier = allocation->touches_before(writes, id_);
  await(earlier);
  if (is_captured()) keep_for_graph(allocation);
  uses_.push_back({allocation, writes, std::move(earlier)});
}

void Submission::use_after_all(const void* address, bool writes) {
  use(address, writes);
  if (borrows_) await(Allocation::borrowed().touches_before(/*writes=*/true, id_));
}

void Submission::await(const Touches& touches) const {
  for (const Touch& touch : touches) {
    cudaEvent_t event = touch.mark->event();
    if (event == nullptr) continue;
    if (is_captured()) {
      // A graph cannot depend on work outside it.
      const OutsideCapture outside;
      check(cudaEventSynchronize(event), "cudaEventSynchronize");
    } else {
      check(cudaStreamWaitEvent(stream_, event), "cudaStreamWaitEvent");
    }
  }
}

void Submission::keep_for_graph(const std::shared_ptr<Allocation>& allocation) const {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, &graph), "cudaStreamGetCaptureInfo");
  auto hold = std::make_unique<Hold>(Hold{allocation});
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(&object, hold.get(), &retire, 1, cudaUserObjectNoDestructorSync),
        "cudaUserObjectCreate");
  static_cast<void>(hold.release());  // NOLINT(bugprone-unused-return-value): `retire` gets it.
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) succeeded(cudaUserObjectRelease(object));
  check(retained, "cudaGraphRetainUserObject");
}

std::byte* Submission::scratch(index_t bytes) {
  scratch_.reserve(scratch_.size() + 1);
  return scratch_.emplace_back(allocate_in_order(bytes, stream_));
}

void Submission::launch(const void* entry, const Grid& grid, const void* argument) {
  is_done_ = false;
  void* arguments[]{const_cast<void*>(argument)};
  check(cudaLaunchKernel(entry, dim3(static_cast<unsigned>(grid.blocks)),
                         dim3(static_cast<unsigned>(grid.threads)), arguments,
                         static_cast<std::size_t>(grid.shared_bytes), stream_),
        "cudaLaunchKernel");
}

void Submission::copy(void* to, const void* from, index_t bytes) {
  is_done_ = false;
  const OutsideCapture outside(cudaStreamCaptureModeThreadLocal);
  check(cudaMemcpyAsync(to, from, static_cast<std::size_t>(bytes), cudaMemcpyDefault, stream_),
        "cudaMemcpyAsync");
}

void Submission::clear(void* to, index_t bytes) {
  is_done_ = false;
  check(cudaMemsetAsync(to, 0, static_cast<std::size_t>(bytes), stream_), "cudaMemsetAsync");
}

void Submission::wait() {
  // This mode allows the wait while other threads capture, but not while this one does: the wait
  // would not cover the work that it has captured so far.
  const OutsideCapture outside(cudaStreamCaptureModeThreadLocal);
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  if (id_) Mark::note_wait(*id_);
  is_done_ = true;
}

void Submission::finish() {
  if (id_ && !is_done_ && (borrows_ || !uses_.empty())) {
    const std::shared_ptr<Mark> mark = Mark::after(stream_, *id_);
    for (const Use& use : uses_) use.allocation->note({mark, use.writes}, use.awaited);
    if (borrows_) Allocation::note_borrowed(mark);
  }
  borrows_ = false;
  uses_.clear();
  if (scratch_.empty()) return;
  const OutsideCapture outside;
  while (!scratch_.empty()) {
    std::byte* const data = scratch_.back();
    scratch_.pop_back();
    check(cudaFreeAsync(data, stream_), "cudaFreeAsync");
  }
}

}  // namespace weft::detail::cuda
