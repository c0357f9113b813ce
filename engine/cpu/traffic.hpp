// How a loop that outgrows the caches meets memory: what it streams, and what it prefetches.
#pragma once

#include <weft/engine/cpu/caches.hpp>
#include <weft/engine/cpu/tiling.hpp>

namespace weft::detail {

/// Whether the loop moves more memory than the caches hold.
bool outgrows_caches(const Loop& loop, index_t repeats);

/// Chooses the results that are stored past the caches, and aligns the tiles for the first.
void choose_streaming(Tiling& tiling, index_t repeats);

/// The CPU prefetches by itself only while a loop keeps reading. One kernel with several streams
/// does, and asking for them as well slows it down.
void choose_prefetched(Tiling& tiling, const TilingContext& context);

}  // namespace weft::detail
