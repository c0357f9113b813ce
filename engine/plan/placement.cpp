#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <weft/engine/plan/placement.hpp>

namespace weft::detail {
namespace {

/// For each axis of a stage that is longer than 1, the slot of its loop.
using SlotMap = std::array<std::uint8_t, max_rank>;

constexpr SlotMap own_slots{0, 1, 2, 3, 4, 5, 6, 7};

/// One place where a stage is computed.
struct Site {
  int owner = 0;  ///< The stage whose loop it is.
  SlotMap slots{};
  int operand = -1;  ///< Where that loop has its result, once it has been added.
};

struct Placement {
  bool has_own_loop = false;
  bool is_optional = false;
  List<Site, 1> sites;
  LoopOperand scratch;
};

class Placer {
 public:
  Placer(const Graph& graph, const Repeats& repeats, Program& program)
      : graph_(graph), repeats_(repeats), program_(program), placements_(graph.size()) {}

  void place(int root, const LoopOperand& output) {
    placements_[root].has_own_loop = true;
    for (int stage = 0; root + 1 == graph_.count() && stage != root; ++stage) {
      placements_[stage].has_own_loop = graph_[stage].is_kept;
    }
    for (int stage = root; stage >= 0; --stage) choose_sites(stage);
    for (int index = 0; index != root; ++index) {
      if (!placements_[index].has_own_loop) continue;
      const PerAxis extents = graph_[index].result_extents();
      placements_[index].scratch =
          program_.add_scratch(graph_[index].type, extents, slot_strides(extents));
      add_pass(graph_[index].runs_first ? Pass::Role::checks : Pass::Role::hoisted, index,
               placements_[index].scratch);
    }
    add_pass(output.kind == LoopOperand::Kind::temporary ? Pass::Role::checks : Pass::Role::result,
             root, output);
  }

 private:
  /// If `consumer` reads each element of the stage behind `input` exactly once, that stage can run
  /// in the same loop, and this gives the loop's slot for each of its axes.
  [[nodiscard]] std::optional<SlotMap> slots_behind(const StageInput& input, const Stage& consumer,
                                                    const SlotMap& slots) const {
    if (graph_[input.stage].fold != nullptr || input.line.extent != 0) return std::nullopt;
    const PerAxis& extents = graph_[input.stage].extents;
    if (element_count(extents) != element_count(consumer.extents)) return std::nullopt;
    const PerAxis dense = slot_strides(extents);
    SlotMap result{};
    for (std::size_t slot = 0; slot != max_rank; ++slot) {
      if (extents[slot] == 1) continue;
      const auto match = static_cast<std::size_t>(
          std::ranges::find(input.layout.strides, dense[slot]) - input.layout.strides.begin());
      if (match == max_rank || consumer.extents[match] != extents[slot]) return std::nullopt;
      result[slot] = slots[match];
    }
    return result;
  }

  Site* find_site(int stage, int owner, const SlotMap& slots) {
    auto& sites = placements_[stage].sites;
    const auto site = std::ranges::find_if(
        sites, [&](const Site& s) { return s.owner == owner && s.slots == slots; });
    return site == sites.end() ? nullptr : &*site;
  }

  /// Whether several loops need the stage, and may take it from scratch.
  [[nodiscard]] bool is_worth_keeping(int index) const {
    const auto& sites = placements_[index].sites;
    return std::ranges::any_of(sites,
                               [&](const Site& site) { return site.owner != sites[0].owner; }) &&
           std::ranges::find(repeats_.stages, StageId{repeats_.statement, index}) ==
               repeats_.stages.end();
  }

  /// Decides where stage `index` is computed. Its consumers come later in the graph and were placed
  /// first, so they have already listed the sites where they need it.
  void choose_sites(int index) {
    const Stage& stage = graph_[index];
    Placement& placement = placements_[index];
    if ((stage.runs_first || stage.is_kept) && !placement.sites.empty())
      placement.has_own_loop = true;
    if (!placement.has_own_loop && placement.sites.size() > 1) {
      placement.is_optional = !stage.is_shared && is_worth_keeping(index);
      placement.has_own_loop = stage.is_shared || placement.is_optional;
    }
    if (placement.has_own_loop) placement.sites = {{index, own_slots}};
    for (const Site& site : placement.sites) {
      for (const StageInput& input : stage.inputs) {
        if (input.kind != StageInput::Kind::stage) continue;
        const auto slots = slots_behind(input, stage, site.slots);
        if (!slots) {
          placements_[input.stage].has_own_loop = true;
        } else if (find_site(input.stage, site.owner, *slots) == nullptr) {
          placements_[input.stage].sites.push_back({site.owner, *slots});
        }
      }
    }
  }

