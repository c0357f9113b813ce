// Truncates the logits of a `.npy` file for truncation.py: `weft_truncate IN OUT T K P MIN_P`.
#include <cstdio>
#include <exception>
#include <string>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

int main(int count, char** arguments) try {
  if (count != 7) return 2;
  const auto z = weft::load_npy<float, weft::dyn, weft::dyn>(arguments[1]);
  const auto top = keep_top_k(z / std::stof(arguments[3]), std::stol(arguments[4]));
  weft::save_npy(arguments[2],
                 keep_min_p(keep_top_p(top, std::stod(arguments[5])), std::stod(arguments[6])));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
