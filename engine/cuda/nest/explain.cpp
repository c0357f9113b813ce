#include <algorithm>
#include <bit>

#include <weft/engine/cuda/nest/course.cuh>
#include <weft/engine/diagnostics/loop_text.hpp>
#include <weft/kernels/text_stream.hpp>

namespace weft::detail::cuda {
namespace {

const char* skeleton_text(const Outline& outline) {
  if (outline.facts.store_phase == 0) return "pointwise";
  return outline.loops[0].lane_axis != 0 ? "by columns" : "by rows";
}

void describe_kernel(const KernelRun& run, const char* role, Plan& plan, std::ostream& text) {
  const Seating& seating = run.seating;
  const int launches = std::popcount(run.fold_phases) + 1;
  text << "\nkernel " << plan.kernels + 1 << role << ": " << skeleton_text(*run.outline) << ", "
       << counted(seating.grid.blocks * seating.splits, "block") << " of "
       << counted(seating.grid.threads, "thread");
  if (run.outline->facts.store_phase != 0)
    text << ", " << counted(seating.team, "thread") << " a row";
  if (run.phase->reused != 0) text << ", the row in registers";
  if (run.transposes) text << ", transposed in shared memory";
  if (launches != 1)
    text << ", each row in " << seating.splits << " splits, by " << launches << " launches";
  plan.kernels += launches;
  plan.threads = std::max(plan.threads, seating.grid.threads);
}

}  // namespace

nest::Refusal describe_nest(const NestStatement& statement, const Cuda& executor, Plan& plan) {
  Course course(statement, executor.check_data);
  const NestPlan& nest = course.plan();
  if (nest.refusal != nest::Refusal::none) return nest.refusal;
  const KernelRun& last = course.last_kernel();
  plan = {.scratch_bytes = nest.scratch_bytes,
          .lanes = last.outline->facts.lanes,
          .route = Route::nest,
          .description = {}};
  TextStream text;
  for (const NestStep& step : nest.steps) {
    if (step.kernel.entry == nullptr) {
      const Schedule schedule = course.schedule_of(step, nullptr);
      text << "\nkernel " << plan.kernels + 1
           << " (hoisted from a dynamic extent of 1): the planner's, in "
           << counted(std::ssize(schedule.launches), "loop");
      plan.kernels += static_cast<int>(schedule.launches.size());
      plan.scratch_bytes += schedule.scratch_bytes;
    } else if (&step.kernel != &last) {
      describe_kernel(step.kernel, role_text(Pass::Role::hoisted), plan, text);
    }
  }
  if (course.stores_late() && last.outline->facts.has_checks)
    describe_kernel(last, role_text(Pass::Role::checks), plan, text);
  describe_kernel(last, "", plan, text);
  if (nest.detour >= 0)
    text << "\nkernel " << ++plan.kernels << role_text(Pass::Role::commits_result);
  if (course.waits()) text << "\nthe host waits for a check";
  plan.description = "route: nest\nCUDA" + text.str();
  return nest::Refusal::none;
}

}  // namespace weft::detail::cuda
