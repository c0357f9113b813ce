#include <algorithm>
#include <cstdlib>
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
/// The room for the totals of all the splits of a reduction, and the fewest splits worth having.
constexpr index_t split_bytes = index_t{1} << 19U;
constexpr index_t fewest_splits = 8;
/// A hoisted operand of this many elements costs nothing to keep whole.
constexpr index_t small_operand = 16384;

/// Chooses the group that ends with one pass.
class Grouper {
 public:
  Grouper(const Program& program, int last)
      : program_(program), last_(last), loop_(program.passes[last].loop) {}

  [[nodiscard]] Group choose() const {
    Group fused = search(true);
    if (is_worthwhile(fused)) return fused;
    // An elementwise loop by itself needs no blocks: threads share its tiles.
    return loop_.folds() || loop_.maps_lines() ? search(false) : Group{{{last_, {}}}, {}};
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

  [[nodiscard]] index_t splits_affordable() const {
    const FoldKernel& kernel = *loop_.fold.kernel;
    const index_t total_bytes = kernel.result.bytes + (kernel.has_extra ? kernel.extra.bytes : 0);
    return split_bytes / total_bytes / distinct_elements(loop_, result_operand(loop_));
  }

  [[nodiscard]] Group with_slots(const SlotList& slots, bool fuses) const {
    Group group = group_around(program_, {last_, slots});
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
      if (is_reduced(slot) && splits_affordable() < fewest_splits) continue;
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

  void choose_chunk(Group& group) const {
    const index_t extent = group.extents.back();
    const index_t wanted = blocks_wanted(group);
    index_t chunk = ceil_div(extent, ceil_div(wanted, group.blocks() / extent));
    if (group.members.size() > 1) chunk = std::min(chunk, block_bytes / bytes_per_index(group));
    chunk = std::max(chunk, shortest_chunk(group));
    // Whole batches of the loops that have only these axes, or whole registers of rows.
    for (const index_t unit : {max_batch, index_t{8}}) {
      if (chunk < extent && chunk >= unit) chunk = chunk / unit * unit;
    }
    group.chunk = std::min(chunk, extent);
    if (std::ranges::any_of(group.members.back().slots,
                            [&](std::size_t slot) { return is_reduced(slot); })) {
      group.splits = static_cast<int>(std::min({wanted, group.blocks(), splits_affordable()}));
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
  int last_;
  const Loop& loop_;
};

}  // namespace

List<Group, 2> group_passes(const Program& program) {
  return group_passes(program, [&](int last) { return Grouper(program, last).choose(); });
}

}  // namespace weft::detail
