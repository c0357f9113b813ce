#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <weft/engine/cuda/nest/geometry.hpp>
#include <weft/engine/tree/storage.hpp>
#include <weft/kernels/cuda/user_function.hpp>

namespace weft::detail::cuda {
namespace {

/// The axis that `binding` gives to the one at `position` of a shape with these extents.
Axis axis_of(Binding binding, Extents extents, std::size_t position) {
  return nest::axis_at(binding, static_cast<int>(first_slot(extents.size()) + position));
}

}  // namespace

KernelPlan::KernelPlan(NestPlan& plan, const Outline& outline)
    : plan_(plan), outline_(outline), geometry_(new Geometry) {}

KernelPlan::~KernelPlan() { delete geometry_; }

void KernelPlan::open_loop(int number, Walk& walk, SmallDivider* dividers, Binding binding,
                           Extents extents) {
  const LoopOutline& outline = outline_.loops[number];
  open_[number] = geometry_->loops.count();
  LoopRecord& loop = geometry_->loops.emplace_back(
      LoopRecord{&outline, &walk, dividers, number == 0 ? -1 : open_[outline.parent]});
  for (; loop.rank != max_rank && loop.axis(loop.rank) != 0; ++loop.rank) {
    std::size_t position = 0;
    while (axis_of(binding, extents, position) != loop.axis(loop.rank)) ++position;
    loop.extents[loop.rank] = extents[position];
    if (extents[position] > largest_index) plan_.refuse(nest::Refusal::far_apart);
  }
  if (std::ranges::find(extents, 0) != extents.end()) plan_.refuse(nest::Refusal::empty);
}

index_t KernelPlan::extent_along(int number, Axis axis) const {
  for (int at = open_[number]; nest::is_long(axis) && at >= 0; at = geometry_->loops[at].parent) {
    const LoopRecord& loop = geometry_->loops[at];
    for (int position = 0; position != loop.rank; ++position) {
      if (loop.axis(position) == axis) return loop.extents[position];
    }
  }
  return std::max(nest::short_extent(axis), 1);
}

bool KernelPlan::fills(int number, Binding binding, Extents extents) const {
  for (std::size_t position = 0; position != extents.size(); ++position) {
    if (extents[position] != extent_along(number, axis_of(binding, extents, position)))
      return false;
  }
  return true;
}

void KernelPlan::add_operand(OperandRecord operand, const void* address, Extents extents,
                             Extents strides) {
  operand.loop = open_[operand.loop];
  operand.start->address = reinterpret_cast<std::intptr_t>(address);
  int* out = operand.strides;
  for (std::size_t position = 0; position != extents.size(); ++position) {
    if (axis_of(operand.binding, extents, position) == 0) continue;
    const index_t stride = extents[position] == 1 ? 0 : strides[position];
    if (std::abs(stride) > largest_index / 8 && std::abs(stride) > largest_index / operand.bytes) {
      plan_.refuse(nest::Refusal::far_apart);
    } else {
      *out++ = static_cast<int>(stride * operand.bytes);
    }
  }
  geometry_->operands.push_back(operand);
}

void KernelPlan::add_scratch(const OperandRecord& operand, index_t offset, Extents extents) {
  PerAxis strides{};
  write_dense_strides(extents, {strides.data(), extents.size()});
  add_operand(operand, nullptr, extents, {strides.data(), extents.size()});
  operand.start->address = offset;
  plan_.scratch_offsets.push_back(&operand.start->address);
}

void KernelPlan::add_target(const OperandRecord& operand, std::size_t place) {
  const FlatNode& target = plan_.targets[place];
  if (place != 0 && !fills(operand.loop, operand.binding, target.extents()))
    plan_.refuse(nest::Refusal::unlike_stores);
  plan_.is_masked = plan_.is_masked || operand.kind == OperandKind::masked;
  if (plan_.detour >= 0) {
    add_scratch(operand, plan_.detour, target.extents());
  } else {
    add_operand(operand, target.data, target.extents(), target.strides());
  }
}

void KernelPlan::add_fold(int phase, index_t& totals, int bytes_per_row) {
  folds_.push_back({phase, &totals, bytes_per_row});
}

void KernelPlan::add_kept(int bit, bool is_first, const NodeIdentity& identity) {
  KeptRecord& kept = kept_[bit];
  kept.is_filled = kept.is_filled || is_first;
  kept.is_mixed =
      kept.is_mixed || (kept.node != nullptr && !identity.are_same(kept.node, identity.node));
  kept.node = identity.node;
}

int KernelPlan::add_function(std::byte* room, const void* data, std::size_t bytes) {
  const std::size_t offset = function_bytes_;
  if (offset + bytes > function_room) {
    plan_.refuse(nest::Refusal::too_large);
    return 0;
  }
  std::memcpy(room + offset, data, bytes);
  function_bytes_ += (bytes + argument_alignment - 1) / argument_alignment * argument_alignment;
  return static_cast<int>(offset);
}

void KernelPlan::finish(const void* entry, Phase& phase) {
  if (plan_.refusal != nest::Refusal::none) return;
  if (!lay_out_walks(*geometry_)) {
    plan_.refuse(nest::Refusal::far_apart);
    return;
  }
  unsigned reusable = 0;
  for (int bit = 0; bit != most_kept; ++bit) {
    if (kept_[bit].is_filled && !kept_[bit].is_mixed) reusable |= 1U << bit;
  }
  KernelRun run{entry, &phase, &outline_, seat_threads(*geometry_, outline_.facts, reusable != 0)};
  run.transposes = geometry_->loops.back().walk->patch_axis != 0;
  phase.team_mask = run.seating.team_mask;
  if (run.seating.holds_rows) phase.reused = reusable;
  for (const FoldRecord& fold : folds_) {
    if (run.seating.splits == 1) break;
    const index_t totals = index_t{run.seating.splits} * geometry_->loops[0].walk->vectors;
    *fold.totals = plan_.new_scratch({&totals, 1}, fold.bytes_per_row);
    plan_.scratch_offsets.push_back(fold.totals);
    run.fold_phases |= 1U << fold.phase;
  }
  plan_.steps.push_back({run});
}

}  // namespace weft::detail::cuda
