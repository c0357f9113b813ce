// Random orders.
#pragma once

#include <cstdint>

#include <weft/engine/diagnostics/bad_distribution.hpp>
#include <weft/sampling.hpp>
#include <weft/sorting.hpp>

namespace weft {

/// The numbers from 0 to `n - 1` in a uniformly random order, as lazy `index_t`; `dim<N>` makes the
/// extent static. It takes one stream of `gen`. A negative `n` is a `ShapeError`.
template <detail::extent N>
[[nodiscard]] auto permutation(Generator& gen, N n) {
  detail::check_permutation_length(detail::to_extent(n));
  const auto extents = weft::shape(n);
  const detail::Stream stream = detail::take_stream(gen);
  const auto plane = [&](unsigned number) {
    return detail::as_type<std::uint64_t>(
        detail::wrap_node(detail::random_words(stream.plane(number), extents)));
  };
  // Ties keep their order, so the keys are wide enough to make them rare.
  return weft::argsort((plane(0) << 32) | plane(1));
}

}  // namespace weft
