#include <weft/engine/cuda/planned/execute.cuh>
#include <weft/engine/cuda/planned/queue.cuh>

namespace weft::detail::cuda {
namespace {

[[noreturn]] void report(const ScheduledLaunch& launch) {
  for (const DataCheck& check : launch.checks) check.report(check.node);
  throw ValueError(
      "an operand failed its check on the GPU, but passed it on the CPU, where the cause is "
      "sought; it has changed since, or lies within rounding of a limit");
}

}  // namespace

void execute(std::span<const Assignment> assignments, const Cuda& executor,
             const DeviceKernel& kernel) {
  const Schedule schedule(assignments, executor.check_data);
  Submission submission(stream_of(executor));
  int* const failure = schedule.has_checks() ? new_failure_flag(submission) : nullptr;
  const ReadySchedule ready(submission, schedule, kernel, failure);
  for (std::size_t number = 0; number != schedule.launches.size(); ++number) {
    const ScheduledLaunch& launch = schedule.launches[number];
    ready.launch(number);
    if (!launch.checks.empty() && has_failed(submission, failure)) report(launch);
  }
  submission.finish();
}

}  // namespace weft::detail::cuda
