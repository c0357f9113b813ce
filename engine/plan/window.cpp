#include <algorithm>

#include <weft/engine/plan/window.hpp>
#include <weft/engine/shape/axis_sets.hpp>

namespace weft::detail {

bool Window::include(const Window& other) {
  const Window before = *this;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (extents[slot] == other.extents[slot] && map[slot] == other.map[slot]) continue;
    const auto last_of = [slot](const Window& window) {
      return window.map[slot].start + window.map[slot].step * (window.extents[slot] - 1);
    };
    const auto [lowest, highest] =
        std::minmax({map[slot].start, last_of(before), other.map[slot].start, last_of(other)});
    extents[slot] = highest - lowest + 1;
    map[slot] = highest == lowest ? AxisMap{.start = lowest} : AxisMap{lowest, 1, slot};
  }
  return *this != before;
}

IndexMap Window::map_from(IndexMap read) const {
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    // A window has either the consumer's own start and step, or a step of 1.
    const AxisMap& own = map[slot];
    read[slot].start -= own.start;
    if (own.step != 0) read[slot].step /= own.step;
  }
  return read;
}

Window window_of(const FlatNode& flat, const IndexMap& map, const PerAxis& consumer, int line) {
  // These slots are computed whole, whatever the consumer reads.
  const unsigned slots = flat.stage->reduced | (line < 0 ? 0 : 1U << line);
  Window window{.extents = in_slots(flat.extents(), 1)};
  window.map = identity_map(window.extents);
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (window.extents[slot] == 1 || has_slot(slots, slot)) continue;
    const AxisMap& index = map[slot];
    const bool varies = index.step != 0;
    window.extents[slot] = varies ? consumer[index.slot] : 1;
    window.map[slot] = {index.start, index.step, varies ? slot : 0};
  }
  return window;
}

}  // namespace weft::detail
