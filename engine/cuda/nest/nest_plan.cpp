#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include <weft/engine/cuda/nest/nest_plan.hpp>
#include <weft/engine/cuda/planned/schedule.hpp>
#include <weft/engine/plan/overlap.hpp>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail::cuda {
namespace {

/// Whether each axis steps past all that those with shorter strides span.
bool has_distinct_elements(const FlatNode& array) {
  const Extents extents = array.extents();
  const Extents strides = array.strides();
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    index_t span = 0;
    for (std::size_t other = 0; other != extents.size(); ++other) {
      const index_t stride = std::abs(strides[other]);
      if (other != axis && stride <= std::abs(strides[axis])) span += (extents[other] - 1) * stride;
    }
    if (extents[axis] > 1 && std::abs(strides[axis]) <= span) return false;
  }
  return true;
}

bool are_same_array(const FlatNode& a, const FlatNode& b) {
  return a.data == b.data && a.type.bytes == b.type.bytes &&
         std::ranges::equal(a.extents(), b.extents()) &&
         std::ranges::equal(a.strides(), b.strides());
}

}  // namespace

bool repeats_elements(const FlatNode& array) {
  for (std::size_t axis = 0; axis != array.rank; ++axis) {
    if (array.stride_list[axis] == 0 && array.extent_list[axis] > 1) return true;
  }
  return false;
}

Loop loop_over(const FlatNode& array) {
  Loop loop;
  loop.extents = in_slots(array.extents(), 1);
  loop.operands.push_back({.kind = LoopOperand::Kind::memory,
                           .type = array.type,
                           .data = static_cast<std::byte*>(const_cast<void*>(array.data)),
                           .strides = array.broadcast_strides()});
  return loop;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the room is filled as it is handed out.
NestPlan::NestPlan(std::span<const FlatNode> destinations, bool is_fresh, bool has_detour)
    : targets(destinations), is_fresh_(is_fresh || has_detour) {
  reads.reserve(16);
  if (has_detour) detour = new_scratch(targets[0].extents(), targets[0].type.bytes);
  if (is_fresh) return;
  for (const FlatNode& target : targets) {
    if (!has_distinct_elements(target)) refuse(nest::Refusal::overlap);
    const Footprint footprint = footprint_of(target);
    for (std::size_t place = 0; place != footprint_count_; ++place) {
      if (meets_target(target, footprint, place)) refuse(nest::Refusal::overlap);
    }
    footprints_[footprint_count_++] = footprint;
  }
}

index_t NestPlan::recall(const NodeIdentity& identity) const {
  for (const Known& known : known_) {
    if (known.identity.scope == identity.scope &&
        identity.are_same(known.identity.node, identity.node))
      return known.number;
  }
  return -1;
}

void NestPlan::remember(const NodeIdentity& identity, index_t number) {
  known_.reserve(16);
  known_.push_back({identity, number});
}

void NestPlan::add_stretched(const FlatNode& source, index_t offset) {
  steps.push_back({.kernel = {}, .stretched = source, .offset = offset});
}

void* NestPlan::new_argument(std::size_t bytes) {
  bytes = (bytes + 15) / 16 * 16;
  if (used_ + bytes <= sizeof room_) return room_ + std::exchange(used_, used_ + bytes);
  return more_room_.emplace_back(bytes).data();
}

index_t NestPlan::new_scratch(Extents extents, index_t element_bytes) {
  return reserve_scratch(scratch_bytes, byte_count(extents, element_bytes));
}

NestPlan::Footprint NestPlan::footprint_of(const FlatNode& array) {
  const auto address = static_cast<index_t>(reinterpret_cast<std::uintptr_t>(array.data));
  Footprint footprint{address, address + array.type.bytes};
  for (std::size_t axis = 0; axis != array.rank; ++axis) {
    const index_t span = std::max<index_t>(array.extent_list[axis] - 1, 0) *
                         array.stride_list[axis] * array.type.bytes;
    (span < 0 ? footprint.first : footprint.last) += span;
  }
  return footprint;
}

bool NestPlan::meets_target(const FlatNode& array, Footprint footprint, std::size_t place) const {
  if (footprint.first >= footprints_[place].last || footprints_[place].first >= footprint.last)
    return false;
  const FlatNode& target = targets[place];
  if (array.data == target.data) return true;
  const Loop read = loop_over(array);
  const Loop written = loop_over(target);
  return may_overlap(written, written.operands[0], read, read.operands[0]);
}

void NestPlan::note_read_in_place(ReadTime time) {
  ++reads_in_place;
  if (time != ReadTime::in_turn && has_order()) refuse(nest::Refusal::overlap);
}

void NestPlan::note_read(const FlatNode& array, Binding binding, ReadTime time) {
  if (std::ranges::find(reads, array.data) == reads.end()) reads.push_back(array.data);
  if (is_fresh_ || (time == ReadTime::hoisted && !has_order())) return;
  const Footprint footprint = footprint_of(array);
  for (std::size_t place = 0; place != footprint_count_; ++place) {
    if (!meets_target(array, footprint, place)) continue;
    // A thread reads an element before it writes it, and a team its row.
    const FlatNode& target = targets[place];
    const bool is_in_place = binding == target_bindings[place] && are_same_array(array, target);
    if (is_in_place) {
      note_read_in_place(time);
      continue;
    }
    refuse(nest::Refusal::overlap);
    has_small_overlap =
        has_small_overlap || element_count(array.extents()) < element_count(target.extents()) / 2;
  }
}

}  // namespace weft::detail::cuda
