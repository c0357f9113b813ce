#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include <weft/engine/cpu/buffers.hpp>
#include <weft/engine/cpu/sweep.hpp>
#include <weft/kernels/cpu/fold.hpp>
#include <weft/kernels/ir/run_address.hpp>

namespace weft::detail {
namespace {

using Mode = OperandAccess::Mode;

/// How many elements ahead a strip is prefetched, at least.
constexpr index_t prefetch_distance = 512;

index_t bytes_past_cache_line(const std::byte* address) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

/// The cursor of an operand, as far as it is the same for every tile.
Cursor cursor_for(const Tiling& tiling, int index, std::byte* buffer) {
  const LoopOperand& operand = tiling.loop.operands[index];
  const OperandAccess& access = tiling.accesses[index];
  const auto bytes =
      static_cast<std::int16_t>(access.mode == Mode::counted ? run_stride : operand.passed_bytes());
  switch (access.mode) {
    case Mode::direct:
    case Mode::counted:
      return {buffer, bytes, bytes, false, operand.strides[tiling.chunked - 1] * bytes};
    case Mode::splat:
      return {buffer, 0, 0, false, access.pitch * bytes};
    case Mode::temporary:
      return {buffer, 0, bytes, false, access.pitch * bytes};
    default:
      return {buffer, bytes, bytes, false, access.pitch * bytes};
  }
}

}  // namespace

index_t Sweep::workspace_bytes(const Tiling& tiling) {
  constexpr index_t per_operand = sizeof(OperandState) + 2 * sizeof(Cursor);
  return tiling.buffer_bytes + round_up(tiling.accesses.count() * per_operand, cache_line);
}

Sweep::Sweep(const Tiling& tiling, std::span<std::byte* const> scratch, std::byte* workspace,
             Lookahead* lookahead)
    : tiling_(tiling),
      states_(reinterpret_cast<OperandState*>(workspace + tiling.buffer_bytes),
              tiling.accesses.size()),
      cursors_(reinterpret_cast<Cursor*>(states_.data() + states_.size())),
      padded_cursors_(cursors_ + states_.size()),
      spare_(tiling.spare < 0 ? nullptr : workspace + tiling.spare),
      lookahead_(lookahead) {
  for (int index = 0; index != tiling.accesses.count(); ++index) {
    const LoopOperand& operand = tiling.loop.operands[index];
    const OperandAccess& access = tiling.accesses[index];
    std::byte* base = operand.kind == LoopOperand::Kind::scratch
                          ? scratch[static_cast<std::size_t>(operand.scratch)]
                          : operand.data;
    std::byte* buffer = workspace + access.buffer;
    std::construct_at(states_.data() + index,
                      OperandState{&operand, &access, base, buffer, 0, 0, 0, {}});
    std::construct_at(cursors_ + index, cursor_for(tiling, index, buffer));
  }
}

void Sweep::move_operand(int operand, index_t shift) {
  OperandState& moved = states_[static_cast<std::size_t>(operand)];
  moved.shift = shift;
  // Another loop may have written scratch since it was copied.
  if (moved.operand->kind == LoopOperand::Kind::scratch) moved.held = {};
}

FoldPlane Sweep::totals() const {
  const Fold& fold = tiling_.loop.fold;
  const auto start = [&](int operand) {
    return operand < 0 ? nullptr : state_of(operand).at(state_of(operand).shift);
  };
  return {.results = start(fold.results), .extras = start(fold.extras)};
}

void Sweep::run(index_t first, index_t last) {
  PerAxis position{};
  index_t rest = first;
  for (std::size_t slot = tiling_.chunked; rest != 0; --slot) {
    position[slot] = rest % tiling_.grid[slot];
    rest /= tiling_.grid[slot];
  }
  for (index_t tile = first; tile != last; ++tile) {
    run_tile(enter_tile(position));
    std::size_t slot = tiling_.chunked;
    while (++position[slot] == tiling_.grid[slot] && slot != tiling_.first) position[slot--] = 0;
  }
}

Sweep::Tile Sweep::enter_tile(const PerAxis& position) {
  const std::size_t chunked = tiling_.chunked;
  const PerAxis& extents = tiling_.loop.extents;
  const index_t begin = position[chunked] * tiling_.chunk - tiling_.lead;
  const index_t index = std::max<index_t>(begin, 0);
  const index_t row = position[chunked - 1] * tiling_.rows;
  for (OperandState& state : states_) {
    const PerAxis& strides = state.operand->strides;
    index_t offset =
        state.operand->offset + state.shift + row * strides[chunked - 1] + index * strides[chunked];
    for (std::size_t slot = tiling_.first; slot + 1 < chunked; ++slot) {
      offset += position[slot] * strides[slot];
    }
    state.offset = offset;
  }
  return {std::min(tiling_.rows, extents[chunked - 1] - row),
          std::min(begin + tiling_.chunk, extents[chunked]) - index};
}

void Sweep::run_tile(Tile tile) {
  prepare_tile(tile);
  if (!tiling_.loop.calls.empty()) run_rows(tile.rows, tile.count * tiling_.inside);
  for (const OperandState& state : states_) {
    if (state.access->mode == Mode::copied && state.operand->is_stored &&
        !state.operand->is_by_address()) {
      store_buffer(state, tile);
    }
  }
  if (tiling_.loop.folds()) fold_tile(tile);
}

FoldPlane Sweep::tile_origin() const {
  const Fold& fold = tiling_.loop.fold;
  const OperandState& values = state_of(fold.values);
  const OperandState& results = state_of(fold.results);
  const bool is_direct = values.access->mode == Mode::direct;
  FoldPlane origin{.values = is_direct ? values.at(values.offset) : values.buffer,
                   .results = results.at(results.offset)};
  if (fold.extras >= 0) origin.extras = state_of(fold.extras).at(state_of(fold.extras).offset);
  if (fold.positions >= 0) origin.position = state_of(fold.positions).offset;

  return origin;
}

void Sweep::fold_tile(Tile tile) const {
  const Fold& fold = tiling_.loop.fold;
  const OperandState& values = state_of(fold.values);
  const OperandState& results = state_of(fold.results);
  const bool is_direct = values.access->mode == Mode::direct;
  FoldBox box;
  const auto add = [&](std::size_t slot, index_t extent, index_t value_stride) {
    box.add({extent, value_stride, results.operand->strides[slot],
             fold.positions >= 0 ? state_of(fold.positions).operand->strides[slot] : 0});
  };
  add(tiling_.chunked - 1, tile.rows,
      is_direct ? values.operand->strides[tiling_.chunked - 1] : values.access->pitch);
  tiling_.for_each_row_axis(tile.count, add);
  FoldPlane origin = tile_origin();
  Prefetch prefetch;
  if (tiling_.loop.calls.empty() && tiling_.cache_lines_per_strip != 0) {
    const index_t batches =
        tile.rows * tile.count * tiling_.inside / (4 * index_t{fold.kernel->lanes});
    prefetch = lookahead_->take(tiling_.cache_lines_per_strip, batches);
    origin.prefetch = &prefetch;
  }
  box.fold(*fold.kernel, origin, values.operand->type.bytes, spare_);
}

Box Sweep::box_of(const OperandState& state, Tile tile, bool into_buffer) const {
  Box box;
  const auto add = [&](std::size_t slot, index_t extent, index_t in_buffer) {
    const index_t in_operand = state.operand->strides[slot] *
                               (state.operand->is_by_address() ? state.operand->type.bytes : 1);
    box.add({extent, into_buffer ? in_buffer : in_operand, into_buffer ? in_operand : in_buffer});
  };
  if (state.access->pitch != 0) add(tiling_.chunked - 1, tile.rows, state.access->pitch);
  if (state.access->mode == Mode::splat) {
    box.add({tiling_.batch, 1, 0});
  } else {
    tiling_.for_each_row_axis(tile.count, add);
  }
  return box;
}

void Sweep::load_buffer(OperandState& state, Tile tile) {
  if (state.held_offset == state.offset && tile.rows <= state.held.rows &&
      tile.count <= state.held.count) {
    return;
  }
  state.held_offset = state.offset;
  state.held = tile;
  const Box box = box_of(state, tile, true);
  if (state.operand->is_generated()) {
    box.count(reinterpret_cast<index_t*>(state.buffer), state.generated(state.offset));
  } else {
    box.copy(state.buffer, state.at(state.offset), state.operand->type.bytes);
  }
  if (state.operand->is_masked) {
    const index_t elements = (tile.rows - 1) * state.access->pitch + tile.count * tiling_.inside;
    std::memcpy(state.buffer + state.access->before, state.buffer,
                static_cast<std::size_t>(elements * state.operand->type.bytes));
  }
}

void Sweep::store_buffer(const OperandState& state, Tile tile) const {
  if (!state.operand->is_masked) {
    box_of(state, tile, false)
        .copy(state.at(state.offset), state.buffer, state.operand->type.bytes);
    return;
  }
  for (index_t row = 0; row != tile.rows; ++row) {
    store_changed(state, tiling_.chunked, tile.count,
                  state.offset + row * state.operand->strides[tiling_.chunked - 1],
                  row * state.access->pitch);
  }
}

/// Writes back what the calls have changed in `extent` indices of `slot`, with the axes inside it.
/// They start at these elements of the operand and of its buffer.
void Sweep::store_changed(const OperandState& state, std::size_t slot, index_t extent,
                          index_t in_operand, index_t in_buffer) const {
  const index_t stride = state.operand->strides[slot];
  if (slot + 1 == max_rank) {
    const int bytes = state.operand->type.bytes;
    const std::byte* const after = state.buffer + in_buffer * bytes;
    write_changed(state.at(in_operand), stride, after, after + state.access->before, bytes, extent);
    return;
  }
  const PerAxis& extents = tiling_.loop.extents;
  index_t inside = 1;
  for (std::size_t inner = slot + 1; inner != max_rank; ++inner) inside *= extents[inner];
  for (index_t i = 0; i != extent; ++i) {
    store_changed(state, slot + 1, extents[slot + 1], in_operand + i * stride,
                  in_buffer + i * inside);
  }
}

/// Fills the buffers that the tile reads, and points the cursors at its first row.
void Sweep::prepare_tile(Tile tile) {
  Cursor* cursor = cursors_;
  for (OperandState& state : states_) {
    const Mode mode = state.access->mode;
    const bool is_input = state.operand->is_loaded || state.operand->is_by_address();
    if (mode == Mode::splat || (mode == Mode::copied && is_input)) {
      load_buffer(state, tile);
    }
    cursor->base = mode == Mode::direct ? state.at(state.offset) : state.buffer;
    if (mode == Mode::counted) cursor->base = run_address(state.offset);
    ++cursor;
  }
}

void Sweep::run_rows(index_t rows, index_t length) {
  const bool are_whole = tiling_.streamed < 0 && tiling_.takes_rows_of(length);
  for (;;) {
    const index_t taken = are_whole ? std::min(rows, tiling_.strip_rows) : 1;
    are_whole ? run_calls(cursors_, 0, length, taken) : run_row(length);
    rows -= taken;
    if (rows == 0) return;
    Cursor* cursor = cursors_;
    for (const OperandAccess& access : tiling_.accesses) {
      if (access.mode != Mode::temporary) cursor->base += taken * cursor->pitch;
      ++cursor;
    }
  }
}

/// Runs a row whose ends need care: one that is streamed, or that cannot end with a whole batch.
void Sweep::run_row(index_t length) {
  const index_t head = tiling_.streamed >= 0 ? align_streams(length) : 0;
  const index_t end = head + ((length - head) & -tiling_.batch);
  if (head != 0) run_rest(0, head, length);
  run_calls(cursors_, head, end);
  if (end != length) run_rest(end, length - end, length);
}

/// Returns the elements before the first whole cache line, and streams the operands that then start
/// one.
index_t Sweep::align_streams(index_t length) {
  const Cursor& leader = cursors_[tiling_.streamed];
  const index_t gap = (cache_line - bytes_past_cache_line(leader.base)) % cache_line;
  const index_t head = std::min<index_t>(length, static_cast<int>(gap) / leader.skip);
  Cursor* cursor = cursors_;
  for (const OperandState& state : states_) {
    if (state.access->streams) {
      cursor->streams = bytes_past_cache_line(cursor->at(head)) == 0;
      // The ends of a row take ordinary stores, which would wait for their cache lines.
      if (head != 0) __builtin_prefetch(cursor->base + cursor->pitch, 1);
      if ((length - head) % tiling_.batch != 0) __builtin_prefetch(cursor->at(length - 1), 1);
    }
    ++cursor;
  }
  return head;
}

/// Asks for a later strip of each operand, or leaves the first to the loop's `prefetcher`.
Prefetch Sweep::prefetch_strip(index_t begin, index_t count) const {
  Prefetch left;
  for (const int operand : tiling_.prefetched) {
    const Cursor& cursor = cursors_[operand];
    if (left.next == nullptr) {
      left = {cursor.at(begin),
              index_t{tiling_.loop.calls[tiling_.prefetcher].kernel->batch} * cursor.skip};
    } else {
      Prefetch{cursor.at(begin), count * cursor.skip}.issue();
    }
  }
  return left;
}

/// Prefetches for one strip, and returns what is left for the loop's `prefetcher` to do.
Prefetch Sweep::prefetch_ahead(index_t begin, index_t count, index_t rows) const {
  if (!tiling_.prefetched.empty()) {
    const index_t strip = tiling_.loop.calls.size() == 1 ? 0 : tiling_.strip;
    return prefetch_strip(begin + std::max(prefetch_distance, strip), count);
  }
  if (tiling_.cache_lines_per_strip == 0) return {};
  return lookahead_->take(tiling_.cache_lines_per_strip,
                          rows * count / tiling_.loop.calls[tiling_.prefetcher].kernel->batch);
}

/// Runs a part of some rows, in strips. It is at least a batch, and may end with one that overlaps
/// the one before.
void Sweep::run_calls(const Cursor* cursors, index_t begin, index_t end, index_t rows) const {
  // It is set member by member and never copied: a load that spans two recent stores would wait
  // for all the streamed ones before them.
  KernelArguments arguments{nullptr, nullptr, {}, rows, end - begin > tiling_.batch};
  for (; begin < end; begin += tiling_.strip) {
    const index_t first = arguments.overlaps ? std::min(begin, end - tiling_.batch) : begin;
    const index_t count = std::min(tiling_.strip, end - first);
    const Prefetch prefetch = prefetch_ahead(first, count, rows);
    int index = 0;
    for (const KernelCall& call : tiling_.loop.calls) {
      arguments.operands = call.operands.data();
      arguments.constants = call.constants.data();
      arguments.prefetch = index++ == tiling_.prefetcher ? prefetch : Prefetch{};
      call.kernel->run(cursors, arguments, first, count);
    }
  }
}

/// Runs less than a batch of a row: where it may, as a whole batch that overlaps the rest of the
/// row.
void Sweep::run_rest(index_t begin, index_t count, index_t length) {
  if (!tiling_.may_repeat || length < tiling_.batch) {
    run_padded(begin, count);
    return;
  }
  const index_t start = std::min(begin, length - tiling_.batch);
  if (tiling_.streamed >= 0) {
    run_aside(start, begin, count);
    return;
  }
  run_calls(cursors_, start, start + tiling_.batch);
}

/// Runs a batch from `start` into buffers and keeps a part, so that no streamed cache line is
/// touched.
void Sweep::run_aside(index_t start, index_t begin, index_t count) {
  const auto is_written = [](const OperandState& state) {
    return state.access->mode == Mode::direct && state.operand->is_stored;
  };
  for (std::size_t index = 0; index != states_.size(); ++index) {
    const Cursor& cursor = cursors_[index];
    const Cursor aside{states_[index].buffer, 0, cursor.advance, false};
    std::construct_at(padded_cursors_ + index, is_written(states_[index]) ? aside : cursor);
  }
  run_calls(padded_cursors_, start, start + tiling_.batch);
  for (std::size_t index = 0; index != states_.size(); ++index) {
    if (!is_written(states_[index])) continue;
    const Cursor& cursor = cursors_[index];
    std::memcpy(cursor.at(begin), states_[index].buffer + (begin - start) * cursor.skip,
                static_cast<std::size_t>(count * cursor.skip));
  }
}

/// Runs less than a batch, on copies that are padded with the first element. So no access leaves
/// the row, and the spare lanes raise no floating-point exception of their own.
void Sweep::run_padded(index_t begin, index_t count) {
  const auto is_padded = [](const OperandState& state) {
    return state.access->mode == Mode::direct || state.access->mode == Mode::copied;
  };
  for (std::size_t index = 0; index != states_.size(); ++index) {
    const OperandState& state = states_[index];
    Cursor cursor = cursors_[index];
    if (is_padded(state)) {
      std::byte* const tail = state.buffer + state.access->tail;
      if (state.operand->is_loaded || state.operand->is_by_address()) {
        copy_padded(tail, cursor.at(begin), cursor.skip, count, tiling_.batch);
      }
      if (state.operand->is_masked) {
        std::memcpy(tail + state.access->before, tail,
                    static_cast<std::size_t>(count * cursor.skip));
      }
      cursor = {tail, 0, cursor.advance, false};
    }
    std::construct_at(padded_cursors_ + index, cursor);
  }
  run_padded_calls(begin, count);
  for (std::size_t index = 0; index != states_.size(); ++index) {
    const OperandState& state = states_[index];
    if (!is_padded(state) || !state.operand->is_stored) continue;
    const Cursor& cursor = cursors_[index];
    const std::byte* const tail = state.buffer + state.access->tail;
    if (state.operand->is_masked) {
      write_changed(cursor.at(begin), 1, tail, tail + state.access->before, cursor.skip, count);
    } else {
      std::memcpy(cursor.at(begin), tail, static_cast<std::size_t>(count * cursor.skip));
    }
  }
}

/// Where a kernel may leave anything else in its spare lanes, they are padded again for the next.
void Sweep::run_padded_calls(index_t begin, index_t count) const {
  const auto& calls = tiling_.loop.calls;
  KernelArguments arguments{nullptr, nullptr};
  const Prefetch prefetch = prefetch_ahead(begin, count, 1);
  for (int index = 0; index != calls.count(); ++index) {
    const KernelCall& call = calls[index];
    arguments.operands = call.operands.data();
    arguments.constants = call.constants.data();
    arguments.prefetch = index == tiling_.prefetcher ? prefetch : Prefetch{};
    call.kernel->run(padded_cursors_, arguments, begin, count);
    const Kernel& kernel = *call.kernel;
    const bool keeps_padding =
        !kernel.counts_lanes && !kernel.takes_run && kernel.batch == tiling_.batch;
    if (keeps_padding || index + 1 == calls.count()) continue;
    const Cursor& output = padded_cursors_[call.operands.back()];
    std::byte* const first = output.at(begin);
    fill_elements(first + count * output.advance, first, output.advance, tiling_.batch - count);
  }
}

}  // namespace weft::detail
