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

/// How many elements ahead a strip is fetched, at least.
constexpr index_t fetch_distance = 512;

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
    const bool is_in_place = feed.mode == Mode::direct || feed.mode == Mode::counted;
    const index_t pitch = is_in_place ? port.strides[tiling.split - 1] : feed.pitch;
    std::construct_at(cursors_ + index, Cursor{buffer, follows_row ? bytes : std::int16_t{0},
                                               feed.mode == Mode::splat ? std::int16_t{0} : bytes,
                                               false, pitch * bytes});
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
  const index_t index = std::max<index_t>(begin, 0);
  const index_t row = position[split - 1] * tiling_.rows;
  for (Track& track : tracks_) {
    const PerAxis& strides = track.port->strides;
    index_t offset =
        track.port->offset + track.shift + row * strides[split - 1] + index * strides[split];
    for (std::size_t slot = tiling_.first; slot + 1 < split; ++slot) {
      offset += position[slot] * strides[slot];
    }
    track.offset = offset;
  }
  return {std::min(tiling_.rows, extents[split - 1] - row),
          std::min(begin + tiling_.chunk, extents[split]) - index};
}

void Sweep::run_tile(Tile tile) {
  feed_tile(tile);
  if (tiling_.sums_rows) {
    fold_tile(tile);
    return;
  }
  for (index_t row = 0; row != tile.rows && !tiling_.loop.steps.empty(); ++row) {
    if (row != 0) {
      for (Cursor& cursor : std::span(cursors_, tracks_.size())) cursor.base += cursor.pitch;
    }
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

  if (tiling_.sums_rows) {
    const Step& step = tiling_.loop.steps[0];
    origin.rows = tile.rows;
    origin.columns = tile.count;
    const Fetch fetch = tiling_.lines_per_strip == 0
                            ? Fetch{}
                            : lookahead_->take(tiling_.lines_per_strip,
                                               tile.rows * (tile.count / fold.row_sum->step));
    fold.row_sum->run(cursors_, {step.ports.data(), step.constants.data(), fetch}, origin);
    return;
  }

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
  if (track.feed->mode == Mode::splat) {
    box.add({tiling_.step, 1, 0});
  } else {
    tiling_.for_each_row_axis(tile.count, add);
  }
  return box;
}

void Sweep::load_buffer(Track& track, Tile tile) {
  if (track.held_offset == track.offset && tile.rows <= track.held.rows &&
      tile.count <= track.held.count) {
    return;
  }
  track.held_offset = track.offset;
  track.held = tile;
  const Box box = box_of(track, tile, true);
  if (track.port->is_generated()) {
    box.count(reinterpret_cast<index_t*>(track.buffer), track.generated(track.offset));
  } else {
    box.copy(track.buffer, track.at(track.offset), track.port->type.bytes);
  }
}

/// Fills the buffers that the tile reads, and points the cursors at its first row.
void Sweep::feed_tile(Tile tile) {
  Cursor* cursor = cursors_;
  for (Track& track : tracks_) {
    const Mode mode = track.feed->mode;
    const bool is_input = track.port->is_loaded || track.port->is_by_address();
    if (mode == Mode::splat || (mode == Mode::copied && is_input)) load_buffer(track, tile);
    cursor->base = mode == Mode::direct ? track.at(track.offset) : track.buffer;
    if (mode == Mode::counted) cursor->base = run_address(track.offset);
    ++cursor;
  }
}

void Sweep::run_row(index_t length) {
  const index_t head = tiling_.streamed >= 0 ? align_streams(length) : 0;
  const index_t end = head + ((length - head) & -tiling_.step);
  if (head != 0) run_rest(0, head, length);
  run_steps(cursors_, head, end);
  if (end != length) run_rest(end, length - end, length);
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

/// Asks for a later strip of each operand, or leaves the first to the loop's `fetcher`.
Fetch Sweep::fetch_strip(index_t begin, index_t count) const {
  Fetch left;
  const Cursor* cursor = cursors_;
  for (const Track& track : tracks_) {
    if (track.feed->mode == Mode::direct && track.port->is_loaded) {
      if (tiling_.fetcher >= 0 && left.next == nullptr) {
        left = {cursor->at(begin),
                index_t{tiling_.loop.steps[tiling_.fetcher].kernel->step} * cursor->skip};
      } else {
        Fetch{cursor->at(begin), count * cursor->skip}.step();
      }
    }
    ++cursor;
  }
  return left;
}

/// Fetches ahead for one strip, and returns what is left for the loop's `fetcher` to do.
Fetch Sweep::fetch_ahead(index_t begin, index_t count) const {
  if (tiling_.fetches_strips)
    return fetch_strip(begin + std::max(fetch_distance, tiling_.strip), count);
  if (tiling_.lines_per_strip == 0) return {};
  if (tiling_.fetcher < 0) {
    lookahead_->fetch(tiling_.lines_per_strip);
    return {};
  }
  return lookahead_->take(tiling_.lines_per_strip,
                          count / tiling_.loop.steps[tiling_.fetcher].kernel->step);
}

void Sweep::run_steps(const Cursor* cursors, index_t begin, index_t end) const {
  for (; begin < end; begin += tiling_.strip) {
    const index_t count = std::min(tiling_.strip, end - begin);
    const Fetch fetch = fetch_ahead(begin, count);
    int index = 0;
    for (const Step& step : tiling_.loop.steps) {
      const KernelArguments arguments{step.ports.data(), step.constants.data(),
                                      index++ == tiling_.fetcher ? fetch : Fetch{}};
      step.kernel->run(cursors, arguments, begin, count);
    }
  }
}

/// Runs less than a step of a row: where it may, as a whole step that overlaps the rest of the row.
void Sweep::run_rest(index_t begin, index_t count, index_t length) {
  if (!tiling_.may_repeat || length < tiling_.step) {
    run_padded(begin, count);
    return;
  }
  const index_t start = std::min(begin, length - tiling_.step);
  if (tiling_.streamed >= 0) {
    run_aside(start, begin, count);
    return;
  }
  run_steps(cursors_, start, start + tiling_.step);
}

/// Runs a step from `start` into buffers and keeps a part, so that no streamed line is touched.
void Sweep::run_aside(index_t start, index_t begin, index_t count) {
  const auto is_written = [](const Track& track) {
    return track.feed->mode == Mode::direct && track.port->is_stored;
  };
  for (std::size_t index = 0; index != tracks_.size(); ++index) {
    const Cursor& cursor = cursors_[index];
    const Cursor aside{tracks_[index].buffer, 0, cursor.advance, false};
    std::construct_at(padded_cursors_ + index, is_written(tracks_[index]) ? aside : cursor);
  }
  run_steps(padded_cursors_, start, start + tiling_.step);
  for (std::size_t index = 0; index != tracks_.size(); ++index) {
    if (!is_written(tracks_[index])) continue;
    const Cursor& cursor = cursors_[index];
    std::memcpy(cursor.at(begin), tracks_[index].buffer + (begin - start) * cursor.skip,
                static_cast<std::size_t>(count * cursor.skip));
  }
}

/// Runs less than a step. Direct ports go through their buffers, so that no access leaves the row.
void Sweep::run_padded(index_t begin, index_t count) {
  for (std::size_t index = 0; index != tracks_.size(); ++index) {
    const Track& track = tracks_[index];
    Cursor cursor = cursors_[index];
    if (track.feed->mode == Mode::direct) {
      if (track.port->is_loaded) {
        std::memcpy(track.buffer, cursor.at(begin), static_cast<std::size_t>(count * cursor.skip));
      }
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
