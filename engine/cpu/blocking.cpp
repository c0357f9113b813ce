#include <algorithm>
#include <memory>
#include <utility>

#include <weft/engine/cpu/blocking.hpp>
#include <weft/engine/cpu/lookahead.hpp>
#include <weft/engine/plan/membership.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

/// Blocks are prefetched if all of them come to more than this, and one to less.
constexpr index_t prefetch_threshold_bytes = index_t{1} << 19U;

/// Scratch that passes from one member to others, as it is for one block.
struct LocalScratch {
  int number;
  PerAxis extents;
};

class TraversalBuilder {
 public:
  TraversalBuilder(Traversal& traversal, const Group& group, Program& program)
      : traversal_(traversal), group_(group), program_(program) {}

  void build(int most_threads) {
    double work = 0;
    for (const Member& member : group_.members) work += loop_of(member).work();
    traversal_.blocks = group_.blocks();
    traversal_.splits = group_.splits;
    traversal_.threads = static_cast<int>(
        std::min<index_t>(threads_for(work, most_threads),
                          traversal_.splits != 0 ? traversal_.splits : traversal_.blocks));
    traversal_.axes = group_.extents.size();
    std::ranges::copy(group_.extents, traversal_.grid.begin());
    if (traversal_.axes != 0)
      traversal_.grid[traversal_.axes - 1] = ceil_div(group_.extents.back(), group_.chunk);

    find_local_scratch();
    for (const Member& member : group_.members) {
      copies_.push_back(reduces_blocks(program_, member) ? group_.splits : 1);
    }
    List<List<Movement, 1>, 4> movements;
    for (const Member& member : group_.members) movements.push_back(cut_to_block(member));
    for (const LocalScratch& local : local_) {
      program_.scratch[local.number] = {program_.scratch[local.number].type, local.extents,
                                        traversal_.threads};
    }
    const index_t cache_lines = choose_prefetched_operands(movements);
    add_loops(movements, cache_lines);
  }

 private:
  [[nodiscard]] Loop& loop_of(const Member& member) const {
    return program_.passes[member.pass].loop;
  }

  [[nodiscard]] PerAxis in_block(PerAxis extents, const SlotList& slots) const {
    for (const std::size_t slot : slots) extents[slot] = slot == slots.back() ? group_.chunk : 1;
    return extents;
  }

  void find_local_scratch() {
    for (const Member& member : group_.members) {
      if (member.result != Member::Result::local) continue;
      for (const LoopOperand& operand : loop_of(member).operands) {
        if (operand.kind != LoopOperand::Kind::scratch || !operand.is_stored) continue;
        local_.push_back(
            {operand.scratch, in_block(program_.scratch[operand.scratch].extents, member.slots)});
      }
    }
  }

  [[nodiscard]] int copies_of(const Member& member) const {
    return copies_[static_cast<int>(&member - group_.members.data())];
  }

  /// How many totals of the fold that ends `loop` are reset and finished together.
  [[nodiscard]] index_t totals_of(const Member& member, const Loop& loop) const {
    if (!loop.folds()) return 0;
    if (member.result == Member::Result::by_block)
      return distinct_elements(loop, result_operand(loop));
    return element_count(program_.scratch[result_operand(loop).scratch].extents);
  }

  /// Makes the member's loop that of one block, and says how its operands move from there.
  List<Movement, 1> cut_to_block(const Member& member) {
    Loop& loop = loop_of(member);
    List<Movement, 1> movements;
    const int copies = copies_of(member);
    for (LoopOperand& operand : loop.operands)
      movements.push_back(movement_of(loop, operand, member.slots, copies));
    loop.extents = in_block(loop.extents, member.slots);
    for (LoopOperand& operand : loop.operands) {
      for (const std::size_t slot : member.slots) {
        if (loop.extents[slot] == 1) operand.strides[slot] = 0;
      }
    }
    return movements;
  }

  Movement movement_of(const Loop& loop, LoopOperand& operand, const SlotList& slots, int copies) {
    Movement movement;
    const auto local = std::ranges::find(local_, operand.scratch, &LocalScratch::number);
    if (operand.kind == LoopOperand::Kind::scratch && local != local_.end()) {
      const PerAxis strides = slot_strides(local->extents);
      for (std::size_t slot = 0; slot != max_rank && !slots.empty(); ++slot) {
        if (operand.strides[slot] != 0) {
          operand.strides[slot] =
              strides[scratch_slot(program_.scratch[operand.scratch], loop, operand, slot)
                          .value_or(0)];
        }
      }
      movement.per_thread = Scratch{operand.type, local->extents}.pitch();
      return movement;
    }
    std::ranges::transform(slots, movement.per_block.begin(), [&](std::size_t slot) {
      return operand.strides[slot] * (slot == slots.back() ? group_.chunk : 1);
    });
    if (operand.kind == LoopOperand::Kind::scratch && operand.is_stored && copies > 1) {
      program_.scratch[operand.scratch].copies = copies;
      movement.per_split = program_.scratch[operand.scratch].pitch();
    }
    return movement;
  }

