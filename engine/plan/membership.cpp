#include <algorithm>
#include <utility>

#include <weft/engine/plan/membership.hpp>
#include <weft/engine/plan/overlap.hpp>

namespace weft::detail {
namespace {

/// For each of the group's axes, the slot of `scratch` that `operand` walks along it. There is no
/// result if a block would read scratch that another block writes.
std::optional<SlotList> slots_read(const Scratch& scratch, const Loop& loop,
                                   const LoopOperand& operand, const SlotList& slots) {
  if (slots.empty()) return SlotList{};
  if (operand.offset != 0) return std::nullopt;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (operand.strides[slot] != 0 && !scratch_slot(scratch, loop, operand, slot))
      return std::nullopt;
  }
  SlotList result;
  for (const std::size_t slot : slots) {
    // Grouping shrinks the scratch along this axis. If it lies inside a line, that would change the
    // line's stride, which the kernel already has as a constant.
    if (operand.strides[slot] <= operand.line.stride) return std::nullopt;
    result.push_back(scratch_slot(scratch, loop, operand, slot).value_or(0));
  }
  return result;
}

/// The slots of pass `index` for the group's axes, if it is read by members only and they agree.
std::optional<SlotList> agreed_slots(const Program& program, const List<Member, 2>& members,
                                     int index) {
  const int written = result_operand(program.passes[index].loop).scratch;
  std::optional<SlotList> agreed;
  for (int reader = index + 1; reader != program.passes.count(); ++reader) {
    const Loop& loop = program.passes[reader].loop;
    for (const LoopOperand& operand : loop.operands) {
      if (operand.kind != LoopOperand::Kind::scratch || operand.scratch != written) continue;
      const auto member = std::ranges::find(members, reader, &Member::pass);
      if (member == members.end()) return std::nullopt;
      const auto slots = slots_read(program.scratch[written], loop, operand, member->slots);
      if (!slots || (agreed && *agreed != *slots)) return std::nullopt;
      agreed = slots;
    }
  }
  return agreed;
}

/// The elements of an operand that one block touches, in a form that can be compared: its strides
/// along the group's axes, and then the sorted strides and extents of its other axes.
List<std::pair<index_t, index_t>, max_rank> block_layout(const Loop& loop,
                                                         const LoopOperand& operand,
                                                         const SlotList& slots) {
  List<std::pair<index_t, index_t>, max_rank> layout;
  for (const std::size_t slot : slots) layout.emplace_back(operand.strides[slot], 0);
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (operand.strides[slot] != 0 && std::ranges::find(slots, slot) == slots.end()) {
      layout.emplace_back(operand.strides[slot], loop.extents[slot]);
    }
  }
  if (operand.line.stride != 0) layout.emplace_back(operand.line.stride, operand.line.extent);
  std::sort(layout.begin() + slots.count(), layout.end());
  return layout;
}

/// Whether two operands start at the same element of one array.
bool have_same_origin(const LoopOperand& a, const LoopOperand& b) {
  const bool is_in_memory = a.kind == LoopOperand::Kind::memory && b.kind == a.kind;
  return (is_in_memory ? a.data == b.data : share_scratch(a, b)) && a.offset == b.offset &&
         a.type.bytes == b.type.bytes;
}

/// Whether `other` would touch what `writer` writes for another block, or has not finished.
bool touches_other_blocks(const Program& program, const Member& other, const Member& writer) {
  if (writer.result == Member::Result::local) return false;
  const Loop& from = program.passes[writer.pass].loop;
  const Loop& loop = program.passes[other.pass].loop;
  for (const LoopOperand& written : from.operands) {
    for (const LoopOperand& touched : loop.operands) {
      if (!written.is_stored) break;
      if (!share_scratch(written, touched) && !may_overlap(from, written, loop, touched)) continue;
      if (from.folds() && writer.result == Member::Result::at_end) return true;
      if (writer.slots.empty()) continue;
      if (!have_same_origin(written, touched) ||
          block_layout(loop, touched, other.slots) != block_layout(from, written, writer.slots)) {
        return true;
      }
    }
  }
  return false;
}

/// The slots of `loop` along which `own` moves as `known` does along the slots of `member`, if
/// there is one for each.
std::optional<SlotList> slots_like(const Loop& loop, const LoopOperand& own, const Member& member,
                                   const Loop& known_loop, const LoopOperand& known) {
  SlotList slots;
  for (const std::size_t wanted : member.slots) {
    std::size_t slot = 0;
    while (slot != max_rank && (own.strides[slot] != known.strides[wanted] ||
                                loop.extents[slot] != known_loop.extents[wanted])) {
      ++slot;
    }
    if (slot == max_rank || own.strides[slot] == 0 || std::ranges::count(slots, slot) != 0)
      return std::nullopt;
    slots.push_back(slot);
  }
  return slots;
}

/// Whether the totals that a block has of the fold `member` are consecutive, and its own.
bool has_own_totals(const Program& program, const Member& member) {
  if (member.slots.empty()) return true;
  const PerAxis& strides = result_operand(program.passes[member.pass].loop).strides;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    const bool is_outer = strides[slot] >= strides[member.slots.back()];
    if (is_outer != (std::ranges::count(member.slots, slot) != 0)) return false;
  }
  return !reduces_blocks(program, member);
}

/// Finds the members of one group, from the last to the first.
class MemberSearch {
 public:
  MemberSearch(const Program& program, const Member& last, const Candidates& candidates)
      : program_(program), candidates_(candidates), members_{last} {}

