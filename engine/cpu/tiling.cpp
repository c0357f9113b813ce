#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include <weft/engine/cpu/tiling.hpp>
#include <weft/engine/cpu/traffic.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {
namespace {

using Mode = OperandAccess::Mode;

/// Inner axes are joined until a row has this many elements: a shorter one costs more to set up
/// than copying its operands does.
constexpr index_t shortest_row = 128;
/// Up to this much work for each element, computing some twice is cheaper than copying them all.
constexpr double costly_row_work = 20;
/// Short strips let the memory traffic of one kernel overlap the arithmetic of the next.
constexpr index_t strip_elements = 256;
/// A costly kernel prefetches as it computes, and has more to set up for each strip.
constexpr index_t costly_strip_elements = 1024;
/// The buffers of copied operands should stay in the first-level cache.
constexpr index_t copy_budget_bytes = 16384;
/// Where nothing is copied, the size of a tile only divides the work.
constexpr index_t largest_tile = 65536;
/// A transposed tile reads runs of this many bytes, and writes rows of up to this many elements.
constexpr index_t transposed_run_bytes = 256;
constexpr index_t transposed_row = 1024;
/// Rows are folded into each other this many at a time.
constexpr index_t folded_rows = 8;

/// Whether operand `index` is a counter that only kernels which take runs read.
bool can_be_run(int index, const Loop& loop) {
  const auto takes_run = [index](const KernelCall& call) {
    return std::count(call.operands.begin() + (call.kernel->takes_run ? 1 : 0), call.operands.end(),
                      index) == 0;
  };
  return loop.operands[index].kind == LoopOperand::Kind::counter && index != loop.fold.values &&
         std::ranges::all_of(loop.calls, takes_run);
}

/// Whether a call may see an element twice. One that updates an operand may not, even if an earlier
/// call has stored that operand: a kernel overlaps its last batch without going back to the others.
bool can_repeat(const KernelCall& call) {
  return !call.kernel->counts_lanes && std::ranges::count(call.operands, call.operands.back()) == 1;
}

Mode mode_of(int index, const Tiling& tiling) {
  const LoopOperand& operand = tiling.loop.operands[index];
  const bool is_folded = index == tiling.loop.fold.values;
  if (tiling.loop.fold.owns(index)) return Mode::folded;
  if (operand.kind == LoopOperand::Kind::temporary)
    return is_folded ? Mode::collected : Mode::temporary;
  bool is_dense = true;
  bool is_constant = true;
  index_t dense_stride = 1;
  for (std::size_t slot = max_rank; slot-- != tiling.chunked;) {
    if (tiling.loop.extents[slot] == 1) continue;
    is_dense = is_dense && operand.strides[slot] == dense_stride;
    is_constant = is_constant && operand.strides[slot] == 0;
    dense_stride *= tiling.loop.extents[slot];
  }
  if (is_dense && !operand.is_generated()) return Mode::direct;
  if (is_dense && can_be_run(index, tiling.loop)) return Mode::counted;
  return is_constant && !is_folded ? Mode::splat : Mode::copied;
}

/// Whether the last axis is better left as rows of its own, although they are short: if joining
/// them would copy a whole operand, and kernels compute little of them twice.
bool keeps_short_rows(const Tiling& tiling) {
  const Loop& loop = tiling.loop;
  const index_t length = loop.extents.back();
  const auto is_copied_if_joined = [&](const LoopOperand& operand) {
    const index_t pitch = operand.strides[max_rank - 2];
    return !operand.is_generated() && pitch != 0 && pitch != length * operand.strides.back();
  };
  const auto is_strided = [](const LoopOperand& operand) {
    return operand.strides.back() != 0 && operand.strides.back() != 1;
  };
  const bool is_costly = loop.work() > static_cast<double>(loop.size()) * costly_row_work;
  return !loop.folds() && tiling.takes_rows_of(length) &&
         (!is_costly || 4 * length >= 3 * round_up(length, tiling.batch)) &&
         std::ranges::any_of(loop.operands, is_copied_if_joined) &&
         std::ranges::none_of(loop.operands, is_strided);
}

void choose_chunked_axis(Tiling& tiling) {
  const PerAxis& extents = tiling.loop.extents;
  tiling.chunked = max_rank - 1;
  const index_t enough =
      extents.back() < shortest_row && keeps_short_rows(tiling) ? 1 : shortest_row;
  while (tiling.chunked > tiling.first && tiling.inside * extents[tiling.chunked] < enough) {
    tiling.inside *= extents[tiling.chunked--];
  }
  // There is such a slot: seven axes of extent 2 already make a row.
  tiling.first = std::min(tiling.first, tiling.chunked - 1);
}

/// The most rows that a tile can have, since each may take a batch of buffer for each splat.
index_t most_rows(const Tiling& tiling) {
  index_t bytes = 0;
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    const LoopOperand& operand = tiling.loop.operands[index];
    if (tiling.accesses[index].mode == Mode::splat && operand.strides[tiling.chunked - 1] != 0) {
      bytes += tiling.batch * operand.passed_bytes();
    }
  }
  return bytes == 0 ? largest_tile : std::max(folded_rows, copy_budget_bytes / 2 / bytes);
}

