// How many threads share a row, which of them share each of its loops, and how many blocks.
#include <algorithm>

#include <weft/engine/cuda/nest/geometry.hpp>
#include <weft/kernels/cuda/nest/transposition.hpp>
#include <weft/kernels/cuda/team.hpp>

namespace weft::detail::cuda {
namespace {

/// About the threads that the largest GPUs run at once.
constexpr index_t resident_threads = index_t{1} << 17U;
/// With a tile of loads under way in each, these keep its memory busy.
constexpr index_t busy_threads = index_t{1} << 15U;
/// A thread should take this many steps, to spread its indices and its row's scalars over.
constexpr int few_steps = 4;
/// With this many steps for each thread, dividing a row among blocks is worth further launches.
constexpr int many_steps = 32;

class Seater {
 public:
  Seater(Geometry& geometry, const KernelFacts& facts, bool may_keep)
      : geometry_(geometry),
        loops_(geometry.loops),
        facts_(facts),
        rows_(*loops_[0].walk),
        may_keep_(may_keep) {}

  Seating seat() {
    if (loops_.count() == 2 && loops_[0].rank == 0 && loops_[1].outline->owner == 0) {
      seat_pointwise(loops_[1]);
    } else {
      seat_rows();
    }
    return seating_;
  }

 private:
  void seat_pointwise(const LoopRecord& loop) {
    Walk& walk = *loop.walk;
    const int steps = loop.outline->steps * loop.outline->groups;
    // A turn past the last patch would find itself in none.
    const int turns =
        walk.patch_axis != 0
            ? 1
            : static_cast<int>(std::clamp<index_t>(walk.vectors / busy_threads / steps, 1,
                                                   std::max(2 * few_steps / steps, 1)));
    const int threads = std::max(warp_size, power_for(ceil_div(walk.vectors, steps), block_size));
    walk.team = {0, threads};
    walk.per_split = threads * steps * turns;
    walk.turns = turns;
    seating_ = {.grid = {1, threads, shared_bytes_of(loop)},
                .team = threads,
                .team_mask = threads - 1,
                .splits = static_cast<int>(ceil_div(walk.vectors, walk.per_split))};
  }

  [[nodiscard]] index_t shared_bytes_of(const LoopRecord& loop) const {
    int bytes = 0;
    for (const OperandRecord& operand : geometry_.operands) {
      if (operand.start->line_stride != 0) bytes = std::max(bytes, operand.bytes);
    }
    return index_t{bytes} * patch_vectors * loop.outline->lanes * patch_pitch(loop.outline->steps);
  }

  void seat_rows() {
    const bool is_across = are_rows_closest();
    const int neighbours = is_across ? power_for(rows_.vectors, warp_size) : 1;
    const double steps = count_threads();
    int team = std::min(wanted_team(), is_across ? block_size / neighbours : facts_.most_threads);
    if (index_t{rows_.vectors} * team < 2 * busy_threads && steps >= many_steps * team) {
      team = std::min(team, block_size);
      const auto most = static_cast<index_t>(std::min(steps / team / (2 * few_steps), 0x1p20));
      seating_.splits =
          static_cast<int>(std::min(most, 2 * resident_threads / team / rows_.vectors));
    }
    const int threads =
        std::max({team, warp_size, power_for(index_t{rows_.vectors} * team, block_size)});
    const int at_once = threads / team;
    const IdField field{is_across ? log_of(at_once) : 0, team};
    rows_.team = {is_across ? 0 : log_of(team), at_once};
    seating_.grid = {ceil_div(rows_.vectors, at_once), threads, index_t{threads} * exchange_bytes};
    seating_.team = team;
    seating_.team_mask = field.mask();
    seat_loops_in(0, field);
    // Shares are rounded up, which may leave the last splits nothing.
    seating_.splits = 1;
    for (const LoopRecord& loop : loops_) {
      if (loop.parent != 0) continue;
      const index_t needed = ceil_div(loop.walk->vectors, loop.walk->per_split);
      seating_.splits = std::max(seating_.splits, static_cast<int>(needed));
    }
    seating_.holds_rows = seating_.splits == 1 && holds_rows(team);
  }

