#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include <weft/engine/cpu/grouping.hpp>
#include <weft/engine/plan/membership.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

/// What one block may touch and still be found in the cache by the next loop.
constexpr index_t block_bytes = 131072;
/// Memory is read in runs of at least this length, or the CPU does not prefetch.
constexpr index_t shortest_run_bytes = 4096;
/// Work is cut into this many blocks if it is large, which a few dozen threads can share.
constexpr index_t enough_blocks = 64;
/// A few blocks of more elements than this are better run as separate, threaded passes.
constexpr index_t few_blocks = 16;
constexpr index_t huge_block = index_t{1} << 18U;
/// A hoisted operand of this many elements costs nothing to keep whole.
constexpr index_t small_operand = 16384;

/// Chooses the group that ends with one pass.
class Grouper {
 public:
  Grouper(const Program& program, int last, const Candidates& candidates)
      : program_(program), candidates_(candidates), last_(last), loop_(program.passes[last].loop) {}

  [[nodiscard]] Group choose() const {
    Group fused = search(true);
    if (is_worthwhile(fused)) return fused;
    if (loop_.folds() || loop_.maps_lines()) return search(false);
    // An elementwise loop by itself needs no blocks: threads share its tiles.
    return {{{last_, {}}}, {}};
  }

  /// The same with other results than that of the last pass, if any of them is worth it.
  [[nodiscard]] std::optional<Group> choose_with_outputs() const {
    Group fused = search(true);
    const auto outputs = std::ranges::count_if(fused.members, [&](const Member& member) {
      return member.result != Member::Result::local && program_.passes[member.pass].is_large();
    });
    if (outputs > 1 && is_worthwhile(fused)) return fused;
    return std::nullopt;
  }

 private:
  [[nodiscard]] const Loop& loop_of(const Member& member) const {
    return program_.passes[member.pass].loop;
  }

  [[nodiscard]] double work_of(const Group& group) const {
    double work = 0;
    for (const Member& member : group.members) work += loop_of(member).work();
    return work;
  }

  [[nodiscard]] index_t blocks_wanted(const Group& group) const {
    return static_cast<index_t>(
        std::clamp<double>(work_of(group) / work_per_thread, 1, enough_blocks));
  }

  [[nodiscard]] bool is_reduced(std::size_t slot) const {
    return loop_.folds() && result_operand(loop_).strides[slot] == 0;
  }

  [[nodiscard]] Group with_slots(const SlotList& slots, bool fuses) const {
    Group group = group_around(program_, {last_, slots}, candidates_);
    if (!fuses) group.members = {{last_, slots}};
    return group;
  }

  /// Takes axes from the outermost on, until blocks are small and many enough. An axis is passed
  /// over if it would shut out more than it keeps, as the axis that a member reduces does.
  [[nodiscard]] Group search(bool fuses) const {
    Group group = with_slots({}, fuses);
    if (fuses && group.members.size() == 1) return group;
    for (const std::size_t slot : axes_in_memory_order(loop_)) {
      if (is_fine_enough(group)) break;
      if (is_reduced(slot) && splits_affordable(loop_) < fewest_splits) continue;
      SlotList slots = group.members.back().slots;
      slots.push_back(slot);
      Group finer = with_slots(slots, fuses);
      if (2 * fused_size(program_, finer) >= fused_size(program_, group)) group = std::move(finer);
    }
    if (!group.extents.empty()) choose_chunk(group);
    return group;
  }

  [[nodiscard]] bool is_fine_enough(const Group& group) const {
    if (!group.extents.empty() && shortest_chunk(group) > 1) return true;
    const bool fits = group.members.size() == 1 || bytes_per_index(group) <= block_bytes;
    return fits && group.blocks() >= blocks_wanted(group);
  }

  /// What the members touch for one index of the group's axes, counting each array once. Scratch
  /// counts double, which keeps the extra memory to half a block.
  [[nodiscard]] index_t bytes_per_index(const Group& group) const {
    List<std::pair<const std::byte*, int>, 16> counted;
    index_t bytes = 0;
    for (const Member& member : group.members) {
      const Loop& loop = loop_of(member);
      for (const LoopOperand& operand : loop.operands) {
        if (operand.kind != LoopOperand::Kind::memory && operand.kind != LoopOperand::Kind::scratch)
          continue;
        if (!member.slots.empty() && operand.strides[member.slots.back()] == 0) continue;
        if (std::ranges::count(
                counted, std::pair<const std::byte*, int>(operand.data, operand.scratch)) != 0) {
          continue;
        }
        counted.emplace_back(operand.data, operand.scratch);
        index_t elements =
            distinct_elements(loop, operand) * std::max<index_t>(operand.line.extent, 1);
        for (const std::size_t slot : member.slots) {
          elements /= operand.strides[slot] != 0 ? loop.extents[slot] : 1;
        }
        bytes += std::min(elements, huge_block) * operand.type.bytes *
                 (operand.kind == LoopOperand::Kind::scratch ? 2 : 1);
      }
    }
    return std::max<index_t>(bytes, 1);
  }

