#include <algorithm>
#include <cstddef>
#include <cstring>

#include <weft/engine/cpu/arena.hpp>
#include <weft/engine/cpu/nest/compaction.hpp>
#include <weft/engine/cpu/nest/driver.hpp>
#include <weft/engine/cpu/traffic.hpp>
#include <weft/kernels/bad_data.hpp>
#include <weft/kernels/cpu/threads.hpp>
#include <weft/kernels/simd/instructions.hpp>

namespace weft::detail::nest {
namespace {

/// Buffers are meant to stay in the second-level cache.
constexpr index_t most_shared_bytes = index_t{256} << 10U;
constexpr index_t most_own_bytes = index_t{512} << 10U;
/// A destination of up to this size is saved, in case a check fails. A larger one waits for a run
/// of the checks alone.
constexpr Word most_saved_bytes = Word{512} << 10U;
/// Walking down columns is quick only while they are in the caches.
constexpr Word most_column_bytes = Word{8} << 20U;
/// The most work that is left to one thread, where the planner would share it.
constexpr auto most_unshared_work = static_cast<index_t>(2 * work_per_thread);
/// Work in this many items is shared well enough, however large each is.
constexpr index_t enough_items = 256;
/// The indices in one item of the loop that fills the lanes: a multiple of any step.
constexpr index_t lanes_in_item = 64;

/// Each item transposes its rows anew, so it pairs them with this many.
constexpr index_t pairs_in_item = 256;

/// Whether the statement's own loops run over a table of pairs.
bool is_across_pairs(const Traits& traits) { return traits.transposes && traits.lanes_loop == 0; }

/// The statement's outer loops as one range of items, for threads to share.
class Items {
 public:
  Items(const Traits& traits, const Call& call) : traits_(traits), extents_(call.end) {
    while (loops_ != traits.shared_loops && count_ < enough_items) count_ *= along(loops_++);
  }

  [[nodiscard]] index_t count() const { return count_; }

  /// Runs the nest on a piece of the items.
  void run(Piece piece, const Word* record, Call& call) const {
    const int last = loops_ - 1;
    while (piece.first != piece.last) {
      const index_t taken =
          std::min(piece.last - piece.first, along(last) - piece.first % along(last));
      index_t rest = piece.first;
      for (int loop = last; loop >= 0; --loop) {
        const auto at = static_cast<std::size_t>(loop);
        call.begin[at] = rest % along(loop) * size(loop);
        call.end[at] =
            std::min(call.begin[at] + (loop == last ? taken : 1) * size(loop), extents_[at]);
        rest /= along(loop);
      }
      traits_.run_loops(record, call);
      piece.first += taken;
    }
  }

 private:
  [[nodiscard]] index_t size(int loop) const {
    if (loop == traits_.lanes_loop) return lanes_in_item;
    return is_across_pairs(traits_) && loop == traits_.loops - 1 ? pairs_in_item : 1;
  }
  [[nodiscard]] index_t along(int loop) const {
    return ceil_div(extents_[static_cast<std::size_t>(loop)], size(loop));
  }

