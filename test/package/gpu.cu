#include <cstdlib>
#include <vector>

#include <weft/cuda.cuh>

#include "scale.hpp"

int main() {
  const std::vector<float> twos(1000, 2);
  const std::vector<float> expected = scale(twos, 3, "scaled.npy");
  const auto on_cpu = weft::view(twos) * 3 + 1;
  if (!allclose(on_cpu, weft::view(expected))) return EXIT_FAILURE;
  if (!weft::cuda_available()) return EXIT_SUCCESS;
  const auto on_gpu = weft::to_device(weft::view(twos)) * 3 + 1;
  return allclose(to_host(on_gpu), on_cpu) ? EXIT_SUCCESS : EXIT_FAILURE;
}
