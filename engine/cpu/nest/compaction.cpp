#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include <weft/engine/cpu/nest/compaction.hpp>
#include <weft/kernels/line.hpp>

namespace weft::detail::nest {
namespace {

/// The copies of one block should leave room in the first-level cache for what they are made from.
constexpr index_t block_bytes = 12288;
/// A multiple of any step.
constexpr index_t shortest_block = 64;

}  // namespace

Compaction::Compaction(const Traits& traits, const Guard& guard, const Word* record,
                       const Call& call)
    : traits_(traits),
      record_(record),
      length_(call.end[static_cast<std::size_t>(traits.loops) - 1]) {
  if (std::count(call.end.begin(), call.end.begin() + traits.loops - 1, 1) != traits.loops - 1) {
    refusal_ = guard.layout;
    return;
  }
  for (const ArrayUse& use : traits.arrays) {
    const int instances = use.is_single ? 1 : static_cast<int>(record[use.table]);
    for (int i = 0; i != instances; ++i) add(use, use.table + 1 + i * use.words);
  }
  if (has_harmful_overlap() || (is_in_place_ && guard.is_reordered)) refusal_ = Refusal::overlap;
  if (refusal_ == Refusal::none) lay_out();
}

void Compaction::add(const ArrayUse& use, int first_word) {
  Place place{first_word + use.origin, first_word + use.stride, 0};
  const auto origin = static_cast<index_t>(record_[place.origin]);
  const auto stride = use.has_lanes ? static_cast<index_t>(record_[place.stride]) : 0;
  const auto is_it = [&](const Array& array) {
    return array.origin == origin && array.stride == stride && array.bytes == use.bytes &&
           array.has_lanes == use.has_lanes;
  };
  place.array = static_cast<int>(std::ranges::find_if(arrays_, is_it) - arrays_.begin());
  if (place.array == arrays_.count()) arrays_.push_back({origin, stride, use.bytes, use.has_lanes});
  Array& array = arrays_[place.array];
  if (use.is_stored && (array.is_stored || stride == 0)) refusal_ = Refusal::overlap;
  (use.is_stored ? array.is_stored : array.is_loaded) = true;
  is_in_place_ = is_in_place_ || (array.is_stored && array.is_loaded);
  if (use.has_lanes) (array.is_copied() ? copied_places_ : dense_places_).push_back(place);
}

/// Arrays of one stride can span the same addresses, and yet lie in each other's gaps.
bool Compaction::share_memory(const Array& a, const Array& b) const {
  const auto is_before = [&](const Array& x, const Array& y) {
    return std::max(x.origin, x.address(length_ - 1)) + x.bytes <=
           std::min(y.origin, y.address(length_ - 1));
  };
  if (is_before(a, b) || is_before(b, a)) return false;
  const index_t period = std::abs(a.stride * a.bytes);
  if (period == 0 || period != std::abs(b.stride * b.bytes)) return true;
  const index_t shift = ((b.origin - a.origin) % period + period) % period;
  return shift < a.bytes || shift + b.bytes > period;
}

bool Compaction::has_harmful_overlap() const {
  return std::ranges::any_of(arrays_, [&](const Array& a) {
    return a.is_stored && std::ranges::any_of(arrays_, [&](const Array& b) {
             return &a != &b && share_memory(a, b);
           });
  });
}

/// Scratch has a copy of the record, and then the buffers in the order of their arrays' origins.
void Compaction::lay_out() {
  List<int, 16> order;
  index_t bytes = 0;
  for (int index = 0; index != arrays_.count(); ++index) {
    if (!arrays_[index].is_copied()) continue;
    order.push_back(index);
    bytes += arrays_[index].bytes;
  }
  std::ranges::sort(order, {}, [&](int index) { return arrays_[index].origin; });
  const index_t fitting = std::min(length_, block_bytes / std::max<index_t>(bytes, 1));
  block_ = round_up(std::max<index_t>(fitting, 1), shortest_block);
  scratch_bytes_ = round_up(traits_.words * index_t{sizeof(Word)}, cache_line);
  for (const int index : order) {
    Array& array = arrays_[index];
    array.buffer = std::exchange(scratch_bytes_, scratch_bytes_ + pitch(array) * array.bytes);
  }
  add_copies(loads_, order, false);
  add_copies(stores_, order, true);
}

void Compaction::add_copies(List<Copy, 6>& copies, const List<int, 16>& order, bool stores) const {
  const auto is_wanted = [&](const Array& array) {
    return stores ? array.is_stored : array.is_loaded;
  };
  for (int at = 0, members = 1; at != order.count(); at += members) {
    const Array& first = arrays_[order[at]];
    const auto is_member = [&](int member) {
      const Array& array = arrays_[order[at + member]];
      return is_wanted(array) && array.stride == first.stride && array.bytes == first.bytes &&
             array.origin == first.origin + index_t{member} * first.bytes;
    };
    members = 0;
    while (members < first.stride && at + members != order.count() && is_member(members)) ++members;
    if (members == 0 || members != first.stride) members = 1;
    if (is_wanted(first))
      copies.push_back({order[at], members, box_of(first, members, block_, stores)});
  }
}

/// The extra cache line keeps the buffers off each other's cache sets.
index_t Compaction::pitch(const Array& array) const { return block_ + cache_line / array.bytes; }

Guard Compaction::revised(Guard guard) const {
  guard.is_in_place = is_in_place_;
  guard.own_bytes = scratch_bytes_;
  guard.bytes_read = guard.bytes_written = 0;
  for (const Array& array : arrays_) {
    if (array.is_copied()) guard.work += 2 * length_;
    // No store with gaps can pass the caches, so its lines are read too.
    Word& traffic = array.is_stored && !array.is_copied() ? guard.bytes_written : guard.bytes_read;
    if (array.stride != 0) traffic += static_cast<Word>(length_ * array.bytes);
  }
  return guard;
}

Box Compaction::box_of(const Array& array, int members, index_t count, bool stores) const {
  Box box;
  if (stores) {
    box.add({count, array.stride, 1});
    box.add({members, 1, pitch(array)});
  } else {
    box.add({members, pitch(array), 1});
    box.add({count, 1, array.stride});
  }
  return box;
}

/// Copies the block that starts at the index `first`, into scratch or out of it.
void Compaction::move(const Copy& copy, std::byte* scratch, index_t first, bool stores) const {
  const Array& array = arrays_[copy.array];
  std::byte* to = scratch + array.buffer;
  auto* from = pointer_at<std::byte>(array.address(first));
  if (stores) std::swap(to, from);
  if (first + block_ <= length_) {
    copy.whole.copy(to, from, array.bytes);
  } else {
    box_of(array, copy.members, length_ - first, stores).copy(to, from, array.bytes);
  }
}

void Compaction::run(Piece piece, Call call) const {
  std::byte* const scratch = call.own_scratch;
  Word* const record = reinterpret_cast<Word*>(scratch);
  std::copy_n(record_, traits_.words, record);
  for (const Place& place : copied_places_) {
    record[place.origin] = reinterpret_cast<Word>(scratch + arrays_[place.array].buffer);
    record[place.stride] = 1;
  }
  call.is_in_place = is_in_place_;
  call.has_columns = false;
  for (index_t block = piece.first; block != piece.last; ++block) {
    const index_t first = block * block_;
    for (const Place& place : dense_places_) {
      record[place.origin] = static_cast<Word>(arrays_[place.array].address(first));
    }
    for (const Copy& copy : loads_) move(copy, scratch, first, false);
    call.end[static_cast<std::size_t>(traits_.loops) - 1] = std::min(block_, length_ - first);
    traits_.run_loops(record, call);
    for (const Copy& copy : stores_) move(copy, scratch, first, true);
  }
}

}  // namespace weft::detail::nest
