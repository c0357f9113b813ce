#include <exception>
#include <utility>

#include <weft/engine/cuda/runtime/mark.cuh>
#include <weft/engine/cuda/runtime/per_thread.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::cuda {

/// The mark that a thread has open on one kind of default stream.
class OpenMark {
 public:
  OpenMark() = default;
  OpenMark(const OpenMark&) = delete;
  OpenMark& operator=(const OpenMark&) = delete;
  ~OpenMark() { close(); }

  /// Null if each statement has to record its event.
  std::shared_ptr<Mark> on(cudaStream_t stream, StreamId id) {
    if (mark_ && mark_->id_ == id && mark_->is_open_) return mark_;
    // Another thread reaches this one's stream only by holding up all the blocking streams.
    is_shared_ = is_shared_ || (mark_ && mark_->is_wanted_elsewhere_);
    close();
    if (!is_shared_) mark_ = std::make_shared<Mark>(stream, id);
    return mark_;
  }

  template <std::predicate<StreamId, int> Covers>
  void note_wait(const Covers& covers) const {
    if (mark_ && covers(mark_->id_, mark_->device_)) mark_->set_reached();
  }

 private:
  /// The thread's stream ends with the thread. If this fails, whoever needs the event tries again.
  void close() noexcept {
    const std::shared_ptr<Mark> mark = std::move(mark_);
    if (!mark || mark.use_count() == 1 || is_exiting()) return;
    try {
      static_cast<void>(mark->event());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  std::shared_ptr<Mark> mark_;
  bool is_shared_ = false;
};

namespace {

struct OpenMarks {
  OpenMark per_thread;
  OpenMark legacy;
};

template <std::predicate<StreamId, int> Covers>
void note_wait_where(const Covers& covers) {
  if (const OpenMarks* const marks = per_thread<OpenMarks>()) {
    marks->per_thread.note_wait(covers);
    marks->legacy.note_wait(covers);
  }
}

}  // namespace

StreamId id_of(cudaStream_t stream) {
  StreamId id = 0;
  check(cudaStreamGetId(stream, &id), "cudaStreamGetId");
  return id;
}

std::shared_ptr<Mark> Mark::after(cudaStream_t stream, StreamId id) {
  const bool is_default = stream == cudaStreamPerThread || stream == cudaStreamLegacy;
  if (OpenMarks* const marks = is_default ? per_thread<OpenMarks>() : nullptr) {
    OpenMark& open = stream == cudaStreamLegacy ? marks->legacy : marks->per_thread;
    if (std::shared_ptr<Mark> mark = open.on(stream, id)) return mark;
  }
  auto mark = std::make_shared<Mark>(stream, id);
  mark->record_on(stream);
  return mark;
}

void Mark::note_wait(StreamId id) {
  note_wait_where([id](StreamId own, int /*device*/) { return own == id; });
}

void Mark::note_device_wait() {
  note_wait_where(
      [current = current_device()](StreamId /*id*/, int device) { return device == current; });
}

Mark::~Mark() {
  if (event_ != nullptr && !is_exiting()) succeeded(cudaEventDestroy(event_));
}

bool Mark::is_reached() {
  const std::scoped_lock lock(mutex_);
  return is_reached_ || (event_ != nullptr && succeeded(cudaEventQuery(event_)));
}

cudaEvent_t Mark::event() {
  const std::scoped_lock lock(mutex_);
  if (is_reached_) return nullptr;
  if (event_ == nullptr) {
    const OnDevice owner(device_);
    record_on(stream_to_record_on());
  }
  return event_;
}

/// The legacy stream waits for the default streams of all threads.
cudaStream_t Mark::stream_to_record_on() {
  const bool is_own =
      stream_ == cudaStreamPerThread && !is_capturing(stream_) && id_of(stream_) == id_;
  if (is_own) return stream_;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(cudaStreamLegacy, &status))) {
    throw CudaError(
        "a tensor has work on a default stream, which cannot be waited for while a blocking stream "
        "is captured; call weft::synchronize() on the thread that queued it before the capture "
        "begins");
  }
  is_wanted_elsewhere_ = stream_ == cudaStreamPerThread;
  return cudaStreamLegacy;
}

void Mark::record_on(cudaStream_t stream) {
  // The owner looks at this after it has queued its work, so the event comes after all that it
  // covers.
  is_open_ = false;
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  watch_for_exit();
  const cudaError_t status = cudaEventRecord(event, stream);
  if (status != cudaSuccess) succeeded(cudaEventDestroy(event));
  check(status, "cudaEventRecord");
  event_ = event;
}

void Mark::set_reached() {
  const std::scoped_lock lock(mutex_);
  is_open_ = false;
  is_reached_ = true;
}

}  // namespace weft::detail::cuda