  void add_pass(Pass::Role role, int stage, const LoopOperand& output) {
    Pass& pass = program_.passes.emplace_back();
    pass.role = role;
    pass.loop.extents = graph_[stage].extents;
    if (placements_[stage].is_optional) pass.optional = {repeats_.statement, stage};
    if (graph_[stage].is_kept) pass.kept = {repeats_.statement, stage};
    if (graph_[stage].fold != nullptr) {
      add_fold(pass.loop, graph_[stage], placements_[stage].sites[0], output);
      return;
    }
    add_call(pass.loop, graph_[stage], placements_[stage].sites[0], output);
  }

  void add_fold(Loop& loop, const Stage& stage, const Site& site, const LoopOperand& output) {
    const FoldKernel& kernel = *stage.fold;
    Fold fold{&kernel, input_operand(loop, stage, site, stage.inputs[0])};
    LoopOperand& values = loop.operands[fold.values];
    values.is_loaded = !values.is_stored;
    values.is_read = true;
    const auto add_totals = [&](LoopOperand operand) {
      operand.is_stored = true;
      return loop.operands.append(operand);
    };
    fold.results = add_totals(output);
    fold.elements = element_count(stage.extents) / element_count(stage.result_extents());
    if (kernel.has_extra) {
      fold.extras =
          add_totals(program_.add_scratch(kernel.extra, stage.result_extents(), output.strides));
    }
    if (kernel.has_positions) {
      PerAxis reduced = stage.result_extents();
      for (std::size_t slot = 0; slot != max_rank; ++slot) {
        reduced[slot] = reduced[slot] == 1 ? stage.extents[slot] : 1;
      }
      fold.positions = loop.operands.append({.kind = LoopOperand::Kind::counter,
                                             .type = kernel.result,
                                             .strides = slot_strides(reduced)});
    }
    loop.fold = fold;
  }

  /// Adds the call for `stage` after those that it reads, and returns the operand of its result.
  int add_call(Loop& loop, const Stage& stage, const Site& site, const LoopOperand& output) {
    KernelCall call{stage.kernel, {}, stage.constants, stage.planned};
    for (const StageInput& input : stage.inputs)
      call.operands.push_back(input_operand(loop, stage, site, input));
    LoopOperand written = output;
    if (stage.line != 0) written.line = {stage.line, std::exchange(written.strides.back(), 0)};
    const int result = loop.operand_index(written);
    call.operands.push_back(result);
    loop.add_call(std::move(call));
    if (stage.check.report != nullptr) program_.passes.back().checks.push_back(stage.check);
    return result;
  }

  int input_operand(Loop& loop, const Stage& consumer, const Site& site, const StageInput& input) {
    if (input.kind == StageInput::Kind::stage && !placements_[input.stage].has_own_loop) {
      Site& inner = *find_site(input.stage, site.owner,
                               slots_behind(input, consumer, site.slots).value_or(SlotMap{}));
      if (inner.operand < 0) {
        inner.operand = add_call(loop, graph_[input.stage], inner, {.type = input.type});
      }
      return inner.operand;
    }
    LoopOperand operand{.kind = LoopOperand::Kind::counter,
                        .type = input.type,
                        .offset = input.layout.offset,
                        .line = input.line};
    if (input.kind == StageInput::Kind::stage) {
      operand.kind = LoopOperand::Kind::scratch;
      operand.scratch = placements_[input.stage].scratch.scratch;
    } else if (input.kind == StageInput::Kind::kept) {
      operand.kind = LoopOperand::Kind::scratch;
      operand.scratch = input.stage;
    } else if (input.kind == StageInput::Kind::memory) {
      operand.kind = LoopOperand::Kind::memory;
      // The cast is safe: an input is written only if it is also the statement's destination.
      operand.data = static_cast<std::byte*>(const_cast<void*>(input.data));
      // The arrays of `explain` have no data, and a null pointer may not move.
      if (operand.data != nullptr) {
        operand.data += std::exchange(operand.offset, 0) * input.type.bytes;
      }
    }
    for (std::size_t slot = 0; slot != max_rank; ++slot) {
      operand.strides[site.slots[slot]] += input.layout.strides[slot];
    }
    return loop.operand_index(operand);
  }

  const Graph& graph_;
  const Repeats& repeats_;
  Program& program_;
  List<Placement, 8> placements_;
};

}  // namespace

void place_stages(const Graph& graph, int root, const LoopOperand& output, const Repeats& repeats,
                  Program& program) {
  Placer(graph, repeats, program).place(root, output);
}

}  // namespace weft::detail
