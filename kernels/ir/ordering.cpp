#include <algorithm>

#include <weft/kernels/ir/ordering.hpp>

namespace weft::detail {

QuantilePlace quantile_place(double q, index_t length) {
  using Number = Pack<double, 1>;  // Its product is rounded, as NumPy's is.
  const double place = (Number(q) * Number(std::max<index_t>(length - 1, 0))).part[0];
  const auto rank = static_cast<index_t>(place);
  return {rank, place - static_cast<double>(rank)};
}

}  // namespace weft::detail
