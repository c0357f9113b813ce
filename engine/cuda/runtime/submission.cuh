// The work that one call queues on a stream.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <weft/engine/cuda/runtime/allocation.cuh>
#include <weft/engine/cuda/runtime/grid.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail::cuda {

/// Orders its work after that of other streams on the same buffers, and keeps those alive for it.
/// Only `wait` holds up the host, unless the stream is being captured.
class Submission {
 public:
  explicit Submission(cudaStream_t stream);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  /// Finishes what an exception has cut short.
  ~Submission();

  /// Throws `CudaError` if the stream is being captured, since `what` has to wait for it.
  void require_waiting(const char* what) const;

  /// Says that the work reads, or writes, the buffer that holds `address`. Call it before that is
  /// queued.
  void use(const void* address, bool writes);
  /// The same, but if the memory is not weft's own, the work also waits for all of weft's earlier
  /// work on such memory, whose bounds are unknown.
  void use_after_all(const void* address, bool writes);
  /// Memory that lasts as long as the work.
  std::byte* scratch(index_t bytes);

  void launch(const void* entry, const Grid& grid, const void* argument);
  void copy(void* to, const void* from, index_t bytes);
  void clear(void* to, index_t bytes);
  void wait();

  /// Ends the work, without waiting for it.
  void finish();

 private:
  struct Use {
    std::shared_ptr<Allocation> allocation;
    bool writes;
    Touches awaited;
  };

  [[nodiscard]] bool is_captured() const { return !id_; }
  void await(const Touches& touches) const;
  void keep_for_graph(const std::shared_ptr<Allocation>& allocation) const;

  cudaStream_t stream_;
  int device_;
  std::optional<StreamId> id_;  ///< None while the stream is being captured.
  bool borrows_ = false;
  bool is_done_ = false;  ///< Whether the host has waited for all that is queued.
  List<Use, 8> uses_;
  std::vector<std::byte*> scratch_;
};

}  // namespace weft::detail::cuda
