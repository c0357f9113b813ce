#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <span>
#include <utility>

#include <weft/engine/plan/overlap.hpp>
#include <weft/engine/plan/placement.hpp>
#include <weft/engine/plan/program.hpp>
#include <weft/engine/tree/storage.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {
namespace {

LoopOperand destination_operand(const FlatNode& destination) {
  check_distinct_elements(destination.extents(), destination.strides());
  return {.kind = LoopOperand::Kind::memory,
          .type = destination.type,
          .data = static_cast<std::byte*>(const_cast<void*>(destination.data)),
          .strides = destination.broadcast_strides()};
}

/// The extents along which `operand` varies.
PerAxis own_extents(const Loop& loop, const LoopOperand& operand) {
  PerAxis extents = loop.extents;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (operand.strides[slot] == 0) extents[slot] = 1;
  }
  return extents;
}

/// Scratch for the elements of `operand`, with its axes in the same order in memory.
LoopOperand scratch_like(Program& program, const PerAxis& extents, const LoopOperand& operand) {
  PerAxis strides{};
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (extents[slot] == 1) continue;
    strides[slot] = 1;
    for (std::size_t inner = 0; inner != max_rank; ++inner) {
      if (std::pair(std::abs(operand.strides[inner]), slot) <
          std::pair(std::abs(operand.strides[slot]), inner)) {
        strides[slot] *= extents[inner];
      }
    }
  }
  return program.add_scratch(operand.type, extents, strides);
}

Pass copy_pass(Pass::Role role, const PerAxis& extents, const LoopOperand& from,
               const LoopOperand& to) {
  Pass pass;
  pass.role = role;
  pass.loop = copy_loop(extents, from, to);
  return pass;
}

/// Copies one operand of the last pass to scratch beforehand, and makes the pass read that copy.
void save_operand(Program& program, int index) {
  Loop& loop = program.passes.back().loop;
  const LoopOperand original = loop.operands[index];
  const PerAxis extents = own_extents(loop, original);
  LoopOperand& copy = loop.operands[index] = scratch_like(program, extents, original);
  copy.is_loaded = copy.is_read = true;
  program.passes.insert(program.passes.end() - 1,
                        copy_pass(Pass::Role::saves_operand, extents, original, copy));
}

/// Makes the last pass write to scratch, and adds a pass that copies that to the destination.
void commit_through_scratch(Program& program) {
  Loop& loop = program.passes.back().loop;
  int& output = loop.calls.back().operands.back();
  const LoopOperand destination = loop.operands[output];
  LoopOperand scratch = scratch_like(program, loop.extents, destination);
  scratch.is_stored = true;
  if (destination.is_read) {
    loop.operands[output].is_stored = false;
    output = loop.operands.append(scratch);
  } else {
    loop.operands[output] = scratch;
  }
  program.passes.push_back(
      copy_pass(Pass::Role::commits_result, loop.extents, scratch, destination));
}

/// The operands of `loop` that may have elements of its output, at other indices.
List<int, 8> overlapping_operands(const Loop& loop) {
  const int output = loop.calls.back().operands.back();
  List<int, 8> overlapping;
  for (int index = 0; index != loop.operands.count(); ++index) {
    if (index != output && may_overlap(loop, loop.operands[output], loop, loop.operands[index])) {
      overlapping.push_back(index);
    }
  }
  return overlapping;
}

/// Whether a kernel indexes one of these operands by itself. Such an operand cannot be replaced by
/// a copy, since the kernel already has its stride as a constant.
bool is_any_indexed(const Loop& loop, const List<int, 8>& operands) {
  return std::ranges::any_of(operands,
                             [&](int index) { return loop.operands[index].is_by_address(); });
}

/// Keeps the last pass from reading what it has written at another index. It copies either the
/// overlapping operands or the result, whichever is smaller.
void resolve_overlap(Program& program) {
  const Loop& loop = program.passes.back().loop;
  const List<int, 8> overlapping = overlapping_operands(loop);
  double elements = 0;
  for (const int index : overlapping) {
    elements += static_cast<double>(distinct_elements(loop, loop.operands[index]));
  }
  if (is_any_indexed(loop, overlapping) || elements >= static_cast<double>(loop.size())) {
    commit_through_scratch(program);
    return;
  }
  for (const int index : overlapping) save_operand(program, index);
}

