#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include <weft/engine/plan/flattened.hpp>
#include <weft/engine/plan/graph.hpp>
#include <weft/engine/shape/axis_sets.hpp>

namespace weft::detail {
namespace {

Line line_of(Extents extents, Extents strides, int slot) {
  if (slot < 0) return {};
  const std::size_t axis = static_cast<std::size_t>(slot) - first_slot(extents.size());
  return {extents[axis], extents[axis] == 1 ? 0 : strides[axis]};
}

/// A reduction over no elements, which is a constant.
Stage empty_reduction(const FlatNode& flat) {
  Word constant = 0;
  std::memcpy(&constant, flat.stage->fold->empty_result, flat.type.bytes);
  return {flat.stage->constant_kernel, flat.type, in_slots({}, 1), {}, {constant}};
}

/// Sets the first constant, which only the planner knows. The tree has written a placeholder there.
void plan_first_constant(Stage& stage, index_t value) {
  stage.constants[0] = static_cast<Word>(value);
  stage.planned = 1;
}

/// Shortens to 1 each axis along which nothing that the stage reads varies.
void drop_constant_axes(Stage& stage) {
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    const auto varies = [slot](const StageInput& input) { return input.layout.strides[slot] != 0; };
    if (stage.extents[slot] == 1 || has_slot(stage.reduced, slot)) continue;
    if (std::ranges::none_of(stage.inputs, varies)) stage.extents[slot] = 1;
  }
}

bool compute_the_same(const Stage& a, const Stage& b) {
  return a.kernel == b.kernel && a.fold == b.fold && a.reduced == b.reduced &&
         a.extents == b.extents && a.inputs == b.inputs && a.constants == b.constants;
}

/// Whether `flat` is a reduction whose result depends on the order of its terms.
bool is_rounded_fold(const FlatNode& flat) {
  return flat.stage->fold != nullptr && flat.stage->rounds;
}

/// The one input of the stage `flat`, if that only copies it.
std::optional<FlatNode> copied_node(const FlatNode& flat) {
  const StageType& type = *flat.stage;
  if (type.node_count != 2 || type.kernel == nullptr || !type.kernel->only_copies()) {
    return std::nullopt;
  }
  const Flattened copy(flat);
  const IndexMap identity = identity_map(in_slots(flat.extents(), 1));
  if (copy.nodes[0].kind != FlatNode::Kind::reindex ||
      !std::ranges::equal(copy.nodes[1].extents(), flat.extents()) ||
      compose(*static_cast<const IndexMap*>(copy.nodes[0].data), identity) != identity) {
    return std::nullopt;
  }
  return copy.nodes[1];
}

/// How a stage reads one of its inputs.
struct InputAccess {
  IndexMap map;
  const PerAxis& consumer;  ///< The extents of the stage.
  int line = -1;            ///< The slot that the stage indexes by itself, or -1.
  bool is_let = false;
};

/// Gives `input` the layout of a row-major array with these extents, read through `map`.
StageInput input_from_array(StageInput input, const PerAxis& extents, const IndexMap& map,
                            int line) {
  const PerAxis strides = slot_strides(extents);
  input.layout = layout_under(map, extents, strides);
  input.line = line_of(extents, strides, line);
  return input;
}

class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, int statement, bool check_data, Sharing& sharing)
      : graph_(graph), statement_(statement), check_data_(check_data), sharing_(sharing) {}

  /// Adds the `let`s that this statement computes for later ones, since it reads their family.
  void add_families() {
    for (int number = 0; number != sharing_.lets.count(); ++number) {
      const Let let = sharing_.lets[number];
      if (let.family == nullptr || !let.is_kept || let.statement != statement_) continue;
      const PerAxis extents = in_slots(let.node.extents(), 1);
      input_from_let(let.node, {identity_map(extents), extents});
    }
  }

  void add_root(const FlatNode& source, const PerAxis& extents) {
    const IndexMap map = identity_map(in_slots(source.extents(), 1));
    if (!source.stage->is_costly) {
      graph_.push_back(make_stage(source, {extents, map}));
      return;
    }
    const StageInput result = input_from_stage(source, {map, extents});
    if (result.stage + 1 != graph_.count() || graph_.back().is_kept ||
        graph_.back().extents != extents) {
      graph_.push_back({&copy_kernel(source.type), source.type, extents, {result}, {}});
    }
  }

 private:
  /// A node that the tree holds several times, and that has a stage already.
  struct Seen {
    const void* node;
    Window window;
    int stage;
  };

  Stage make_stage(const FlatNode& flat, const Window& window) {
    const StageType& type = *flat.stage;
    if (element_count(window.extents) == 0) return empty_reduction(flat);
    Stage stage{type.kernel, flat.type, window.extents, {}, {}};
    stage.fold = type.fold;
    stage.is_shared = is_rounded_fold(flat);
    stage.reduced = type.reduced;
    if (type.maps_lines) stage.line = std::exchange(stage.extents.back(), 1);
    const Flattened flattened(flat);
    stage.constants.assign(flattened.constants.begin(), flattened.constants.end());
    if (type.report != nullptr) {
      plan_first_constant(stage, check_data_ ? 1 : 0);
      if (check_data_) stage.check = {type.report, flat.data};
    }
    add_inputs(stage, flattened.all_nodes(), window.map);
    return stage;
  }

  void add_inputs(Stage& stage, std::span<const FlatNode> nodes, const IndexMap& map) {
    for (std::size_t index = 0; index != nodes.size(); ++index) {
      const FlatNode& flat = nodes[index];
      if (flat.kind == FlatNode::Kind::reindex) {
        const auto covered = nodes.subspan(index + 1, static_cast<std::size_t>(flat.covered));
        add_inputs(stage, covered, compose(*static_cast<const IndexMap*>(flat.data), map));
        index += covered.size();
      } else if (flat.kind == FlatNode::Kind::lines) {
        const StageInput& lines = stage.inputs.emplace_back(
            input_from(nodes[++index], {map, stage.extents, flat.covered}));
        // The kernel needs the stride of the lines, which depends on the layout that was just
        // chosen.
        plan_first_constant(stage, lines.line.stride * lines.type.bytes);
      } else {
        stage.inputs.push_back(input_from(flat, {map, stage.extents}));
      }
    }
  }

  StageInput input_from(const FlatNode& flat, InputAccess access) {
    const int line = access.line;
    if (line >= 0) access.map[static_cast<std::size_t>(line)] = {};
    if (flat.kind == FlatNode::Kind::shared) return input_from_let(flat, access);
    if (flat.stage != nullptr) return input_from_stage(flat, access);
    const auto kind =
        flat.kind == FlatNode::Kind::memory ? StageInput::Kind::memory : StageInput::Kind::counter;
    if (line >= 0 && kind == StageInput::Kind::counter)
      return stored_counter(flat, access.map, line);
    return {kind,
            flat.type,
            0,
            flat.data,
            layout_under(access.map, flat.extents(), flat.strides()),
            line_of(flat.extents(), flat.strides(), line)};
  }

  /// A counter has no addresses, so to be indexed it is stored.
  StageInput stored_counter(const FlatNode& flat, const IndexMap& map, int line) {
    const PerAxis extents = in_slots(flat.extents(), 1);
    const StageInput counter = input_from(flat, {identity_map(extents), extents});
    return input_from_result(
        graph_.append({&copy_kernel(flat.type), flat.type, extents, {counter}, {}}), map, line);
  }

  StageInput input_from_let(const FlatNode& flat, InputAccess access) {
    access.is_let = true;
    const int number = sharing_.read_let(flat, statement_);
    const Let let = sharing_.lets[number];
    if (!let.is_kept) {
      // The `let` of a tensor is a copy, which protects its values from the stores of earlier
      // statements of a `fuse`. No later statement reads this one, so the copy is skipped.
      const std::optional<FlatNode> copied = copied_node(flat);
      return copied ? input_from(*copied, access) : input_from_stage(flat, access);
    }
    if (let.statement != statement_) {
      const Window window = sharing_.read_once(
          flat, let.statement, window_of(flat, access.map, access.consumer, access.line));
      return input_from_array({StageInput::Kind::kept, flat.type, let.scratch, nullptr, {}},
                              let.extents, window.map_from(access.map), access.line);
    }
    const StageInput input = input_from_stage(flat, access);
    graph_[input.stage].is_kept = true;
    sharing_.lets[number].stage = input.stage;
    sharing_.lets[number].extents = graph_[input.stage].result_extents();
    return input;
  }

  StageInput input_from_stage(const FlatNode& flat, const InputAccess& access) {
    const bool is_held = access.is_let || flat.kind != FlatNode::Kind::stage;
    Window window = window_of(flat, access.map, access.consumer, access.line);
    if (access.is_let || is_rounded_fold(flat) ||
        (is_held && sharing_.is_read_once(flat, statement_))) {
      window = sharing_.read_once(flat, statement_, window);
    }
    const int stage = is_held ? held_stage(flat, window, access.is_let) : add_stage(flat, window);
    return input_from_result(stage, window.map_from(access.map), access.line);
  }

  [[nodiscard]] StageInput input_from_result(int stage, const IndexMap& map, int line) const {
    return input_from_array({StageInput::Kind::stage, graph_[stage].type, stage, nullptr, {}},
                            graph_[stage].result_extents(), map, line);
  }

  int add_stage(const FlatNode& flat, const Window& window) {
    Stage stage = make_stage(flat, window);
    drop_constant_axes(stage);
    for (int index = 0; index != graph_.count(); ++index) {
      if (compute_the_same(graph_[index], stage)) return index;
    }
    return graph_.append(std::move(stage));
  }

  /// The stage of a node that the tree holds several times, which is built once for each window.
  int held_stage(const FlatNode& flat, const Window& window, bool is_let) {
    int stage = -1;
    for (const Seen& seen : seen_) {
      if (seen.node != flat.data) continue;
      if (seen.window == window) stage = seen.stage;
      // weft may have read this node as a `reused` one before its `let` was reached. The one window
      // of the `let` must hold what was read then too.
      if (is_let) sharing_.read_once(flat, statement_, seen.window);
    }
    if (stage < 0) {
      stage = add_stage(flat, window);
      seen_.push_back({flat.data, window, stage});
    }
    graph_[stage].is_shared = graph_[stage].is_shared || is_let;
    return stage;
  }

  Graph& graph_;
  int statement_;
  bool check_data_;
  Sharing& sharing_;
  List<Seen, 2> seen_;
};

}  // namespace

Graph build_graph(const Assignment& assignment, int statement, bool check_data, Sharing& sharing) {
  Graph graph;
  GraphBuilder builder(graph, statement, check_data, sharing);
  builder.add_families();
  builder.add_root(assignment.source, in_slots(assignment.destination.extents(), 1));
  return graph;
}

PerAxis Stage::result_extents() const {
  PerAxis result = extents;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (has_slot(reduced, slot)) result[slot] = 1;
  }
  if (line != 0) result.back() = line;
  return result;
}

PerAxis slot_strides(const PerAxis& extents) {
  PerAxis strides{};
  index_t stride = 1;
  for (std::size_t slot = max_rank; slot-- != 0;) {
    if (extents[slot] != 1) strides[slot] = stride;
    stride *= extents[slot];
  }
  return strides;
}

}  // namespace weft::detail
