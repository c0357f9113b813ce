#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include <weft/engine/parts/region.hpp>

namespace weft::detail::parts {
namespace {

/// The elements of a line pass in one block: they fit the second-level cache, and the statements
/// around the pass take long beside their planning.
constexpr index_t block_elements = index_t{1} << 16U;
/// The fewest lines in a block, where they lie side by side in memory.
constexpr index_t fewest_lines_across = 256;

/// The first byte of an array that is not empty, and the one after its last.
std::pair<std::intptr_t, std::intptr_t> byte_span(const FlatNode& array) {
  auto first = reinterpret_cast<std::intptr_t>(array.data);
  auto last = first + array.type.bytes;
  for (std::size_t axis = 0; axis != array.rank; ++axis) {
    const index_t reach = (array.extents()[axis] - 1) * array.strides()[axis] * array.type.bytes;
    (reach < 0 ? first : last) += reach;
  }
  return {first, last};
}

}  // namespace

Region Region::whole(Extents extents) {
  Region region{.counts = in_slots(extents, 1)};
  region.map = identity_map(region.counts);
  return region;
}

Region Region::for_operand(Extents extents, Extents node) const {
  Region region = *this;
  for (std::size_t back = 1; back <= std::min(extents.size(), node.size()); ++back) {
    if (extents[extents.size() - back] != 1 || node[node.size() - back] == 1) continue;
    region.counts[max_rank - back] = 1;
    region.map[max_rank - back] = {};
  }
  return region;
}

Region Region::permuted(const IndexMap& order) const {
  Region region{.map = compose(order, map)};
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    region.counts[slot] = order[slot].step != 0 ? counts[order[slot].slot] : 1;
  }
  return region;
}

Region Region::sliced(const IndexMap& slice, unsigned varying) const {
  Region region{counts, compose(slice, map)};
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (!has_slot(varying, slot)) region.counts[slot] = 1;
  }
  return region;
}

Region Region::in_segment(std::size_t slot, const Segment& segment) const {
  Region region = *this;
  region.map[slot].start = segment.start + (map[slot].start - segment.first) * segment.step;
  region.map[slot].step *= segment.step;
  return region;
}

Region Region::narrowed(const Region& part, unsigned cut) const {
  Region region = part;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (!has_slot(cut, slot)) continue;
    region.map[slot].start = map[slot].start + map[slot].step * part.map[slot].start;
    region.map[slot].step *= map[slot].step;
  }
  return region;
}

Region Region::idle() const { return {.counts = counts}; }

std::optional<Seam> Region::end_of(std::size_t slot, const Segment& segment) const {
  const auto [start, step, own_slot] = map[slot];
  if (step == 0) return std::nullopt;
  const index_t inside =
      step > 0 ? ceil_div(segment.last - start, step) : (start - segment.first) / -step + 1;
  if (inside >= counts[slot]) return std::nullopt;
  return Seam{own_slot, inside};
}

Region Region::before(Seam seam) const {
  Region region = *this;
  region.counts[seam.slot] = seam.offset;
  return region;
}

Region Region::after(Seam seam) const {
  Region region = *this;
  region.counts[seam.slot] -= seam.offset;
  region.map[seam.slot].start += seam.offset;
  return region;
}

Reindexing Region::indexing(Extents extents, unsigned cut) const {
  Reindexing how{.extents = in_slots(extents, 1)};
  how.map = identity_map(how.extents);
  for (std::size_t slot = first_slot(extents.size()); slot != max_rank; ++slot) {
    if (!has_slot(cut, slot)) continue;
    const index_t step = counts[slot] > 1 ? map[slot].step : 0;
    how.extents[slot] = counts[slot];
    how.map[slot] = {map[slot].start, step, step != 0 ? slot : 0};
  }
  return how;
}

Blocks::Blocks(Extents extents, unsigned cut, index_t elements, bool is_across)
    : whole_(Region::whole(extents)), sizes_(whole_.counts) {
  const index_t each = std::max<index_t>(elements / count_along(extents, cut), 1);
  index_t lines = std::max(block_elements / each, is_across ? fewest_lines_across : 1);
  for (std::size_t slot = max_rank; slot-- != 0;) {
    if (!has_slot(cut, slot)) continue;
    // Whole registers of lines, where there are that many.
    sizes_[slot] = std::min(sizes_[slot], lines >= 16 ? lines / 16 * 16 : lines);
    lines = std::max<index_t>(lines / sizes_[slot], 1);
    count_ *= ceil_div(whole_.counts[slot], sizes_[slot]);
  }
}

Region Blocks::operator[](index_t number) const {
  Region region = whole_;
  for (std::size_t slot = max_rank; slot-- != 0;) {
    const index_t along = ceil_div(whole_.counts[slot], sizes_[slot]);
    const index_t start = number % along * sizes_[slot];
    region.map[slot].start = start;
    region.counts[slot] = std::min(sizes_[slot], whole_.counts[slot] - start);
    number /= along;
  }
  return region;
}

bool are_finite(const double* values, index_t count) {
  return std::all_of(values, values + count, [](double value) { return std::isfinite(value); });
}

bool may_share_bytes(const FlatNode& a, const FlatNode& b) {
  if (element_count(a.extents()) == 0 || element_count(b.extents()) == 0) return false;
  const auto [a_first, a_last] = byte_span(a);
  const auto [b_first, b_last] = byte_span(b);
  return a_first < b_last && b_first < a_last;
}

bool are_same_array(const FlatNode& a, const FlatNode& b) {
  return a.data == b.data && a.type == b.type &&
         in_slots(a.extents(), 1) == in_slots(b.extents(), 1) &&
         a.broadcast_strides() == b.broadcast_strides();
}

}  // namespace weft::detail::parts
