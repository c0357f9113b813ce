#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>

#include <unistd.h>

#include <weft/engine/cpu/traffic.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {
namespace {

using Mode = OperandAccess::Mode;

/// A row of this many elements is worth aligning, and prefetching.
constexpr index_t long_row = 256;
/// A kernel with this much work leaves memory idle unless it prefetches.
constexpr int busy_work = 9;
/// Operands that start within this many bytes of each other are one stream of memory.
constexpr index_t one_stream_bytes = index_t{1} << 17U;

index_t ask_for_cache_bytes() {
  constexpr index_t typical = index_t{16} << 20U;
#ifdef _SC_LEVEL3_CACHE_SIZE
  // A server reports the sum of all its caches, of which one thread reaches only a part.
  if (const index_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE); reported > 0) {
    return std::min(reported, 2 * typical);
  }
#endif
  return typical;
}

bool has_long_rows(const Tiling& tiling) { return tiling.chunk * tiling.inside >= long_row; }

/// The consecutive operands that come from memory. Of those that follow each other closely, as the
/// slices of a stencil do, only the foremost does.
List<int, 8> streams_of(const Tiling& tiling) {
  const Loop& loop = tiling.loop;
  const auto address = [&](int index) {
    const LoopOperand& operand = loop.operands[index];
    return reinterpret_cast<std::intptr_t>(operand.data) + operand.offset * operand.type.bytes;
  };
  List<int, 8> streams;
  for (int index = 0; index != loop.operands.count(); ++index) {
    const LoopOperand& operand = loop.operands[index];
    if (tiling.accesses[index].mode != Mode::direct || !operand.is_loaded ||
        distinct_elements(loop, operand) * operand.type.bytes < one_stream_bytes) {
      continue;
    }
    const auto near = std::ranges::find_if(streams, [&](int other) {
      return operand.kind == LoopOperand::Kind::memory &&
             loop.operands[other].strides == operand.strides &&
             std::abs(address(other) - address(index)) < one_stream_bytes;
    });
    if (near == streams.end()) {
      streams.push_back(index);
    } else if (address(index) > address(*near)) {
      *near = index;
    }
  }
  return streams;
}

}  // namespace

index_t last_level_cache_bytes() {
  // A static that is initialised at first use has a lock, which a fork could leave held for ever.
  static constinit std::atomic<index_t> bytes{0};
  if (bytes == 0) bytes = ask_for_cache_bytes();
  return bytes;
}

bool outgrows_caches(const Loop& loop, index_t repeats) {
  double bytes = 0;
  for (const LoopOperand& operand : loop.operands) {
    if (operand.kind != LoopOperand::Kind::memory) continue;
    bytes += static_cast<double>(distinct_elements(loop, operand)) * operand.type.bytes;
  }
  return bytes * static_cast<double>(repeats) > static_cast<double>(last_level_cache_bytes());
}

void choose_streaming(Tiling& tiling, index_t repeats) {
  if (!tiling.is_large || !has_long_rows(tiling)) return;
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    // An aligned row would start in the middle of a batch of such an operand's buffer.
    if (tiling.loop.operands[index].is_stored && tiling.accesses[index].mode == Mode::copied)
      return;
  }
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    const LoopOperand& operand = tiling.loop.operands[index];
    if (operand.kind != LoopOperand::Kind::memory || !operand.is_stored || operand.is_read)
      continue;
    tiling.accesses[index].streams = true;
    tiling.batch = std::max(tiling.batch, cache_line / operand.type.bytes);
    if (tiling.streamed < 0) tiling.streamed = index;
  }
  if (tiling.streamed < 0 || repeats > 1 || tiling.chunk == tiling.loop.extents[tiling.chunked]) {
    return;
  }

  const LoopOperand& operand = tiling.loop.operands[tiling.streamed];
  const auto start =
      static_cast<index_t>(reinterpret_cast<std::uintptr_t>(operand.data) % cache_line);
  for (index_t lead = 0; lead != std::min(tiling.chunk, cache_line); ++lead) {
    if ((start + (operand.offset + (tiling.chunk - lead) * tiling.inside) * operand.type.bytes) %
            cache_line ==
        0) {
      tiling.lead = lead;
      return;
    }
  }
}

void choose_prefetched(Tiling& tiling, const TilingContext& context) {
  const Loop& loop = tiling.loop;
  for (int index = 0; index != loop.calls.count(); ++index) {
    if (loop.calls[index].kernel->work > loop.calls[tiling.prefetcher].kernel->work) {
      tiling.prefetcher = index;
    }
  }
  if (!tiling.is_large || context.repeats != 1 || loop.calls.empty() || !has_long_rows(tiling)) {
    return;
  }
  tiling.prefetched = streams_of(tiling);
  if (loop.calls.size() == 1 &&
      (loop.calls[0].kernel->work < busy_work || tiling.prefetched.size() > 1)) {
    tiling.prefetched.clear();
  }
}

}  // namespace weft::detail
