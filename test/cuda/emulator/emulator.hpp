// A GPU for machines that have none. runtime.cpp stands in for the CUDA runtime at link time, so
// all of weft::cuda runs as it is, and this header stands in for the one `__global__` function.
//
// Work runs as late as CUDA allows, and device memory is out of the host's reach meanwhile.
#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

#include "fibers.hpp"

namespace weft::test {

/// The bytes of the device's memory pool.
struct Pool {
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;   ///< Those in use, and those that are free but still mapped.
  std::uint64_t threshold = 0;  ///< How many may stay reserved at a synchronisation.
};

/// What the emulator has seen, and how it is to behave.
struct Emulator {
  RunnerSettings runner;
  Pool pool;
  index_t launches = 0;
  index_t waits = 0;        ///< The calls that would hold up the host.
  index_t allocations = 0;  ///< Those that have not been freed.
  index_t events = 0;       ///< Those that have not been destroyed.
  index_t event_calls = 0;  ///< The records of events, and the waits of streams for them.
  index_t early_frees = 0;  ///< Those that ran before their allocation, in the order of streams.
  bool has_access = true;   ///< If not, device memory seems to be another GPU's.
  /// How many more allocations succeed; all if it is negative.
  index_t allocations_left = -1;
  /// A stream that seems to be another GPU's, so that no event can be recorded on it.
  cudaStream_t foreign_stream = nullptr;
};

Emulator& emulator();

}  // namespace weft::test

template <class Body>
const void* weft::detail::cuda::entry_point() {
  using Arguments = typename Body::Arguments;
  static constexpr test::HostKernel kernel{
      [](const void* arguments, const test::FiberThread& thread) {
        Body::run(*static_cast<const Arguments*>(arguments), thread);
      },
      sizeof(Arguments), Body::most_threads};
  return &kernel;
}