void choose_accesses(Tiling& tiling) {
  for (int operand = 0; operand != tiling.loop.operands.count(); ++operand) {
    tiling.accesses.push_back({.mode = mode_of(operand, tiling)});
  }
}

/// If a copied operand is closer together along an outer axis than along its rows, makes that the
/// row axis and returns the operand's element size; else 0.
index_t reorder_for_transposed_operand(Tiling& tiling) {
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    const LoopOperand& operand = tiling.loop.operands[index];
    if (tiling.accesses[index].mode != Mode::copied || operand.is_generated()) continue;
    const std::size_t closest = closest_slot(operand.strides);
    if (closest < tiling.chunked) {
      swap_slots(tiling.loop, closest, tiling.chunked - 1);
      return operand.type.bytes;
    }
  }
  return 0;
}

/// If the loop folds rows into each other, makes a reduced axis the row axis and returns true.
bool reorder_for_fold(Tiling& tiling) {
  const Loop& loop = tiling.loop;
  if (!loop.folds()) return false;
  const auto is_reduced = [&](std::size_t slot) {
    return loop.extents[slot] != 1 && loop.operands[loop.fold.results].strides[slot] == 0;
  };
  for (std::size_t slot = max_rank; slot-- != tiling.first;) {
    if (!is_reduced(slot)) continue;
    if (slot >= tiling.chunked) return false;
    swap_slots(tiling.loop, slot, tiling.chunked - 1);
    return true;
  }
  return false;
}

bool has_short_rows_to_fold(const Loop& loop) {
  return loop.folds() && loop.extents.back() < loop.fold.kernel->lanes;
}

/// The bytes of buffer that each element of a tile takes.
index_t buffered_bytes(const Tiling& tiling) {
  const Loop& loop = tiling.loop;
  index_t bytes = has_short_rows_to_fold(loop) ? loop.operands[loop.fold.values].type.bytes : 0;
  for (int index = 0; index != loop.operands.count(); ++index) {
    const Mode mode = tiling.accesses[index].mode;
    if (mode == Mode::copied || mode == Mode::collected)
      bytes += loop.operands[index].passed_bytes();
  }
  return bytes;
}

void choose_tile(Tiling& tiling, int threads) {
  const Loop& loop = tiling.loop;
  const index_t buffered = buffered_bytes(tiling);
  index_t tile = buffered == 0 ? largest_tile : copy_budget_bytes / buffered;
  index_t row = tile;
  const auto spread_over = [&](index_t wanted, index_t least_row) {
    const index_t rows = std::min(wanted, loop.extents[tiling.chunked - 1]);
    row = std::max(least_row, tile / rows);
    tile = row * rows;
  };
  if (const index_t bytes = reorder_for_transposed_operand(tiling); bytes != 0) {
    // Long rows matter only out of cache, where their buffer is tiny beside the operand.
    const index_t rows = transposed_run_bytes / bytes;
    const index_t affordable = loop.size() / (128 * rows * threads);
    spread_over(rows, std::clamp(affordable, 2 * shortest_row, transposed_row));
  } else if (reorder_for_fold(tiling)) {
    spread_over(folded_rows, 2 * shortest_row);
  }
  if (threads > 1) tile = std::min(tile, loop.size() / (8 * index_t{threads}));
  row = std::max(std::min(row, tile), 2 * shortest_row);

  // Whole batches and whole cache lines, where the inner axes allow it.
  const index_t unit = max_batch / std::gcd(max_batch, tiling.inside);
  const index_t fitting = row / tiling.inside;
  tiling.chunk =
      std::min(fitting >= unit ? fitting / unit * unit : fitting, loop.extents[tiling.chunked]);
  tiling.rows = std::clamp<index_t>(tile / (tiling.chunk * tiling.inside), 1,
                                    std::min(most_rows(tiling), loop.extents[tiling.chunked - 1]));
}

/// The longest strip for which the temporaries stay in the first-level cache.
index_t roomiest_strip(const Tiling& tiling) {
  index_t bytes = 0;
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    if (tiling.accesses[index].mode == Mode::temporary)
      bytes += tiling.loop.operands[index].type.bytes;
  }
  index_t strip = costly_strip_elements;
  while (strip > strip_elements && strip * bytes > copy_budget_bytes) strip /= 2;
  return strip;
}

