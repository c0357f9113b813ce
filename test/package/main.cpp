#include <cstdlib>
#include <vector>

#include "scale.hpp"

int main() {
  // Enough elements for weft to start its threads.
  const std::vector<float> twos(1'000'000, 2);
  const std::vector<float> sevens(twos.size(), 7);
  return scale(twos, 3, "scaled.npy") == sevens ? EXIT_SUCCESS : EXIT_FAILURE;
}
