#include <algorithm>

#include <weft/engine/cuda/planned/execute.cuh>
#include <weft/engine/cuda/planned/schedule.hpp>
#include <weft/engine/diagnostics/loop_text.hpp>
#include <weft/kernels/text_stream.hpp>

namespace weft::detail::cuda {
namespace {

const char* access_text(const LoopOperand& operand) {
  if (operand.is_by_address()) return "indexed";
  return operand.kind == LoopOperand::Kind::counter ? "generated" : "element by element";
}

}  // namespace

Plan describe(std::span<const Assignment> assignments, const Cuda& executor) {
  const Schedule schedule(assignments, executor.check_data);
  Plan plan;
  plan.scratch_bytes = schedule.scratch_bytes;
  TextStream text;
  for (const ScheduledLaunch& each : schedule.launches) {
    const Launch& launch = each.launch;
    plan.lanes = 1;
    plan.threads = std::max(plan.threads, launch.grid.threads);
    text << "\nkernel " << ++plan.kernels << role_text(each.role) << ": "
         << counted(launch.grid.blocks, "block") << " of " << counted(launch.grid.threads, "thread")
         << (each.checks.empty() ? "" : "; the host waits for its check");
    if (launch.merges) {
      text << "\n  merges the totals of splits";
      continue;
    }
    text << "\n  loop " << loop_shape_text(launch.loop);
    write_calls(text, launch.loop,
                [&](int operand) { return access_text(launch.loop.operands[operand]); });
  }
  plan.description = plan.kernels == 0 ? "nothing to compute" : "CUDA" + text.str();
  return plan;
}

}  // namespace weft::detail::cuda
