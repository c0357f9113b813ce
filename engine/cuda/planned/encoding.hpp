// Writes a launch as the descriptor that its kernel reads.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <weft/engine/cuda/planned/launch.hpp>
#include <weft/kernels/cuda/planned/device_kernel.hpp>

namespace weft::detail::cuda {

/// The device memory of one call.
struct Workspace {
  std::byte* scratch;
  std::span<const index_t> offsets;  ///< Of each buffer in the scratch.
  int* failure;
};

/// The descriptor for `kernel`. Throws whatever the trial of a user's function does.
std::vector<std::byte> encode(const Launch& launch, const DeviceKernel& kernel,
                              const Workspace& workspace);

}  // namespace weft::detail::cuda
