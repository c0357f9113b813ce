#include <algorithm>
#include <utility>

#include <weft/engine/cpu/arena.hpp>
#include <weft/engine/cpu/blocking.hpp>
#include <weft/engine/cpu/schedule.hpp>
#include <weft/kernels/bad_data.hpp>

namespace weft::detail {
namespace {

/// Adds to `repeated` a stage that would be kept whole only to spare computing it again, and is too
/// large for that to pay. Says whether there was one.
bool find_stage_to_repeat(const Program& program, const List<Group, 2>& groups,
                          StageIds& repeated) {
  for (int index = groups.count() - 1; index >= 0; --index) {
    const Pass& pass = program.passes[groups[index].members.back().pass];
    if (is_better_repeated(program, pass)) {
      repeated.push_back(pass.optional);
      return true;
    }
  }
  return false;
}

}  // namespace

Schedule::Schedule(std::span<const Assignment> assignments, const Cpu& executor,
                   const std::function<void(Program&)>& prepare) {
  check_thread_count(executor.threads);
  for (StageIds repeated;;) {
    Program program = plan_program(assignments, executor.check_data, repeated);
    if (prepare) prepare(program);
    const List<Group, 2> groups = group_passes(program);
    if (find_stage_to_repeat(program, groups, repeated)) continue;
    traversals.reserve(groups.size());
    for (const Group& group : groups) {
      for (const Member& member : group.members) {
        for (const DataCheck& check : program.passes[member.pass].checks) {
          checks.emplace_back(traversals.count(), check);
        }
      }
      build_traversal(
          traversals.emplace_back(program.passes[group.members.back().pass].role).traversal, group,
          program, executor.threads);
    }
    scratch = std::move(program.scratch);
    return;
  }
}

void Schedule::run() const {
  Arena arena;
  List<std::byte*, 8> buffers;
  for (const Scratch& each : scratch) buffers.push_back(arena.take(each.bytes()));
  index_t workspace_bytes = 0;
  for (const auto& [role, traversal] : traversals) {
    workspace_bytes = std::max(workspace_bytes, traversal.threads * traversal.workspace_bytes());
  }
  std::byte* const workspace = arena.take(workspace_bytes);
  int running = 0;
  try {
    for (; running != traversals.count(); ++running) {
      traversals[running].traversal.run({buffers.data(), buffers.size()}, workspace);
    }
  } catch (const BadData&) {
    // What other traversals check may have been overwritten since, or not be written yet.
    for (const auto& [traversal, check] : checks) {
      if (traversal == running) check.report(check.node);
    }
    throw ValueError("an operand failed its check, and then changed while the cause was sought");
  }
}

}  // namespace weft::detail