  /// The bytes of one block of `operand` if they are consecutive and rising, else 0.
  static index_t consecutive_bytes(const Loop& loop, const LoopOperand& operand) {
    index_t reach = 1;
    for (std::size_t slot = 0; slot != max_rank; ++slot) {
      if (operand.strides[slot] < 0) return 0;
      reach += operand.strides[slot] * (loop.extents[slot] - 1);
    }
    return reach == distinct_elements(loop, operand) && !operand.is_by_address()
               ? reach * operand.type.bytes
               : 0;
  }

  /// Memory would idle while later loops work on what the first has read, so they prefetch the next
  /// block. Returns its cache lines.
  index_t choose_prefetched_operands(const List<List<Movement, 1>, 4>& movements) {
    index_t largest = 0;
    for (const Member& member : group_.members) largest = std::max(largest, loop_of(member).size());
    const auto is_large = [&](const Member& member) { return loop_of(member).size() == largest; };
    if (std::ranges::count_if(group_.members, is_large) < 2) return 0;

    List<const std::byte*, Lookahead::most_ranges> starts;
    index_t cache_lines = 0;
    for (int index = 0; index != group_.members.count(); ++index) {
      const Loop& loop = loop_of(group_.members[index]);
      for (int number = 0;
           number != loop.operands.count() && starts.size() != Lookahead::most_ranges; ++number) {
        const LoopOperand& operand = loop.operands[number];
        if (operand.kind != LoopOperand::Kind::memory || !operand.is_loaded ||
            movements[index][number].per_block == PerAxis{}) {
          continue;
        }
        const index_t bytes = consecutive_bytes(loop, operand);
        if (bytes > prefetch_threshold_bytes / 2 ||
            bytes * traversal_.blocks < prefetch_threshold_bytes ||
            std::ranges::count(starts, operand.data) != 0) {
          continue;
        }
        starts.push_back(operand.data);
        traversal_.prefetched.push_back({index, number, bytes});
        cache_lines += ceil_div(bytes, cache_line);
      }
    }
    return cache_lines;
  }

  void add_loops(List<List<Movement, 1>, 4>& movements, index_t cache_lines) {
    // A fold by itself has few instructions, but waits for each.
    const auto call_work = [](const Loop& loop) {
      return loop.work() * (loop.calls.empty() ? 2 : 1);
    };
    double work = 1;
    for (const Member& member : group_.members) work += call_work(loop_of(member));
    traversal_.loops.reserve(group_.members.size());
    for (int index = 0; index != group_.members.count(); ++index) {
      const Member& member = group_.members[index];
      Loop& loop = loop_of(member);
      const TilingContext context{.repeats = traversal_.blocks,
                                  .cache_lines_ahead = static_cast<index_t>(
                                      static_cast<double>(cache_lines) * call_work(loop) / work)};
      std::unique_ptr<Tiling> shorter;
      if (const index_t rest = traversal_.axes == 0 ? 0 : group_.extents.back() % group_.chunk;
          rest != 0) {
        shorter = std::make_unique<Tiling>(shortened(loop, member.slots.back(), rest), context);
      }
      const Totals totals{totals_of(member, loop), shorter ? totals_of(member, shorter->loop) : 0,
                          member.result == Member::Result::at_end ? copies_of(member) : 0};
      BlockedLoop& blocked = traversal_.loops.emplace_back(std::move(loop), context);
      blocked.shorter = std::move(shorter);
      blocked.movements = std::move(movements[index]);
      blocked.totals = totals;
    }
  }

  static Loop shortened(Loop loop, std::size_t slot, index_t extent) {
    loop.extents[slot] = extent;
    for (LoopOperand& operand : loop.operands) operand.strides[slot] *= extent == 1 ? 0 : 1;
    return loop;
  }

  Traversal& traversal_;
  const Group& group_;
  Program& program_;
  List<LocalScratch, 8> local_;
  List<int, 4> copies_;  ///< For each member, how many sets of totals it has.
};

}  // namespace

void build_traversal(Traversal& traversal, const Group& group, Program& program, int most_threads) {
  Loop& last = program.passes[group.members.back().pass].loop;
  if (group.members.size() > 1 || last.folds() || last.maps_lines()) {
    TraversalBuilder(traversal, group, program).build(most_threads);
    return;
  }
  const int threads = threads_for(last.work(), most_threads);
  const Tiling& tiling =
      traversal.loops.emplace_back(std::move(last), TilingContext{.threads = threads}).tiling;
  traversal.threads = static_cast<int>(std::min<index_t>(threads, tiling.tiles));
}

}  // namespace weft::detail
