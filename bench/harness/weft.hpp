// weft, for the files that hold its forms.
#pragma once

#include <concepts>

#include <weft/weft.hpp>

#include "harness/entry.hpp"

namespace bench {

using weft::all;
using weft::range;
using weft::view;

/// A preallocated intermediate result. The view keeps its tensor alive.
template <std::integral... Extents>
auto temporary(Extents... extents) {
  return weft::empty<float>(extents...).view();
}

}  // namespace bench
