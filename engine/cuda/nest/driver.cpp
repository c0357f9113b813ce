#include <limits>
#include <vector>

#include <weft/engine/cuda/nest/course.cuh>
#include <weft/engine/cuda/planned/queue.cuh>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail::cuda {
namespace {

/// Queues all the phases of a kernel.
void launch(Submission& submission, const KernelRun& run, int* failure, bool only_checks) {
  Phase& phase = *run.phase;
  const unsigned reused = phase.reused;
  const int splits = run.seating.splits;
  Grid grid = run.seating.grid;
  phase.failure = failure;
  phase.only_checks = only_checks;
  phase.totals = splits;
  // The loop that would fill the registers may be passed over.
  if (only_checks) phase.reused = 0;
  const auto queue = [&](int number, int blocks_of_row) {
    phase.number = number;
    phase.merged = run.fold_phases == 0 ? 0 : number;
    if (run.outline->loops[0].order != 0) phase.splits = SmallDivider(blocks_of_row);
    grid.blocks = run.seating.grid.blocks * blocks_of_row;
    submission.launch(run.entry, grid, &phase);
  };
  for (int number = 0; run.fold_phases >> number != 0; ++number) {
    if ((run.fold_phases >> number & 1U) != 0) queue(number, splits);
  }
  queue(std::numeric_limits<int>::max(), run.outline->facts.store_loop != 0 ? splits : 1);
  phase.reused = reused;
}

class Driver {
 public:
  /// All that can fail for a lack of room happens here, before the first store.
  Driver(Course& course, const Cuda& executor, const DeviceKernel& planned)
      : course_(course), plan_(course.plan()), submission_(stream_of(executor)) {
    if (course.waits()) failure_ = new_failure_flag(submission_);
    if (plan_.scratch_bytes != 0) scratch_ = submission_.scratch(plan_.scratch_bytes);
    for (index_t* offset : plan_.scratch_offsets)
      *offset += reinterpret_cast<std::intptr_t>(scratch_);
    for (const FlatNode& target : plan_.targets) submission_.use(target.data, true);
    for (const void* address : plan_.reads) submission_.use(address, false);
    for (const NestStep& step : plan_.steps) {
      if (step.kernel.entry == nullptr)
        planned_.emplace_back(submission_, course.schedule_of(step, scratch_), planned, failure_);
    }
    const FlatNode& target = plan_.targets[0];
    if (plan_.detour >= 0 && !is_dense(target.extents(), target.strides()))
      planned_.emplace_back(submission_, course.copy_back(scratch_), planned, nullptr);
  }

  bool run() {
    const KernelRun& last = course_.last_kernel();
    auto next = planned_.begin();
    for (const NestStep& step : plan_.steps) {
      if (step.kernel.entry == nullptr) {
        (next++)->launch_all();
      } else if (&step.kernel != &last || !course_.stores_late()) {
        launch(submission_, step.kernel, failure_, /*only_checks=*/false);
      } else if (last.outline->facts.has_checks) {
        launch(submission_, last, failure_, /*only_checks=*/true);
      }
    }
    if (course_.waits() && has_failed(submission_, failure_)) return false;
    if (course_.stores_late()) launch(submission_, last, nullptr, /*only_checks=*/false);
    if (next != planned_.end()) {
      next->launch_all();
    } else if (plan_.detour >= 0) {
      const FlatNode& target = plan_.targets[0];
      submission_.copy(const_cast<void*>(target.data), scratch_ + plan_.detour,
                       byte_count(target.extents(), target.type.bytes));
    }
    submission_.finish();
    return true;
  }

 private:
  Course& course_;
  NestPlan& plan_;
  Submission submission_;
  int* failure_ = nullptr;
  std::byte* scratch_ = nullptr;
  std::vector<ReadySchedule> planned_;
};

}  // namespace

bool run_nest(const NestStatement& statement, const Cuda& executor, const DeviceKernel& planned) {
  Course course(statement, executor.check_data);
  return course.plan().refusal == nest::Refusal::none && Driver(course, executor, planned).run();
}

}  // namespace weft::detail::cuda
