// The launches of a scatter on the GPU.
#pragma once

#include <weft/engine/cuda/execute.cuh>
#include <weft/kernels/cuda/scatter.hpp>
#include <weft/kernels/ir/scatter.hpp>

namespace weft::detail::cuda {

/// Each way to run a plan whose arrays are on the device. kernels/cuda/scatter.hpp describes them.
class ScatterLaunches {
 public:
  /// `entry` runs a `ScatterBody`.
  ScatterLaunches(const Scatter& plan, const Cuda& executor, const void* entry)
      : plan_(plan), stream_(stream_of(executor)), entry_(entry) {}

  void in_order() const;
  void by_bids() const;

  /// How many lines differ in their positions.
  [[nodiscard]] index_t key_rows() const;
  /// Copies the positions of each of those to a row of `keys`.
  void write_keys(index_t* keys) const;
  /// `order` is the stable `argsort` of each row of `keys`.
  void by_runs(const index_t* keys, const index_t* order) const;

 private:
  Scatter plan_;
  cudaStream_t stream_;
  const void* entry_;
};

}  // namespace weft::detail::cuda
