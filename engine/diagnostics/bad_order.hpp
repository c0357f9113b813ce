// The checks of the arguments of `topk` and `quantile`.
#pragma once

#include <cstddef>

#include <weft/engine/shape/shape.hpp>

namespace weft::detail {

/// Throws `ValueError` unless `k` is from 0 to the extent of `axis`.
void check_top_count(index_t k, Extents extents, std::size_t axis);

/// Throws `ValueError` unless `q` is from 0 to 1.
void check_quantile(double q);

}  // namespace weft::detail