/// The operand in which `loop` already has what `call` would compute, if its inputs still hold what
/// they held then; else -1.
int earlier_result(const Loop& loop, const KernelCall& call) {
  const std::span<const int> inputs(call.operands.data(), call.operands.size() - 1);
  for (int index = loop.calls.count() - 1; index >= 0; --index) {
    const KernelCall& earlier = loop.calls[index];
    const int result = earlier.operands.back();
    if (std::ranges::count(inputs, result) != 0) break;
    if (earlier.kernel == call.kernel && earlier.constants == call.constants &&
        loop.operands[result].kind == LoopOperand::Kind::temporary &&
        std::equal(inputs.begin(), inputs.end(), earlier.operands.begin())) {
      return result;
    }
  }
  return -1;
}

void append_loop(Loop& loop, const Loop& later) {
  List<int, 8> renumbered;
  for (const LoopOperand& operand : later.operands) {
    renumbered.push_back(
        operand.kind == LoopOperand::Kind::temporary ? -1 : loop.operand_index(operand));
  }
  for (KernelCall call : later.calls) {
    const int output = call.operands.back();
    for (int& operand : call.operands) operand = renumbered[operand];
    if (renumbered[output] < 0) {
      renumbered[output] = earlier_result(loop, call);
      if (renumbered[output] >= 0) continue;
      call.operands.back() = renumbered[output] = loop.operand_index(later.operands[output]);
    }
    loop.add_call(std::move(call));
  }
}

/// Joins the last pass to `earlier`, the last one of the statement before, if that changes no
/// result. The passes between them then come first.
void share_loop(Program& program, int earlier) {
  auto& passes = program.passes;
  const Loop& last = passes.back().loop;
  Loop& loop = passes[earlier].loop;
  if (passes.back().role != Pass::Role::result || passes[earlier].role != Pass::Role::result) {
    return;
  }
  if (loop.extents != last.extents || have_hazard(loop, last, true)) return;
  const auto waits = [&](const Pass& between) { return have_hazard(loop, between.loop, false); };
  if (std::any_of(passes.begin() + earlier + 1, passes.end() - 1, waits)) return;
  append_loop(loop, last);
  std::ranges::copy(passes.back().checks, std::back_inserter(passes[earlier].checks));
  passes.pop_back();
  std::rotate(passes.begin() + earlier, passes.begin() + earlier + 1, passes.end());
}

/// The only pass after `writer` that reads its result, if there is one and it reads each element at
/// the index where it is written; else -1.
int sole_reader(const Program& program, int writer) {
  const Loop& loop = program.passes[writer].loop;
  const LoopOperand& written = result_operand(loop);
  int reader = -1;
  for (int index = writer + 1; index != program.passes.count(); ++index) {
    const Loop& other = program.passes[index].loop;
    for (const LoopOperand& operand : other.operands) {
      if (operand.kind != LoopOperand::Kind::scratch || operand.scratch != written.scratch)
        continue;
      if (reader >= 0 || other.extents != loop.extents || !are_same_elements(operand, written))
        return -1;
      reader = index;
    }
  }
  return reader;
}

/// Where the statements that read a hoisted stage have come to share one loop, makes the stage the
/// first calls of that loop, so that it needs no scratch.
void join_sole_reader(Program& program, int writer) {
  auto& passes = program.passes;
  Pass& pass = passes[writer];
  if (pass.role != Pass::Role::hoisted || pass.loop.folds() || pass.loop.maps_lines() ||
      !pass.checks.empty())
    return;
  const int reader = sole_reader(program, writer);
  if (reader < 0 || passes[reader].role != Pass::Role::result) return;
  Loop& loop = pass.loop;
  const auto waits = [&](const Pass& between) { return have_hazard(loop, between.loop, false); };
  if (have_hazard(loop, passes[reader].loop, true) ||
      std::any_of(passes.begin() + writer + 1, passes.begin() + reader, waits)) {
    return;
  }
  const int result = loop.calls.back().operands.back();
  append_loop(loop, passes[reader].loop);
  LoopOperand& operand = loop.operands[result];
  program.scratch[operand.scratch].extents = {};
  operand = {.type = operand.type, .is_stored = true, .is_read = true};
  passes[reader].loop = std::move(loop);
  passes.erase(passes.begin() + writer);
}