index_t strip_for(const Tiling& tiling) {
  const Loop& loop = tiling.loop;
  if (loop.calls.empty()) return tiling.rows * tiling.chunk * tiling.inside;
  if (loop.calls.size() == 1) return largest_tile;
  // The requests of a whole strip would be more than the CPU can have under way.
  if (tiling.prefetched.size() > 1) return strip_elements / 2;
  return loop.calls[tiling.prefetcher].kernel->work > costly_row_work ? roomiest_strip(tiling)
                                                                      : strip_elements;
}

void choose_strips(Tiling& tiling, const TilingContext& context) {
  choose_prefetched(tiling, context);
  tiling.strip = strip_for(tiling);
  const index_t row = tiling.chunk * tiling.inside;
  index_t span = tiling.strip;
  if (!tiling.loop.calls.empty() && row < tiling.strip) {
    if (tiling.streamed < 0 && tiling.prefetched.empty() && tiling.takes_rows_of(row)) {
      tiling.strip_rows = std::min(tiling.strip / round_up(row, tiling.batch), tiling.rows);
    }
    span = row * tiling.strip_rows;
  }
  if (context.cache_lines_ahead != 0) {
    tiling.cache_lines_per_strip =
        ceil_div(context.cache_lines_ahead, ceil_div(tiling.loop.size(), span));
  }
}

void lay_out_buffers(Tiling& tiling) {
  const index_t row = tiling.chunk * tiling.inside;
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    const LoopOperand& operand = tiling.loop.operands[index];
    OperandAccess& access = tiling.accesses[index];
    // A splat, or the padded end of a direct row.
    index_t elements = tiling.batch;
    if (access.mode == Mode::temporary)
      elements = std::min(tiling.strip, round_up(row, tiling.batch));
    if (access.mode == Mode::folded) elements = 0;
    // The extra batch takes a row's padded end, and keeps the rows off each other's cache sets.
    if (access.mode == Mode::copied || access.mode == Mode::collected) {
      elements = round_up(row, tiling.batch) + tiling.batch;
      access.tail = (elements - tiling.batch) * operand.passed_bytes();
    }
    const bool is_filled = access.mode == Mode::copied || access.mode == Mode::splat;
    if (access.mode == Mode::collected || (is_filled && operand.strides[tiling.chunked - 1] != 0)) {
      access.pitch = elements;
    }

    elements += (tiling.rows - 1) * access.pitch;
    if (access.mode == Mode::temporary) {
      access.pitch = elements;
      elements *= tiling.strip_rows;
    }
    const index_t bytes = round_up(elements * operand.passed_bytes(), cache_line);
    if (operand.is_masked) access.before = bytes;
    access.buffer = tiling.buffer_bytes;
    tiling.buffer_bytes += bytes + access.before;
  }
  if (has_short_rows_to_fold(tiling.loop)) {
    const index_t bytes =
        tiling.rows * row * tiling.loop.operands[tiling.loop.fold.values].type.bytes;
    tiling.spare =
        std::exchange(tiling.buffer_bytes, tiling.buffer_bytes + round_up(bytes, cache_line));
  }
}

void count_tiles(Tiling& tiling) {
  const std::size_t chunked = tiling.chunked;
  tiling.grid = tiling.loop.extents;
  tiling.grid[chunked] = ceil_div(tiling.grid[chunked] + tiling.lead, tiling.chunk);
  tiling.grid[chunked - 1] = ceil_div(tiling.grid[chunked - 1], tiling.rows);
  for (std::size_t slot = tiling.first; slot <= chunked; ++slot) tiling.tiles *= tiling.grid[slot];
}

}  // namespace

Tiling::Tiling(Loop unordered, const TilingContext& context) : loop(std::move(unordered)) {
  first = order_and_merge_axes(loop);
  for (const KernelCall& each : loop.calls) batch = std::max<index_t>(batch, each.kernel->batch);
  may_repeat = std::ranges::all_of(loop.calls, can_repeat) &&
               std::ranges::none_of(loop.operands, [](const LoopOperand& operand) {
                 return operand.is_loaded && operand.is_stored;
               });
  is_large = outgrows_caches(loop, context.repeats);
  choose_chunked_axis(*this);
  choose_accesses(*this);
  choose_tile(*this, context.threads);
  choose_streaming(*this, context.repeats);
  choose_strips(*this, context);
  lay_out_buffers(*this);
  count_tiles(*this);
}

}  // namespace weft::detail
