#include <algorithm>
#include <utility>

#include <weft/engine/cuda/planned/encoding.hpp>
#include <weft/engine/cuda/planned/queue.cuh>

namespace weft::detail::cuda {
namespace {

constexpr index_t piece_bytes = sizeof(PlannedArguments::bytes);

}  // namespace

ReadySchedule::ReadySchedule(Submission& submission, const Schedule& schedule,
                             const DeviceKernel& kernel, int* failure)
    : submission_(submission), entry_(kernel.entry) {
  const Workspace workspace{
      schedule.scratch_bytes == 0 ? nullptr : submission.scratch(schedule.scratch_bytes),
      {schedule.scratch_offsets.data(), schedule.scratch_offsets.size()},
      failure};
  for (const ScheduledLaunch& each : schedule.launches) {
    std::vector<std::byte> descriptor = encode(each.launch, kernel, workspace);
    const index_t bytes = round_up(std::ssize(descriptor), piece_bytes);
    descriptor.resize(static_cast<std::size_t>(bytes));
    launches_.push_back({each.launch.grid, std::move(descriptor),
                         bytes == piece_bytes ? nullptr : submission.scratch(bytes)});
    for (const LoopOperand& operand : each.launch.loop.operands) {
      if (operand.kind == LoopOperand::Kind::memory)
        submission.use(operand.data, operand.is_stored);
    }
  }
}

void ReadySchedule::launch(std::size_t number) const {
  const Ready& ready = launches_[number];
  PlannedArguments arguments;
  for (index_t first = 0; first != std::ssize(ready.descriptor); first += piece_bytes) {
    std::copy_n(ready.descriptor.begin() + first, piece_bytes, arguments.bytes);
    if (ready.elsewhere == nullptr) break;
    arguments.elsewhere = ready.elsewhere + first;
    arguments.is_piece = true;
    submission_.launch(entry_, {}, &arguments);
  }
  arguments.elsewhere = ready.elsewhere;
  arguments.is_piece = false;
  submission_.launch(entry_, ready.grid, &arguments);
}

void ReadySchedule::launch_all() const {
  for (std::size_t number = 0; number != launches_.size(); ++number) launch(number);
}

int* new_failure_flag(Submission& submission) {
  submission.require_waiting("a check of data (see Cuda::check_data)");
  std::byte* const flag = submission.scratch(sizeof(int));
  submission.clear(flag, sizeof(int));
  return reinterpret_cast<int*>(flag);
}

bool has_failed(Submission& submission, const int* failure) {
  int flag = 0;
  submission.copy(&flag, failure, sizeof flag);
  submission.wait();
  return flag != 0;
}

}  // namespace weft::detail::cuda
