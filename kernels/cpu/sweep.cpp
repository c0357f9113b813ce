#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include <weft/kernels/cpu/fold.hpp>
#include <weft/kernels/cpu/sweep.hpp>
#include <weft/kernels/run_address.hpp>

namespace weft::detail {
namespace {

using Mode = Feed::Mode;

index_t bytes_past_line(const std::byte* address) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

}  // namespace

index_t Sweep::workspace_bytes(const Tiling& tiling) {
  constexpr index_t per_port = sizeof(Track) + 2 * sizeof(Cursor);
  return tiling.buffer_bytes + round_up(tiling.feeds.count() * per_port, cache_line);
}

Sweep::Sweep(const Tiling& tiling, std::span<std::byte* const> scratch, std::byte* workspace,
             Lookahead* lookahead)
    : tiling_(tiling),
      tracks_(reinterpret_cast<Track*>(workspace + tiling.buffer_bytes), tiling.feeds.size()),
      cursors_(reinterpret_cast<Cursor*>(tracks_.data() + tracks_.size())),
      padded_cursors_(cursors_ + tracks_.size()),
      spare_(tiling.spare < 0 ? nullptr : workspace + tiling.spare),
      lookahead_(lookahead) {
  // Kernels compute on the padding too, which should not be left to chance.
  std::memset(workspace, 0, static_cast<std::size_t>(tiling.buffer_bytes));
  for (int index = 0; index != tiling.feeds.count(); ++index) {
    const Port& port = tiling.loop.ports[index];
    const Feed& feed = tiling.feeds[index];
    std::byte* base = port.kind == Port::Kind::scratch
                          ? scratch[static_cast<std::size_t>(port.scratch)]
                          : port.data;
    std::byte* buffer = workspace + feed.buffer;
    std::construct_at(tracks_.data() + index, Track{&port, &feed, base, buffer, 0, 0, 0, {}});
    const auto bytes =
        static_cast<std::int16_t>(feed.mode == Mode::counted ? run_stride : port.fed_bytes());
    const bool follows_row = feed.mode != Mode::splat && feed.mode != Mode::temporary;
    std::construct_at(cursors_ + index,
                      Cursor{buffer, follows_row ? bytes : std::int16_t{0},
                             feed.mode == Mode::splat ? std::int16_t{0} : bytes, false});
  }
}

void Sweep::move_port(int port, index_t shift) {
  Track& moved = tracks_[static_cast<std::size_t>(port)];
  moved.shift = shift;
  // Another loop may have written scratch since it was copied.
  if (moved.port->kind == Port::Kind::scratch) moved.held = {};
}

void Sweep::reset_totals(index_t count) const {
  const Fold& fold = tiling_.loop.fold;
  const auto start = [&](int port) {
    return port < 0 ? nullptr : track(port).at(track(port).shift);
  };
  detail::reset_totals(*fold.kernel, {.results = start(fold.results), .extras = start(fold.extras)},
                       count);
}

void Sweep::run(index_t first, index_t last) {
  PerAxis position{};
  index_t rest = first;
  for (std::size_t slot = tiling_.split; rest != 0; --slot) {
    position[slot] = rest % tiling_.grid[slot];
    rest /= tiling_.grid[slot];
  }
  for (index_t tile = first; tile != last; ++tile) {
    run_tile(enter_tile(position));
    std::size_t slot = tiling_.split;
    while (++position[slot] == tiling_.grid[slot] && slot != tiling_.first) position[slot--] = 0;
  }
}

Sweep::Tile Sweep::enter_tile(const PerAxis& position) {
  const std::size_t split = tiling_.split;
  const PerAxis& extents = tiling_.loop.extents;
  const index_t begin = position[split] * tiling_.chunk - tiling_.lead;
  PerAxis corner = position;
  corner[split] = std::max<index_t>(begin, 0);
  corner[split - 1] *= tiling_.rows;
  for (Track& track : tracks_) {
    track.offset = track.port->offset + track.shift;
    for (std::size_t slot = tiling_.first; slot <= split; ++slot)
      track.offset += corner[slot] * track.port->strides[slot];
  }
  return {std::min(tiling_.rows, extents[split - 1] - corner[split - 1]),
          std::min(begin + tiling_.chunk, extents[split]) - corner[split]};
}

void Sweep::run_tile(Tile tile) {
  for (Track& track : tracks_) {
    if (track.feed->mode == Mode::copied && (track.port->is_loaded || track.port->is_by_address()))
      load_buffer(track, tile);
  }
  for (index_t row = 0; row != tile.rows && !tiling_.loop.steps.empty(); ++row) {
    enter_row(row);
    run_row(tile.count * tiling_.inside);
  }
  for (const Track& track : tracks_) {
    if (track.feed->mode == Mode::copied && track.port->is_stored && !track.port->is_by_address()) {
      box_of(track, tile, false).copy(track.at(track.offset), track.buffer, track.port->type.bytes);
    }
  }
  if (tiling_.loop.folds()) fold_tile(tile);
}

void Sweep::fold_tile(Tile tile) const {
  const Fold& fold = tiling_.loop.fold;
  const Track& values = track(fold.values);
  const Track& results = track(fold.results);
  const bool is_direct = values.feed->mode == Mode::direct;
  FoldPlane origin{.values = is_direct ? values.at(values.offset) : values.buffer,
                   .results = results.at(results.offset)};
  if (fold.extras >= 0) origin.extras = track(fold.extras).at(track(fold.extras).offset);
  if (fold.positions >= 0) origin.position = track(fold.positions).offset;

  FoldBox box;
  const auto add = [&](std::size_t slot, index_t extent, index_t value_stride) {
    box.add({extent, value_stride, results.port->strides[slot],
             fold.positions >= 0 ? track(fold.positions).port->strides[slot] : 0});
  };
  add(tiling_.split - 1, tile.rows,
      is_direct ? values.port->strides[tiling_.split - 1] : values.feed->pitch);
  tiling_.for_each_row_axis(tile.count, add);
  box.fold(*fold.kernel, origin, values.port->type.bytes, spare_);
}

Box Sweep::box_of(const Track& track, Tile tile, bool into_buffer) const {
  Box box;
  const auto add = [&](std::size_t slot, index_t extent, index_t in_buffer) {
    const index_t in_port =
        track.port->strides[slot] * (track.port->is_by_address() ? track.port->type.bytes : 1);
    box.add({extent, into_buffer ? in_buffer : in_port, into_buffer ? in_port : in_buffer});
  };
  if (track.feed->pitch != 0) add(tiling_.split - 1, tile.rows, track.feed->pitch);
  tiling_.for_each_row_axis(tile.count, add);
  return box;
}

void Sweep::load_buffer(Track& track, Tile tile) {
  if (track.held_offset == track.offset && tile.rows <= track.held.rows &&
      tile.count <= track.held.count)
    return;
  track.held_offset = track.offset;
  track.held = tile;
  const Box box = box_of(track, tile, true);
  if (track.port->is_generated()) {
    box.count(reinterpret_cast<index_t*>(track.buffer), track.generated(track.offset));
  } else {
    box.copy(track.buffer, track.at(track.offset), track.port->type.bytes);
  }
}

void Sweep::enter_row(index_t row) {
  Cursor* cursor = cursors_;
  for (Track& track : tracks_) {
    const index_t offset = track.offset + row * track.port->strides[tiling_.split - 1];
    const int bytes = track.port->fed_bytes();
    if (track.feed->mode == Mode::direct) {
      cursor->base = track.at(offset);
    } else if (track.feed->mode == Mode::counted) {
      cursor->base = run_address(offset);
    } else if (track.feed->pitch != 0) {
      cursor->base = track.buffer + row * track.feed->pitch * bytes;
    } else if (track.feed->mode == Mode::splat &&
               (track.held.count == 0 || track.held_offset != offset)) {
      const index_t generated = track.port->is_generated() ? track.generated(offset) : 0;
      const std::byte* value = track.port->is_generated()
                                   ? reinterpret_cast<const std::byte*>(&generated)
                                   : track.at(offset);
      fill_elements(track.buffer, value, bytes, tiling_.step);
      track.held_offset = offset;
      track.held.count = 1;
    }
    ++cursor;
  }
}

void Sweep::run_row(index_t length) {
  const index_t head = tiling_.streamed >= 0 ? align_streams(length) : 0;
  const index_t end = head + ((length - head) & -tiling_.step);
  if (head != 0) run_padded(0, head);
  run_steps(cursors_, head, end);
  if (end != length) run_padded(end, length - end);
}

/// Returns the elements before the first whole cache line, and streams the ports that then start
/// one.
index_t Sweep::align_streams(index_t length) {
  const Cursor& leader = cursors_[tiling_.streamed];
  const index_t gap = (cache_line - bytes_past_line(leader.base)) % cache_line;
  const index_t head = std::min<index_t>(length, static_cast<int>(gap) / leader.skip);
  Cursor* cursor = cursors_;
  for (const Track& track : tracks_) {
    if (track.feed->streams) cursor->streams = bytes_past_line(cursor->at(head)) == 0;
    ++cursor;
  }
  return head;
}

void Sweep::run_steps(const Cursor* cursors, index_t begin, index_t end) const {
  for (; begin < end; begin += tiling_.strip) {
    const index_t count = std::min(tiling_.strip, end - begin);
    if (tiling_.lines_per_strip != 0) lookahead_->fetch(tiling_.lines_per_strip);
    for (const Step& step : tiling_.loop.steps) {
      step.kernel->run(cursors, {step.ports.data(), step.constants.data()}, begin, count);
    }
  }
}

/// Runs less than a step. Direct ports go through their buffers, so that no access leaves the row.
void Sweep::run_padded(index_t begin, index_t count) {
  for (std::size_t index = 0; index != tracks_.size(); ++index) {
    const Track& track = tracks_[index];
    Cursor cursor = cursors_[index];
    if (track.feed->mode == Mode::direct) {
      if (track.port->is_loaded)
        std::memcpy(track.buffer, cursor.at(begin), static_cast<std::size_t>(count * cursor.skip));
      cursor = {track.buffer, 0, cursor.advance, false};
    }
    std::construct_at(padded_cursors_ + index, cursor);
  }
  run_steps(padded_cursors_, begin, begin + count);
  for (std::size_t index = 0; index != tracks_.size(); ++index) {
    const Track& track = tracks_[index];
    const Cursor& cursor = cursors_[index];
    if (track.feed->mode == Mode::direct && track.port->is_stored) {
      std::memcpy(cursor.at(begin), track.buffer, static_cast<std::size_t>(count * cursor.skip));
    }
  }
}

}  // namespace weft::detail
