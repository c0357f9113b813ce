// The pass of a scan.
#pragma once

#include <cstddef>

#include <weft/engine/nodes/computed.hpp>
#include <weft/engine/shape/axis_sets.hpp>
#include <weft/kernels/ops/scans.hpp>

namespace weft::detail {

/// The running value of `Combine` along the axis in `Slot`.
template <class Combine, std::size_t Slot>
struct Scan {
  static constexpr std::size_t slot = Slot;
  static constexpr bool is_unfailing = true;
  const char* name;

  static ScanExtents extents_of(Extents extents) {
    return {count_along(extents, (1U << Slot) - 1), count_along(extents, 1U << Slot),
            count_along(extents, ~1U << Slot)};
  }
};

}  // namespace weft::detail
