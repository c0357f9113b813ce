// Device memory that knows what work is queued on it, and is freed in order after that.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <weft/engine/cuda/runtime/mark.cuh>
#include <weft/kernels/config.hpp>

namespace weft::detail::cuda {

/// One read or write of a buffer, with the point in its stream at which it has ended.
struct Touch {
  std::shared_ptr<Mark> mark;
  bool writes;

  friend bool operator==(const Touch&, const Touch&) = default;
};

using Touches = std::vector<Touch>;

class Allocation {
 public:
  /// Memory that is ready in the order of `stream`. It never belongs to a graph.
  static std::shared_ptr<Allocation> make(index_t bytes, cudaStream_t stream);
  /// The allocation that holds `address`; null for memory that is not weft's. A thread remembers
  /// the answers, so that repeated statements take no lock that other threads want.
  static std::shared_ptr<Allocation> holding(const void* address);
  /// Stands for all the memory that is not weft's, whose bounds are unknown.
  static Allocation& borrowed();
  /// Records work on such memory.
  static void note_borrowed(const std::shared_ptr<Mark>& mark);

  Allocation() = default;
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] int device() const { return device_; }

  /// What must have ended before the memory is read, or before it is written, leaving out the work
  /// on `stream`, if that is given.
  [[nodiscard]] Touches touches_before(bool writes, std::optional<StreamId> stream) const;
  /// Records a new read or write, whose work has been ordered after `awaited`.
  void note(const Touch& touch, const Touches& awaited);

 private:
  std::byte* data_ = nullptr;
  index_t bytes_ = 0;
  int device_ = 0;
  mutable std::mutex mutex_;
  Touches touches_;
};

/// `cudaMallocAsync`, for the current device.
std::byte* allocate_in_order(index_t bytes, cudaStream_t stream);

}  // namespace weft::detail::cuda
