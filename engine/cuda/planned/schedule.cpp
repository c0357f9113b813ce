#include <algorithm>
#include <new>
#include <ranges>
#include <utility>

#include <weft/engine/cuda/planned/schedule.hpp>

namespace weft::detail::cuda {
namespace {

/// The program, without the stages that would go through memory only to spare computing them again
/// and are too large for that to pay.
Program program_for(std::span<const Assignment> assignments, bool check_data) {
  for (StageIds repeated;;) {
    Program program = plan_program(assignments, check_data, repeated);
    const auto passes = std::views::reverse(program.passes);
    const auto last = std::ranges::find_if(
        passes, [&](const Pass& pass) { return is_better_repeated(program, pass); });
    if (last == passes.end()) return program;
    repeated.push_back(last->optional);
  }
}

}  // namespace

index_t reserve_scratch(index_t& total, index_t bytes) {
  constexpr index_t alignment = 256;
  constexpr index_t too_many_bytes = index_t{1} << 56U;
  if (bytes > too_many_bytes - total) throw std::bad_alloc();
  return std::exchange(total, total + round_up(bytes, alignment));
}

Schedule::Schedule(std::span<const Assignment> assignments, bool check_data) {
  Program program = program_for(assignments, check_data);
  List<bool, 8> is_used(program.scratch.size());
  for (Pass& pass : program.passes) {
    Launch launch(std::move(pass.loop));
    for (const LoopOperand& operand : launch.loop.operands) {
      if (operand.kind == LoopOperand::Kind::scratch) is_used[operand.scratch] = true;
    }
    if (launch.splits() != 1) {
      const index_t totals = launch.descriptor.outputs * launch.splits();
      launch.totals_offset = reserve_scratch(scratch_bytes, totals * index_t{sizeof(AnyTotal)});
    }
    launches.push_back({pass.role, launch, pass.checks});
    if (launch.splits() != 1) launches.push_back({pass.role, launch.merging(), {}});
  }
  for (int number = 0; number != program.scratch.count(); ++number) {
    const index_t bytes = is_used[number] ? program.scratch[number].bytes() : 0;
    scratch_offsets.push_back(reserve_scratch(scratch_bytes, bytes));
  }
}

bool Schedule::has_checks() const {
  return std::ranges::any_of(launches,
                             [](const ScheduledLaunch& each) { return !each.checks.empty(); });
}

}  // namespace weft::detail::cuda
