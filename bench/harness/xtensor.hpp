// xtensor's containers over a problem's buffers.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include <xtensor/xadapt.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>

#include "harness/parallel.hpp"

namespace bench {

/// Row-major elements from `data`. The rank is static, so that this allocates nothing.
template <class T, std::integral... Extents>
auto adapt(T* data, Extents... extents) {
  const std::array shape{static_cast<std::size_t>(extents)...};
  return xt::adapt(+data, static_cast<std::size_t>((extents * ...)), xt::no_ownership(), shape);
}

}  // namespace bench
