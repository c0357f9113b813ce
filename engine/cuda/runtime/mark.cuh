// Points in streams, for other streams to wait for.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include <weft/engine/cuda/runtime/context.cuh>

namespace weft::detail::cuda {

/// Unlike a handle, this tells the default streams of two threads apart.
using StreamId = unsigned long long;

/// The id of a stream that is not being captured.
StreamId id_of(cudaStream_t stream);

/// A point in a stream. It stays valid if the stream is destroyed.
///
/// A stream of the user's may go at any time, so its mark records an event at once. A default
/// stream can always be reached, so its mark stays *open*: it moves on with the thread's work, and
/// gets an event only when another stream has to wait for it.
class Mark {
 public:
  /// A point after all that is queued on `stream`, whose id this is.
  static std::shared_ptr<Mark> after(cudaStream_t stream, StreamId id);
  /// Says that this thread has waited for all its work on one stream, or on the current device.
  static void note_wait(StreamId id);
  static void note_device_wait();

  Mark(cudaStream_t stream, StreamId id) : stream_(stream), id_(id), device_(current_device()) {}
  Mark(const Mark&) = delete;
  Mark& operator=(const Mark&) = delete;
  ~Mark();

  /// Whether the stream is known to have passed it. This does not wait.
  [[nodiscard]] bool is_reached();
  /// Closes it, and gives its event; null if it is known to be reached. Throws `CudaError` if a
  /// capture stands in the way.
  [[nodiscard]] cudaEvent_t event();
  [[nodiscard]] StreamId stream_id() const { return id_; }

 private:
  friend class OpenMark;

  void record_on(cudaStream_t stream);
  [[nodiscard]] cudaStream_t stream_to_record_on();
  void set_reached();

  cudaStream_t stream_;
  StreamId id_;
  int device_;
  std::atomic<bool> is_open_{true};
  std::atomic<bool> is_wanted_elsewhere_{false};
  std::mutex mutex_;
  cudaEvent_t event_ = nullptr;
  bool is_reached_ = false;
};

}  // namespace weft::detail::cuda