/// Whether storing `elements` in scratch is cheap, compared with a loop over `others` elements.
bool are_few_beside(index_t elements, index_t others) {
  return elements <= std::max<index_t>(4096, others / 8);
}

/// Whether `stage`, or one that it reads, may not be computed twice.
bool needs_shared_stage(const Graph& graph, int stage) {
  List<bool, 16> needs;
  for (int index = 0; index <= stage; ++index) {
    const auto is_needy = [&](const StageInput& input) {
      return input.kind == StageInput::Kind::stage && needs[input.stage];
    };
    needs.push_back(graph[index].is_shared || std::ranges::any_of(graph[index].inputs, is_needy));
  }
  return needs.back();
}

/// Makes sure that a failed check leaves the destination as it was, by running the checks first.
/// The values of a small check are kept in scratch, and a large one is computed twice. Returns
/// true, and does neither, if the result should instead go to scratch and be copied once the checks
/// have passed.
bool put_checks_first(Graph& graph, const Repeats& repeats, Program& program) {
  const index_t result = element_count(graph.back().extents);
  index_t largest = 0;
  List<int, 4> checks;
  for (int stage = 0; stage != graph.count(); ++stage) {
    largest = std::max(largest, element_count(graph[stage].extents));
    if (graph[stage].check.report != nullptr) checks.push_back(stage);
  }
  if (checks.empty()) return false;
  const auto is_small = [&](int stage) {
    return are_few_beside(element_count(graph[stage].extents), result);
  };
  const auto is_stuck = [&](int stage) {
    return !is_small(stage) && needs_shared_stage(graph, stage);
  };
  if (are_few_beside(result, largest) || std::ranges::any_of(checks, is_stuck)) return true;
  for (const int stage : checks) {
    graph[stage].runs_first = is_small(stage);
    if (!is_small(stage)) place_stages(graph, stage, {.type = graph[stage].type}, repeats, program);
  }
  return false;
}

/// A masked result cannot go through scratch, since copying it back would write every element.
/// Instead, if `holds_back` is set, the stages that it reads run first; and operands that overlap
/// the destination are copied beforehand.
void place_masked(Program& program, Graph& graph, const LoopOperand& output, bool holds_back,
                  const Repeats& repeats) {
  const std::size_t passes = program.passes.size();
  const std::size_t scratch = program.scratch.size();
  for (const StageInput& input : graph.back().inputs) {
    if (holds_back && input.kind == StageInput::Kind::stage) graph[input.stage].runs_first = true;
  }
  place_stages(graph, graph.count() - 1, output, repeats, program);
  const Loop& loop = program.passes.back().loop;
  const List<int, 8> overlapping = overlapping_operands(loop);
  if (is_any_indexed(loop, overlapping)) {
    program.passes.resize(passes);
    program.scratch.resize(scratch);
    place_masked(program, graph, output, true, repeats);
    return;
  }
  for (const int index : overlapping) save_operand(program, index);
}

void add_statement(Program& program, const Assignment& assignment, Graph& graph,
                   const Repeats& repeats) {
  const LoopOperand output = destination_operand(assignment.destination);
  const bool holds_back = !assignment.is_fresh && put_checks_first(graph, repeats, program);
  if (assignment.source.stage->kernel->is_masked) {
    place_masked(program, graph, output, holds_back, repeats);
  } else {
    place_stages(graph, graph.count() - 1, output, repeats, program);
    holds_back ? commit_through_scratch(program) : resolve_overlap(program);
  }
}

/// Tells later statements where this one has left the `let`s that they read.
void locate_kept_lets(const Program& program, int statement, Sharing& sharing) {
  for (Let& let : sharing.lets) {
    if (!let.is_kept || let.statement != statement) continue;
    const auto pass = std::ranges::find(program.passes, StageId{statement, let.stage}, &Pass::kept);
    let.scratch = result_operand(pass->loop).scratch;
  }
}

