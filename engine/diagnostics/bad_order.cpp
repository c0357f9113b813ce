#include <array>
#include <charconv>
#include <string>

#include <weft/engine/diagnostics/bad_order.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail {

void check_top_count(index_t k, Extents extents, std::size_t axis) {
  if (k >= 0 && k <= extents[axis]) return;
  throw ValueError("topk: k is " + std::to_string(k) + ", but must be from 0 to " +
                   std::to_string(extents[axis]) + ", the extent of axis " + std::to_string(axis) +
                   " of shape " + shape_text(extents));
}

void check_quantile(double q) {
  if (q >= 0 && q <= 1) return;
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size(), q).ptr;
  throw ValueError("quantile: q is " + std::string(text.data(), end) + ", but must be from 0 to 1");
}

}  // namespace weft::detail