  /// A pass may have its operands in common only with one before it, which a second sweep knows.
  List<Member, 2> find() && {
    if (candidates_.have_outputs) found_before_ = optional_operands_of(members_[0]);
    sweep();
    if (candidates_.have_outputs) {
      found_before_ = std::exchange(members_, {members_[0]});
      sweep();
    }
    std::ranges::reverse(members_);
    return std::move(members_);
  }

 private:
  void sweep() {
    for (int index = members_[0].pass - 1; index >= 0; --index) {
      if (candidates_.taken_by[index] >= 0) continue;
      std::optional<Member> member = as_local(index);
      if (!member && candidates_.have_outputs) member = as_output(index);
      if (member && can_wait(index) && !has_conflict(*member)) members_.push_back(*member);
    }
  }

  [[nodiscard]] const Loop& loop_of(int index) const { return program_.passes[index].loop; }

  /// The optional passes that `reader` reads. It would have their operands if they were repeated.
  [[nodiscard]] List<Member, 2> optional_operands_of(const Member& reader) const {
    List<Member, 2> found;
    const Loop& loop = loop_of(reader.pass);
    for (int index = 0; index != reader.pass; ++index) {
      if (program_.passes[index].optional == StageId{}) continue;
      const LoopOperand& written = result_operand(loop_of(index));
      for (const LoopOperand& operand : loop.operands) {
        if (!share_scratch(written, operand)) continue;
        auto slots = slots_read(program_.scratch[written.scratch], loop, operand, reader.slots);
        if (slots) found.push_back({index, std::move(*slots), Member::Result::local});
      }
    }
    return found;
  }

  /// A pass whose result is read by members only, and only within the block just computed.
  [[nodiscard]] std::optional<Member> as_local(int index) const {
    if (program_.passes[index].role != Pass::Role::hoisted) return std::nullopt;
    auto slots = agreed_slots(program_, members_, index);
    if (!slots) return std::nullopt;
    return Member{index, std::move(*slots), Member::Result::local};
  }

  /// A pass that has an operand in common with a member. One that is optional is better repeated.
  [[nodiscard]] std::optional<Member> as_output(int index) const {
    const Pass& pass = program_.passes[index];
    if ((pass.role != Pass::Role::hoisted && pass.role != Pass::Role::result) ||
        pass.optional != StageId{} || pass.loop.maps_lines()) {
      return std::nullopt;
    }
    auto slots = slots_in_common(pass.loop, members_);
    if (!slots) slots = slots_in_common(pass.loop, found_before_);
    if (!slots) return std::nullopt;
    Member member{index, std::move(*slots), Member::Result::by_block};
    if (!pass.loop.folds() || has_own_totals(program_, member)) return member;
    if (reduces_blocks(program_, member) && splits_affordable(pass.loop) < fewest_splits)
      return std::nullopt;
    member.result = Member::Result::at_end;
    return member;
  }

  [[nodiscard]] std::optional<SlotList> slots_in_common(const Loop& loop,
                                                        const List<Member, 2>& members) const {
    for (const Member& member : members) {
      for (const LoopOperand& known : loop_of(member.pass).operands) {
        for (const LoopOperand& own : loop.operands) {
          if (!have_same_origin(own, known)) continue;
          if (auto slots = slots_like(loop, own, member, loop_of(member.pass), known)) return slots;
        }
      }
    }
    return std::nullopt;
  }

  /// Whether pass `index` may run after the later ones that stay before the group.
  [[nodiscard]] bool can_wait(int index) const {
    const int last = members_[0].pass;
    for (int other = index + 1; other != last; ++other) {
      if (candidates_.taken_by[other] > last ||
          std::ranges::count(members_, other, &Member::pass) != 0) {
        continue;
      }
      if (must_precede(program_, program_.passes[index], program_.passes[other])) return false;
    }
    return true;
  }

  [[nodiscard]] bool has_conflict(const Member& member) const {
    const bool has_checks = !program_.passes[member.pass].checks.empty();
    return std::ranges::any_of(members_, [&](const Member& later) {
      // A store must not begin while the check of an earlier one may still fail.
      const bool is_guarded = candidates_.have_outputs && !program_.is_fresh && has_checks &&
                              result_operand(loop_of(later.pass)).kind == LoopOperand::Kind::memory;
      // Nor may it stop half way for a later one's.
      const bool may_stop = !program_.is_fresh && !program_.passes[later.pass].checks.empty() &&
                            result_operand(loop_of(member.pass)).kind == LoopOperand::Kind::memory;
      return is_guarded || may_stop || touches_other_blocks(program_, member, later) ||
             touches_other_blocks(program_, later, member);
    });
  }

  const Program& program_;
  const Candidates& candidates_;
  List<Member, 2> members_;
  List<Member, 2> found_before_;
};

}  // namespace

std::optional<std::size_t> scratch_slot(const Scratch& scratch, const Loop& loop,
                                        const LoopOperand& operand, std::size_t slot) {
  index_t stride = 1;
  for (std::size_t own = max_rank; own-- != 0; stride *= scratch.extents[own]) {
    if (stride == operand.strides[slot] && scratch.extents[own] == loop.extents[slot]) return own;
  }
  return std::nullopt;
}

Group group_around(const Program& program, const Member& last, const Candidates& candidates) {
  Group group{MemberSearch(program, last, candidates).find(), {}};
  for (const std::size_t slot : last.slots) {
    group.extents.push_back(program.passes[last.pass].loop.extents[slot]);
  }
  return group;
}

double fused_size(const Program& program, const Group& group) {
  double size = 0;
  for (int index = 0; index + 1 != group.members.count(); ++index) {
    size += static_cast<double>(program.passes[group.members[index].pass].loop.size());
  }
  return size;
}

}  // namespace weft::detail
