#include <algorithm>

#include <weft/engine/cuda/nest/course.cuh>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail::cuda {
namespace {

/// A result of up to this many elements is quicker to hold back than to check first.
constexpr index_t small_result = index_t{1} << 16U;

/// `like`, but row-major at `data`. It points to `strides`.
FlatNode dense_array(const FlatNode& like, const std::byte* data, PerAxis& strides) {
  write_dense_strides(like.extents(), {strides.data(), like.rank});
  return {FlatNode::Kind::memory, like.type,      like.rank, 0, data,
          like.extent_list,       strides.data(), nullptr};
}

}  // namespace

Course::Course(const NestStatement& statement, bool check_data)
    : is_fresh_(statement.is_fresh), check_data_(check_data) {
  for (const bool has_detour : {false, true}) {
    plan_.emplace(statement.targets, is_fresh_, has_detour);
    statement.record(*plan_, statement.stores);
    waits_ = check_data && plan_->has_checks;
    if (has_detour || !needs_detour()) break;
  }
  if (plan_->refusal != nest::Refusal::none || !stores_late()) return;
  // A user's function must not see its elements twice.
  const KernelFacts& facts = last_kernel().outline->facts;
  if (facts.has_checks && facts.has_functions) plan_->refuse(nest::Refusal::checked_function);
}

bool Course::needs_detour() const {
  if (is_fresh_ || plan_->targets.size() != 1 || plan_->is_masked) return false;
  if (plan_->refusal == nest::Refusal::overlap) return !plan_->has_small_overlap;
  if (plan_->refusal != nest::Refusal::none || !waits_) return false;
  const KernelFacts& facts = last_kernel().outline->facts;
  const bool is_small =
      facts.store_loop == 0 || element_count(plan_->targets[0].extents()) <= small_result;
  return facts.has_checks && (is_small || facts.has_functions);
}

Schedule Course::schedule_of(const NestStep& step, const std::byte* scratch) const {
  PerAxis strides{};
  const std::byte* const data = scratch == nullptr ? nullptr : scratch + step.offset;
  const Assignment assignment{dense_array(step.stretched, data, strides), step.stretched, true};
  return {{&assignment, 1}, check_data_};
}

Schedule Course::copy_back(const std::byte* scratch) const {
  PerAxis strides{};
  const Loop to = loop_over(plan_->targets[0]);
  const Loop from = loop_over(dense_array(plan_->targets[0], scratch + plan_->detour, strides));
  return Schedule(copy_loop(to.extents, from.operands[0], to.operands[0]));
}

}  // namespace weft::detail::cuda