  /// Whether the largest array has its rows closer together than the elements of one row.
  [[nodiscard]] bool are_rows_closest() const {
    const OperandRecord* const lead = loops_[0].rank == 0 ? nullptr : geometry_.largest_in(0);
    return lead != nullptr &&
           (nest::set_of(geometry_.closest_axis(*lead)) & loops_[0].outline->axes()) != 0;
  }

  /// Finds the threads that each loop could use, and gives the steps of the longest, in all.
  double count_threads() {
    List<double, 8> inside(loops_.size(), 1.0);
    for (int number = loops_.count() - 1; number != 0; --number) {
      LoopRecord& loop = loops_[number];
      // The totals of an inner reduction are merged for each term of the outer one.
      const int usual = loop.outline->depth > 1 ? 4 * few_steps : few_steps;
      const int steps = may_keep_ && loop.outline->depth == 1 ? facts_.kept_steps : usual;
      if (loop.outline->is_innermost)
        loop.threads = power_for(ceil_div(loop.walk->vectors, steps), largest_block);
      loops_[loop.parent].threads = std::max(loops_[loop.parent].threads, loop.threads);
      inside[loop.parent] = std::max(inside[loop.parent], inside[number] * loop.walk->vectors);
    }
    return inside[0];
  }

  [[nodiscard]] int wanted_team() const {
    int team = loops_[0].threads;
    if (!may_keep_) {
      // A smaller team spends less on merging totals, but fewer rows in hand stay better in cache.
      const int smallest = facts_.store_phase > 1 || facts_.store_loop != 0 ? team / 2 : warp_size;
      const int busy = power_for(ceil_div(busy_threads, rows_.vectors), largest_block);
      team = std::min(team, std::max({warp_size, smallest, busy}));
    }
    for (const LoopRecord& loop : loops_) {
      if (loop.parent != 0 || loop.outline->is_innermost) continue;
      const index_t filling = ceil_div(2 * resident_threads, rows_.vectors);
      const index_t most = index_t{loop.threads} * loop.walk->vectors;
      team = std::max(team, power_for(std::min(filling, most), block_size));
    }
    return team;
  }

  /// Each loop in `parent` has all of `field`, but leaves its lowest bits to the loops inside it.
  void seat_loops_in(int parent, IdField field) {
    for (int number = parent + 1; number != loops_.count(); ++number) {
      const LoopRecord& loop = loops_[number];
      if (loop.parent != parent) continue;
      const int inner = loop.outline->is_innermost ? 1 : std::min(loop.threads, field.count);
      Walk& walk = *loop.walk;
      walk.team = {field.shift + log_of(inner), field.count / inner};
      const index_t turn = index_t{walk.team.count} * loop.outline->steps * loop.outline->groups;
      const index_t share = ceil_div(walk.vectors, parent == 0 ? seating_.splits : 1);
      walk.turns = static_cast<int>(ceil_div(share, turn));
      walk.per_split = static_cast<int>(walk.turns * turn);
      seat_loops_in(number, {field.shift, inner});
    }
  }

  [[nodiscard]] bool holds_rows(int team) const {
    const LoopRecord* first = nullptr;
    for (const LoopRecord& loop : loops_) {
      if (!loop.outline->keeps) continue;
      if (first == nullptr) first = &loop;
      if (loop.walk->vectors > team * facts_.kept_steps || loop.is_reordered ||
          loop.walk->lane_step != first->walk->lane_step ||
          !std::ranges::equal(loop.extents, first->extents)) {
        return false;
      }
    }
    return first != nullptr;
  }

  Geometry& geometry_;
  List<LoopRecord, 8>& loops_;
  const KernelFacts& facts_;
  Walk& rows_;
  bool may_keep_;
  Seating seating_;
};

}  // namespace

Seating seat_threads(Geometry& geometry, const KernelFacts& facts, bool may_keep) {
  return Seater(geometry, facts, may_keep).seat();
}

}  // namespace weft::detail::cuda
