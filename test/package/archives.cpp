// A user of weft::archives.
#include <cstdlib>

#include <weft/npz.hpp>
#include <weft/safetensors.hpp>
#include <weft/weft.hpp>

int main() {
  save_npz_compressed("weights.npz", named("w", weft::arange<float>(6)));
  const auto w = weft::Npz("weights.npz").load<float, 6>("w");
  save_safetensors("weights.safetensors", named("w", w * 2));
  const auto mapped = weft::Safetensors("weights.safetensors").view<float, weft::dyn>("w");
  return mapped(5) == 10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