/// Plans the statements in order. Returns false as soon as `sharing` asks for a restart.
bool add_statements(Program& program, std::span<const Assignment> assignments, bool check_data,
                    const StageIds& repeated, Sharing& sharing) {
  int statement = -1;
  for (const Assignment& assignment : assignments) {
    ++statement;
    if (element_count(assignment.destination.extents()) == 0) continue;
    Graph graph = build_graph(assignment, statement, check_data, sharing);
    if (sharing.take_restart()) return false;
    const int earlier = program.passes.count() - 1;
    add_statement(program, assignment, graph, {statement, repeated});
    locate_kept_lets(program, statement, sharing);
    if (earlier >= 0) share_loop(program, earlier);
  }
  return true;
}

/// Where a call only copies what the one before it has computed, and nothing else reads that, the
/// earlier one writes to the copy's place instead.
void drop_copies(Loop& loop) {
  auto& calls = loop.calls;
  for (int index = calls.count() - 1; index > 0; --index) {
    const KernelCall& copy = calls[index];
    const int source = calls[index - 1].operands.back();
    const auto reads = [source](const KernelCall& call) {
      return std::ranges::count(call.operands, source) != 0;
    };
    if (!copy.kernel->only_copies() || copy.operands[0] != source ||
        loop.operands[source].kind != LoopOperand::Kind::temporary || loop.fold.values == source ||
        std::any_of(calls.begin() + index + 1, calls.end(), reads)) {
      continue;
    }
    calls[index - 1].operands.back() = copy.operands.back();
    calls.erase(calls.begin() + index);
  }
}

/// Moves to the end each small pass that no large one waits for, so that the large ones are
/// neighbours and can share a loop or a group. Checks of data stay before what they guard.
void put_small_passes_last(Program& program) {
  auto& passes = program.passes;
  for (auto early_end = passes.end(), pass = passes.end(); pass != passes.begin();) {
    --pass;
    const auto waits = [&](const Pass& later) { return must_precede(program, *pass, later); };
    if (pass->is_large() || !pass->checks.empty() || std::any_of(pass + 1, early_end, waits))
      continue;
    std::rotate(pass, pass + 1, early_end--);
  }
}

[[noreturn]] void throw_scratch_overflow() {
  throw ShapeError("the statement's scratch is too large: its size in bytes overflows");
}

index_t scratch_product(index_t a, index_t b) {
  index_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw_scratch_overflow();
  return product;
}

}  // namespace

index_t Scratch::pitch() const {
  constexpr index_t unit = 4 * cache_line;
  return scratch_product(ceil_div(byte_count(extents, type.bytes), unit), unit) / type.bytes;
}

index_t Scratch::bytes() const {
  return copies == 1 ? byte_count(extents, type.bytes)
                     : scratch_product(pitch() * type.bytes, copies);
}

index_t total_bytes(std::span<const Scratch> scratch) {
  index_t total = 0;
  for (const Scratch& each : scratch) {
    if (__builtin_add_overflow(total, each.bytes(), &total)) throw_scratch_overflow();
  }
  return total;
}

LoopOperand Program::add_scratch(ElementType type, const PerAxis& extents, const PerAxis& strides) {
  return {.kind = LoopOperand::Kind::scratch,
          .type = type,
          .scratch = scratch.append({type, extents}),
          .strides = strides};
}

bool must_precede(const Program& program, const Pass& pass, const Pass& later) {
  const bool overwrites =
      !program.is_fresh && result_operand(pass.loop).kind == LoopOperand::Kind::memory;
  return (overwrites && !later.checks.empty()) || are_ordered(pass.loop, later.loop);
}

bool is_better_repeated(const Program& program, const Pass& pass) {
  constexpr index_t most_bytes = index_t{1} << 18U;
  return pass.optional != StageId{} &&
         program.scratch[result_operand(pass.loop).scratch].bytes() > most_bytes;
}

Program plan_program(std::span<const Assignment> assignments, bool check_data,
                     const StageIds& repeated) {
  Program program;
  Sharing sharing;
  while (!add_statements(program, assignments, check_data, repeated, sharing)) {
    program.passes.clear();
    program.scratch.clear();
  }
  program.is_fresh = std::ranges::all_of(assignments, &Assignment::is_fresh);
  if (assignments.size() > 1) put_small_passes_last(program);
  if (std::ranges::any_of(sharing.lets, &Let::is_kept)) {
    for (int pass = program.passes.count() - 1; pass >= 0; --pass) join_sole_reader(program, pass);
  }
  for (Pass& pass : program.passes) drop_copies(pass.loop);
  return program;
}

}  // namespace weft::detail