  /// Where the last of the group's axes lies inside an axis that a block takes whole, a short chunk
  /// would cut memory into short runs.
  [[nodiscard]] index_t shortest_chunk(const Group& group) const {
    index_t chunk = 1;
    for (const Member& member : group.members) {
      for (const LoopOperand& operand : loop_of(member).operands) {
        const index_t stride = std::abs(operand.strides[member.slots.back()]);
        if (operand.kind != LoopOperand::Kind::memory || stride == 0) continue;
        for (std::size_t slot = 0; slot != max_rank; ++slot) {
          if (std::abs(operand.strides[slot]) > stride &&
              std::ranges::count(member.slots, slot) == 0) {
            chunk = std::max(chunk, shortest_run_bytes / (stride * operand.type.bytes));
          }
        }
      }
    }
    return chunk;
  }

  /// A fold across blocks passes over its totals once for each block, which for long rows costs
  /// more than a larger block does.
  [[nodiscard]] index_t indices_that_fit(const Group& group) const {
    constexpr index_t rows_for_totals = 8;
    const index_t bytes = bytes_per_index(group);
    const auto folds_across = [&](const Member& member) {
      return reduces_blocks(program_, member);
    };
    if (!candidates_.have_outputs || std::ranges::none_of(group.members, folds_across))
      return block_bytes / bytes;
    return std::max(block_bytes / bytes,
                    std::min(rows_for_totals, rows_for_totals * block_bytes / bytes));
  }

  void choose_chunk(Group& group) const {
    const index_t extent = group.extents.back();
    const index_t wanted = blocks_wanted(group);
    index_t chunk = ceil_div(extent, ceil_div(wanted, group.blocks() / extent));
    if (group.members.size() > 1) chunk = std::min(chunk, indices_that_fit(group));
    chunk = std::max(chunk, shortest_chunk(group));
    // Whole batches of the loops that have only these axes, or whole registers of rows.
    for (const index_t unit : {max_batch, index_t{8}}) {
      if (chunk < extent && chunk >= unit) chunk = chunk / unit * unit;
    }
    group.chunk = std::min(chunk, extent);
    for (const Member& member : group.members) {
      if (!reduces_blocks(program_, member)) continue;
      const index_t most = group.splits == 0 ? std::min(wanted, group.blocks()) : group.splits;
      group.splits = static_cast<int>(std::min(most, splits_affordable(loop_of(member))));
    }
  }

  [[nodiscard]] bool is_worthwhile(const Group& group) const {
    index_t largest = 0;
    bool gains = false;
    for (const Member& member : group.members) {
      const Loop& loop = loop_of(member);
      largest = std::max(largest, loop.size());
      const bool indexes = std::ranges::any_of(loop.operands, &LoopOperand::is_by_address);
      gains = gains || (member.pass != last_ && (loop.folds() || loop.size() > small_operand)) ||
              (indexes && group.members.size() > 1);
    }
    const index_t blocks = group.blocks();
    if (blocks == 1 && blocks_wanted(group) > 1) return false;
    return gains && (blocks >= few_blocks || largest / blocks <= huge_block);
  }

  const Program& program_;
  const Candidates& candidates_;
  int last_;
  const Loop& loop_;
};

/// Puts each pass into one group.
class Division {
 public:
  explicit Division(const Program& program)
      : program_(program), candidates_{List<int, 16>(program.passes.size(), -1)} {}

  /// Groups around the large passes, each with as many results as can share its blocks.
  void group_large_passes() {
    for (int last = program_.passes.count() - 1; last >= 0; --last) {
      if (candidates_.taken_by[last] >= 0 || !program_.passes[last].is_large()) continue;
      const Candidates with_outputs{candidates_.taken_by, true};
      const auto group = Grouper(program_, last, with_outputs).choose_with_outputs();
      add(group ? *group : Grouper(program_, last, candidates_).choose());
    }
  }

  /// All the groups, in order. The passes that are left get groups with one result each.
  List<Group, 2> finish() && {
    for (int last = program_.passes.count() - 1; last >= 0; --last) {
      if (candidates_.taken_by[last] < 0) add(Grouper(program_, last, candidates_).choose());
    }
    std::ranges::sort(groups_, {}, [](const Group& group) { return group.members.back().pass; });
    return std::move(groups_);
  }

 private:
  void add(Group group) {
    for (const Member& member : group.members) {
      candidates_.taken_by[member.pass] = group.members.back().pass;
    }
    groups_.push_back(std::move(group));
  }

  const Program& program_;
  Candidates candidates_;
  List<Group, 2> groups_;
};

/// How many of these groups have a large pass.
auto trips_through_memory(const Program& program, const List<Group, 2>& groups) {
  return std::ranges::count_if(groups, [&](const Group& group) {
    return std::ranges::any_of(group.members, [&](const Member& member) {
      return program.passes[member.pass].is_large();
    });
  });
}

}  // namespace

List<Group, 2> group_passes(const Program& program) {
  List<Group, 2> plain = Division(program).finish();
  const auto trips = trips_through_memory(program, plain);
  if (trips < 2) return plain;
  Division division(program);
  division.group_large_passes();
  List<Group, 2> shared = std::move(division).finish();
  return trips_through_memory(program, shared) < trips ? shared : plain;
}

}  // namespace weft::detail
