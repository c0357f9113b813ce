#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <weft/engine/cpu/kept_plans.hpp>
#include <weft/engine/cpu/schedule.hpp>
#include <weft/engine/cpu/signature.hpp>

namespace weft::detail {
namespace {

/// A schedule, and each place in it that holds one of its signature's bindings.
class KeptPlan {
 public:
  KeptPlan(const Signature& signature, std::span<const Assignment> assignments, const Cpu& executor)
      : words_(signature.words().begin(), signature.words().end()),
        schedule_(assignments, executor) {
    const Bindings& bindings = signature.bindings();
    for (ScheduledTraversal& scheduled : schedule_.traversals) {
      for (BlockedLoop& blocked : scheduled.traversal.loops) {
        find_uses(blocked.tiling, bindings);
        if (blocked.shorter) find_uses(*blocked.shorter, bindings);
      }
    }
    for (auto& [traversal, check] : schedule_.checks) add_use(nodes_, check.node, bindings.nodes);
  }
  KeptPlan(const KeptPlan&) = delete;
  KeptPlan& operator=(const KeptPlan&) = delete;
  ~KeptPlan() = default;

  [[nodiscard]] bool has(const Signature& signature) const {
    return std::ranges::equal(words_, signature.words());
  }

  /// Whether it serves for other bindings than those that it was made with.
  [[nodiscard]] bool can_rebind() const { return can_rebind_; }

  void rebind(const Bindings& bindings) {
    for (const auto& [place, index, offset] : arrays_) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): ranges are compared as integers.
      *place = reinterpret_cast<std::byte*>(bindings.arrays[index].start + offset);
    }
    for (const auto& use : constants_) *use.place = bindings.constants[use.index];
    for (const auto& use : nodes_) *use.place = bindings.nodes[use.index];
  }

  void run() const { schedule_.run(); }

 private:
  template <class T>
  struct Use {
    T* place;
    int index;
    index_t offset = 0;
  };

  template <class T, std::size_t N>
  void add_use(std::vector<Use<T>>& uses, T& place, const List<T, N>& values) {
    const auto index = static_cast<int>(std::ranges::find(values, place) - values.begin());
    can_rebind_ = can_rebind_ && index != values.count();
    uses.push_back({&place, index});
  }

  /// Any array that holds the address will do, since those that overlap move together.
  void add_address(std::byte*& place, const Bindings& bindings) {
    const auto address = static_cast<index_t>(reinterpret_cast<std::uintptr_t>(place));
    for (int index = 0; index != bindings.arrays.count(); ++index) {
      const index_t offset = address - bindings.arrays[index].start;
      if (offset < 0 || offset >= bindings.arrays[index].length) continue;
      arrays_.push_back({&place, index, offset});
      return;
    }
    can_rebind_ = false;
  }

  void find_uses(Tiling& tiling, const Bindings& bindings) {
    // Streamed tiles are cut to suit the alignment of their destination.
    can_rebind_ = can_rebind_ && tiling.streamed < 0;
    for (LoopOperand& operand : tiling.loop.operands) {
      if (operand.kind == LoopOperand::Kind::memory) add_address(operand.data, bindings);
    }
    for (KernelCall& call : tiling.loop.calls) {
      for (int index = call.planned; index < call.constants.count(); ++index) {
        add_use(constants_, call.constants[index], bindings.constants);
      }
    }
  }

  std::vector<Word> words_;
  Schedule schedule_;
  std::vector<Use<std::byte*>> arrays_;
  std::vector<Use<Word>> constants_;
  std::vector<Use<const void*>> nodes_;
  bool can_rebind_ = true;
};

/// Set while a kept plan runs, which a statement inside a user's function must not disturb; and
/// for good once the thread's plans are destroyed, after which other destructors may still
/// evaluate.
thread_local bool is_closed = false;

class Closure {
 public:
  Closure() { is_closed = true; }
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;
  ~Closure() { is_closed = false; }
};

/// How many `NewCode`s have been made.
std::atomic<std::uint64_t> code_loads{0};

class KeptPlans {
 public:
  KeptPlans() = default;
  KeptPlans(const KeptPlans&) = delete;
  KeptPlans& operator=(const KeptPlans&) = delete;
  ~KeptPlans() { is_closed = true; }

  bool run(const Signature& signature, std::span<const Assignment> assignments,
           const Cpu& executor) {
    const std::uint64_t loads = code_loads.load(std::memory_order_relaxed);
    if (std::exchange(loads_, loads) != loads) {
      entries_ = {};
      met_ = {};
    }
    const Word hash = signature.hash();
    ++clock_;
    if (Entry* const entry = find(hash, signature)) {
      entry->last_use = clock_;
      entry->plan->rebind(signature.bindings());
      entry->plan->run();
      return true;
    }
    Entry& oldest = *std::ranges::min_element(entries_, {}, &Entry::last_use);
    if (oldest.plan && clock_ - oldest.last_use < calls_until_stale) return false;
    // A call that is made only once should neither allocate nor displace a plan.
    if (std::ranges::count(met_, hash) == 0) {
      met_[meetings_++ % met_.size()] = hash;
      return false;
    }
    auto plan = std::make_unique<KeptPlan>(signature, assignments, executor);
    plan->run();
    if (plan->can_rebind()) oldest = {hash, clock_, std::move(plan)};
    return true;
  }

 private:
  struct Entry {
    Word hash = 0;
    std::uint64_t last_use = 0;
    std::unique_ptr<KeptPlan> plan;
  };

  /// The search starts where the last one ended, since a loop makes its plans in the order of use.
  Entry* find(Word hash, const Signature& signature) {
    for (std::size_t tried = 0; tried != entries_.size(); ++tried) {
      Entry& entry = entries_[latest_];
      if (entry.hash == hash && entry.plan && entry.plan->has(signature)) return &entry;
      latest_ = (latest_ + 1) % entries_.size();
    }
    return nullptr;
  }

  std::array<Entry, most_kept_plans> entries_;
  std::size_t latest_ = 0;
  std::uint64_t clock_ = 0;
  std::uint64_t loads_ = 0;  ///< What `code_loads` was when the entries were made.
  /// The hashes of the latest calls that had no plan.
  std::array<Word, calls_until_stale / 2> met_{};
  std::size_t meetings_ = 0;
};

}  // namespace

NewCode::NewCode() noexcept { code_loads.fetch_add(1, std::memory_order_relaxed); }

bool run_by_kept_plan(std::span<const Assignment> assignments, const Cpu& executor) {
  if (is_closed) return false;
  const Signature signature(assignments, executor);
  if (!signature.exists()) return false;
  thread_local KeptPlans plans;
  const Closure closure;
  return plans.run(signature, assignments, executor);
}

}  // namespace weft::detail
