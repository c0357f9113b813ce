#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <utility>

#include <unistd.h>

#include <weft/kernels/cpu/axes.hpp>
#include <weft/kernels/cpu/tiling.hpp>

namespace weft::detail {
namespace {

using Mode = Feed::Mode;

/// Inner axes are joined until a row has this many elements: a shorter one costs more to set up
/// than copying its operands does.
constexpr index_t shortest_row = 128;
/// Short strips let the memory traffic of one kernel overlap the arithmetic of the next.
constexpr index_t strip_elements = 256;
/// The buffers of copied ports should stay in the first-level cache.
constexpr index_t copy_budget_bytes = 16384;
/// Where nothing is copied, the size of a tile only divides the work.
constexpr index_t largest_tile = 65536;
/// A transposed tile reads runs of this many bytes, and writes rows of this many elements.
constexpr index_t transposed_run_bytes = 256;
constexpr index_t transposed_row = 256;

index_t last_level_cache_bytes() {
  static const index_t bytes = [] {
    constexpr index_t typical = index_t{16} << 20U;
#ifdef _SC_LEVEL3_CACHE_SIZE
    // A server reports the sum of all its caches, of which one thread reaches only a part.
    if (const index_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE); reported > 0)
      return std::min(reported, 2 * typical);
#endif
    return typical;
  }();
  return bytes;
}

Mode mode_of(const Port& port, const Tiling& tiling) {
  if (port.kind == Port::Kind::temporary) return Mode::temporary;
  if (port.kind == Port::Kind::counter) return Mode::copied;
  bool is_dense = true;
  bool is_constant = true;
  index_t dense_stride = 1;
  for (std::size_t slot = max_rank; slot-- != tiling.split;) {
    if (tiling.loop.extents[slot] == 1) continue;
    is_dense = is_dense && port.strides[slot] == dense_stride;
    is_constant = is_constant && port.strides[slot] == 0;
    dense_stride *= tiling.loop.extents[slot];
  }
  if (is_dense) return Mode::direct;
  return is_constant ? Mode::splat : Mode::copied;
}

void choose_split(Tiling& tiling) {
  const PerAxis& extents = tiling.loop.extents;
  tiling.split = max_rank - 1;
  while (tiling.split > tiling.first && tiling.inside * extents[tiling.split] < shortest_row) {
    tiling.inside *= extents[tiling.split--];
  }
  // There is such a slot: seven axes of extent 2 already make a row.
  tiling.first = std::min(tiling.first, tiling.split - 1);
}

/// If a copied port is closer together along an outer axis than along its rows, makes that the row
/// axis and returns the port's element size; else 0.
index_t turn_for_transposed_port(Tiling& tiling) {
  for (int index = 0; index != tiling.feeds.count(); ++index) {
    const Port& port = tiling.loop.ports[index];
    if (tiling.feeds[index].mode != Mode::copied || port.kind == Port::Kind::counter) continue;
    const std::size_t closest = closest_slot(port.strides);
    if (closest < tiling.split) {
      swap_slots(tiling.loop, closest, tiling.split - 1);
      return port.type.bytes;
    }
  }
  return 0;
}

void choose_tile(Tiling& tiling, int threads) {
  const Loop& loop = tiling.loop;
  index_t copied_bytes = 0;
  for (int index = 0; index != loop.ports.count(); ++index) {
    if (tiling.feeds[index].mode == Mode::copied) copied_bytes += loop.ports[index].type.bytes;
  }
  index_t tile = copied_bytes == 0 ? largest_tile : copy_budget_bytes / copied_bytes;
  index_t row = tile;
  if (const index_t bytes = turn_for_transposed_port(tiling); bytes != 0) {
    const index_t rows = std::min(transposed_run_bytes / bytes, loop.extents[tiling.split - 1]);
    row = std::max(transposed_row, tile / rows);
    tile = row * rows;
  }
  if (threads > 1) tile = std::min(tile, loop.size() / (8 * index_t{threads}));
  row = std::max(std::min(row, tile), 2 * shortest_row);

  // Whole steps and whole cache lines, where the inner axes allow it.
  const index_t unit = max_step / std::gcd(max_step, tiling.inside);
  const index_t fitting = row / tiling.inside;
  tiling.chunk =
      std::min(fitting >= unit ? fitting / unit * unit : fitting, loop.extents[tiling.split]);
  tiling.rows =
      std::clamp<index_t>(tile / (tiling.chunk * tiling.inside), 1, loop.extents[tiling.split - 1]);
}

/// Whether the loop moves more memory than the caches hold, in rows long enough to align.
bool outgrows_caches(const Tiling& tiling) {
  const Loop& loop = tiling.loop;
  if (tiling.chunk * tiling.inside < 2 * shortest_row) return false;
  double bytes = 0;
  for (int index = 0; index != loop.ports.count(); ++index) {
    const Port& port = loop.ports[index];
    // An aligned row would start in the middle of a step of such a port's buffer.
    if (port.is_stored && tiling.feeds[index].mode == Mode::copied) return false;
    if (port.kind == Port::Kind::memory)
      bytes += static_cast<double>(distinct_elements(loop, port)) * port.type.bytes;
  }
  return bytes > static_cast<double>(last_level_cache_bytes());
}

void choose_streaming(Tiling& tiling) {
  if (!outgrows_caches(tiling)) return;
  for (int index = 0; index != tiling.feeds.count(); ++index) {
    const Port& port = tiling.loop.ports[index];
    if (port.kind != Port::Kind::memory || !port.is_stored || port.is_read) continue;
    tiling.feeds[index].streams = true;
    tiling.step = std::max(tiling.step, cache_line / port.type.bytes);
    if (tiling.streamed < 0) tiling.streamed = index;
  }
  if (tiling.streamed < 0 || tiling.chunk == tiling.loop.extents[tiling.split]) return;

  const Port& port = tiling.loop.ports[tiling.streamed];
  const auto start = static_cast<index_t>(reinterpret_cast<std::uintptr_t>(port.data) % cache_line);
  for (index_t lead = 0; lead != std::min(tiling.chunk, cache_line); ++lead) {
    if ((start + (port.offset + (tiling.chunk - lead) * tiling.inside) * port.type.bytes) %
            cache_line ==
        0) {
      tiling.lead = lead;
      return;
    }
  }
}

void lay_out_buffers(Tiling& tiling) {
  const index_t row = tiling.chunk * tiling.inside;
  for (int index = 0; index != tiling.feeds.count(); ++index) {
    const Port& port = tiling.loop.ports[index];
    Feed& feed = tiling.feeds[index];
    // A splat, or the padded end of a direct row.
    index_t elements = tiling.step;
    if (feed.mode == Mode::temporary) elements = std::min(tiling.strip, round_up(row, tiling.step));
    if (feed.mode == Mode::copied) {
      // The extra step takes a kernel's overrun, and keeps the rows off each other's cache sets.
      elements = round_up(row, tiling.step) + tiling.step;
      if (port.strides[tiling.split - 1] != 0) feed.pitch = elements;
      elements += (tiling.rows - 1) * feed.pitch;
    }
    feed.buffer = tiling.buffer_bytes;
    tiling.buffer_bytes += round_up(elements * port.type.bytes, cache_line);
  }
}

void count_tiles(Tiling& tiling) {
  const std::size_t split = tiling.split;
  tiling.grid = tiling.loop.extents;
  tiling.grid[split] = ceil_div(tiling.grid[split] + tiling.lead, tiling.chunk);
  tiling.grid[split - 1] = ceil_div(tiling.grid[split - 1], tiling.rows);
  for (std::size_t slot = tiling.first; slot <= split; ++slot) tiling.tiles *= tiling.grid[slot];
}

}  // namespace

Tiling::Tiling(Loop unordered, int threads) : loop(std::move(unordered)) {
  first = order_and_merge_axes(loop);
  choose_split(*this);
  for (const Port& port : loop.ports) feeds.push_back({.mode = mode_of(port, *this)});
  for (const Step& each : loop.steps) step = std::max<index_t>(step, each.kernel->step);
  choose_tile(*this, threads);
  choose_streaming(*this);
  strip = loop.steps.size() == 1 ? largest_tile : strip_elements;
  lay_out_buffers(*this);
  count_tiles(*this);
}

}  // namespace weft::detail
