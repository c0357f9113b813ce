// What is known of the processor's caches.
#pragma once

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// The size of the largest cache that one thread can use.
index_t last_level_cache_bytes();

}  // namespace weft::detail