  const Traits& traits_;
  const PerAxis& extents_;
  int loops_ = 0;
  index_t count_ = 1;
};

bool outgrows_caches(const Guard& guard) {
  return guard.bytes_read + guard.bytes_written > static_cast<Word>(last_level_cache_bytes());
}

/// Whether storing past the caches would save much of the traffic.
bool gains_by_streaming(const Guard& guard) {
  return !guard.is_in_place && outgrows_caches(guard) &&
         guard.bytes_written * 4 > static_cast<Word>(last_level_cache_bytes());
}

void run_loops(const Traits& traits, const Guard& guard, const Word* record, const Call& call,
               int threads) {
  if (threads == 1) {
    traits.run_loops(record, call);
    if (call.streams) isa::finish_streaming();
    return;
  }
  const Items items(traits, call);
  parallel_for(threads, items.count(), [&](Pieces& pieces) {
    Call own = call;
    own.own_scratch += pieces.thread() * guard.own_bytes;
    while (const auto piece = pieces.take()) items.run(*piece, record, own);
    if (call.streams) isa::finish_streaming();
  });
}

bool streams(const Traits& traits, const Guard& guard) {
  return traits.can_stream && guard.work >= most_unshared_work && gains_by_streaming(guard);
}

/// Why the planner should run this statement instead, if it should. The number of threads has no
/// say in that, since the two routes may round a sum differently.
Refusal weigh(const Traits& traits, const Guard& guard, const Call& call) {
  if (guard.refusal != Refusal::none || guard.work < little_work) return guard.refusal;
  if (guard.doubt != Refusal::none) return guard.doubt;
  // A table of pairs reads each element of its buffers many times, wherever that is.
  const bool is_table = is_across_pairs(traits);
  const index_t room = most_shared_bytes + (is_table ? static_cast<index_t>(guard.bytes_read) : 0);
  if (guard.shared_bytes > room || guard.own_bytes > most_own_bytes) return Refusal::large_buffers;
  if (guard.work < most_unshared_work) return Refusal::none;
  if (traits.folds_columns && guard.bytes_read > most_column_bytes) return Refusal::tall_columns;
  const index_t items = Items(traits, call).count();
  const bool shares_all_pairs = is_table && traits.shared_loops == traits.loops;
  const bool has_few_items = !shares_all_pairs && items < enough_items / 8;
  if (guard.serial_work > std::max(most_unshared_work, guard.work / (is_table ? 4 : 32)) ||
      (has_few_items && guard.work - guard.serial_work > items * most_unshared_work)) {
    return Refusal::few_rows;
  }
  return traits.is_flat && gains_by_streaming(guard) ? Refusal::streams : Refusal::none;
}

int threads_of(const Traits& traits, const Guard& guard, const Call& call, const Cpu& executor) {
  const int threads =
      threads_for(static_cast<double>(guard.work - guard.serial_work), executor.threads);
  return threads == 1 ? 1
                      : static_cast<int>(std::min<index_t>(threads, Items(traits, call).count()));
}

Verdict verdict_after(const Traits& traits, const Guard& guard, const Call& call,
                      const Cpu& executor) {
  if (const Refusal refusal = weigh(traits, guard, call); refusal != Refusal::none)
    return {refusal};
  Verdict verdict{.lanes = traits.lanes,
                  .threads = threads_of(traits, guard, call, executor),
                  .shared_bytes = guard.shared_bytes,
                  .loops = traits.loops,
                  .transposes = traits.transposes,
                  .compacts = guard.layout != Refusal::none,
                  .streams = streams(traits, guard),
                  .pack = traits.pack,
                  .instructions = traits.instructions};
  std::copy_n(call.end.begin(), traits.loops, verdict.extents.begin());
  return verdict;
}

Refusal drive_compacted(const Traits& traits, const Guard& given, const Word* record, Call& call,
                        const Cpu& executor) {
  const Compaction compaction(traits, given, record, call);
  if (compaction.refusal() != Refusal::none) return compaction.refusal();
  const Guard guard = compaction.revised(given);
  if (const Refusal refusal = weigh(traits, guard, call); refusal != Refusal::none) return refusal;
  const int threads = threads_of(traits, guard, call, executor);
  Arena arena;
  call.own_scratch = arena.take(threads * guard.own_bytes);
  traits.run_top(record, call);
  parallel_for(threads, compaction.blocks(), [&](Pieces& pieces) {
    Call own = call;
    own.own_scratch += pieces.thread() * guard.own_bytes;
    while (const auto piece = pieces.take()) compaction.run(*piece, own);
  });
  return Refusal::none;
}

}  // namespace

Refusal drive(const Traits& traits, const Guard& guard, const Word* record, Call& call,
              const Cpu& executor, bool is_fresh) {
  if (guard.layout != Refusal::none) return drive_compacted(traits, guard, record, call, executor);
  if (const Refusal refusal = weigh(traits, guard, call); refusal != Refusal::none) return refusal;
  const int threads = threads_of(traits, guard, call, executor);
  Arena arena;
  call.shared_scratch = arena.take(guard.shared_bytes);
  call.own_scratch = arena.take(threads * guard.own_bytes);
  call.streams = streams(traits, guard);
  call.prefetches = guard.work >= most_unshared_work && outgrows_caches(guard);
  const auto run = [&](bool only_checks) {
    call.only_checks = only_checks;
    traits.run_top(record, call);
    if (traits.loops != 0) run_loops(traits, guard, record, call, threads);
  };
  // Without the checks a failure is no error, and the planner writes all elements anew.
  const bool may_spoil =
      !traits.has_checks || is_fresh || (!executor.check_data && !guard.is_in_place);
  std::byte* saved = nullptr;
  if (!may_spoil && guard.whole_target != nullptr && guard.bytes_written <= most_saved_bytes) {
    saved = arena.take(static_cast<index_t>(guard.bytes_written));
    std::memcpy(saved, guard.whole_target, guard.bytes_written);
  }
  try {
    if (!may_spoil && saved == nullptr) run(true);
    run(false);
  } catch (const BadData&) {
    if (saved != nullptr) std::memcpy(guard.whole_target, saved, guard.bytes_written);
    return Refusal::failed_check;
  }
  return Refusal::none;
}

Verdict judge(const Traits& traits, const Guard& guard, const Word* record, const Call& call,
              const Cpu& executor) {
  if (guard.refusal != Refusal::none || guard.layout == Refusal::none)
    return verdict_after(traits, guard, call, executor);
  const Compaction compaction(traits, guard, record, call);
  if (compaction.refusal() != Refusal::none) return {compaction.refusal()};
  return verdict_after(traits, compaction.revised(guard), call, executor);
}

}  // namespace weft::detail::nest
