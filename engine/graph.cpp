#include <algorithm>
#include <span>
#include <utility>

#include <weft/engine/graph.hpp>
#include <weft/kernels/cpu/loop.hpp>

namespace weft::detail {
namespace {

/// The part of a node that is read, as an array of its own.
struct Window {
  PerAxis extents{};
  IndexMap map{};

  friend bool operator==(const Window&, const Window&) = default;
};

/// The part of `term` that a consumer with these extents reads through `map`. Its axes stay in the
/// node's order, so that it is the same window for every consumer.
Window window_of(const Term& term, const IndexMap& map, const PerAxis& consumer) {
  Window window{.extents = in_slots(term.extents(), 1)};
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (window.extents[slot] == 1) continue;
    const AxisMap& index = map[slot];
    const bool varies = index.step != 0;
    window.extents[slot] = varies ? consumer[index.slot] : 1;
    window.map[slot] = {index.start, index.step, varies ? slot : 0};
  }
  return window;
}

/// Shortens to 1 each axis along which nothing that the stage reads varies.
void drop_constant_axes(Stage& stage) {
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    const auto varies = [slot](const Edge& input) { return input.layout.strides[slot] != 0; };
    if (stage.extents[slot] != 1 && std::ranges::none_of(stage.inputs, varies))
      stage.extents[slot] = 1;
  }
}

bool compute_the_same(const Stage& a, const Stage& b) {
  return a.kernel == b.kernel && a.extents == b.extents && a.inputs == b.inputs &&
         a.constants == b.constants;
}

class GraphBuilder {
 public:
  Graph build(const Term& source, const PerAxis& extents) {
    do {
      graph_.clear();
      seen_.clear();
      must_restart_ = false;
      add_root(source, extents);
    } while (must_restart_);
    return std::move(graph_);
  }

 private:
  /// A shared node that has a stage already.
  struct Seen {
    const void* node;
    Window window;
    int stage;
  };

  void add_root(const Term& source, const PerAxis& extents) {
    const IndexMap map = identity_map(in_slots(source.extents(), 1));
    if (!source.stage->is_costly) {
      graph_.push_back(make_stage(source, {extents, map}));
      return;
    }
    const Edge result = edge_to_stage(source, map, extents);
    if (graph_.back().extents != extents) {
      graph_.push_back({&copy_kernel(source.type), source.type, extents, {result}, {}});
    }
  }

  Stage make_stage(const Term& term, const Window& window) {
    const StageType& type = *term.stage;
    Stage stage{type.kernel, term.type, window.extents, {}, {}};
    List<Term, 16> terms(static_cast<std::size_t>(type.terms), boost::container::default_init);
    stage.constants.resize(static_cast<std::size_t>(type.kernel->constants));
    TermWriter writer{terms.data(), stage.constants.data()};
    type.flatten(term.data, writer);
    add_inputs(stage, {terms.data(), terms.size()}, window.map);
    return stage;
  }

  void add_inputs(Stage& stage, std::span<const Term> terms, const IndexMap& map) {
    for (std::size_t index = 0; index != terms.size(); ++index) {
      const Term& term = terms[index];
      if (term.kind == Term::Kind::reindex) {
        const auto covered = terms.subspan(index + 1, static_cast<std::size_t>(term.covered));
        add_inputs(stage, covered, compose(*static_cast<const IndexMap*>(term.data), map));
        index += covered.size();
      } else if (term.stage != nullptr) {
        stage.inputs.push_back(edge_to_stage(term, map, stage.extents));
      } else {
        const auto kind =
            term.kind == Term::Kind::memory ? Edge::Kind::memory : Edge::Kind::counter;
        stage.inputs.push_back(
            {kind, term.type, 0, term.data, layout_under(map, term.extents(), term.strides())});
      }
    }
  }

  Edge edge_to_stage(const Term& term, IndexMap map, const PerAxis& consumer) {
    Window window;
    if (std::ranges::find(read_whole_, term.data) != read_whole_.end() &&
        term.kind == Term::Kind::shared) {
      window.extents = in_slots(term.extents(), 1);
      window.map = identity_map(window.extents);
    } else {
      // The window has taken the starts and the steps, so the consumer reads all of it.
      window = window_of(term, map, consumer);
      for (AxisMap& index : map) index = {0, index.step != 0 ? 1 : 0, index.slot};
    }
    const int stage =
        term.kind == Term::Kind::shared ? shared_stage(term, window) : add_stage(term, window);
    const PerAxis& extents = graph_[stage].extents;
    return {Edge::Kind::stage, term.type, stage, nullptr,
            layout_under(map, extents, slot_strides(extents))};
  }

  int add_stage(const Term& term, const Window& window) {
    Stage stage = make_stage(term, window);
    drop_constant_axes(stage);
    for (int index = 0; index != graph_.count(); ++index) {
      if (compute_the_same(graph_[index], stage)) return index;
    }
    return graph_.append(std::move(stage));
  }

  /// A shared node that is read through two different windows is computed whole instead.
  int shared_stage(const Term& term, const Window& window) {
    const auto seen = std::ranges::find(seen_, term.data, &Seen::node);
    if (seen == seen_.end()) {
      const int stage = add_stage(term, window);
      graph_[stage].is_shared = true;
      seen_.push_back({term.data, window, stage});
      return stage;
    }
    if (seen->window != window && !std::exchange(must_restart_, true))
      read_whole_.push_back(term.data);
    return seen->stage;
  }

  Graph graph_;
  List<Seen, 2> seen_;
  List<const void*, 2> read_whole_;
  bool must_restart_ = false;
};

}  // namespace

Graph build_graph(const Term& source, const PerAxis& extents) {
  return GraphBuilder().build(source, extents);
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
