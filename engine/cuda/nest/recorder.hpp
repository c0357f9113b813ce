// The guard: one walk over a tree, which fills in the argument of each of its kernels and checks
// what types cannot say.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <weft/engine/cuda/nest/code.hpp>
#include <weft/engine/cuda/nest/kernel_plan.hpp>

namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE {

/// The most bytes in a kernel's argument.
inline constexpr std::size_t most_argument_bytes = 16384;

/// Scopes in which nodes are remembered: those that are in scratch, and the sums that are computed.
template <class Node>
inline char hoisted_scope = 0;
template <class Node>
inline char summed_scope = 0;

template <class S>
bool are_same_nodes(const void* a, const void* b) {
  using Node = typename S::Node;
  return nest::Subtrees<S>::are_same(*static_cast<const Node*>(a), *static_cast<const Node*>(b));
}

template <class S>
NodeIdentity identity_of(const typename S::Node& node, const void* scope) {
  return {scope, &node, &are_same_nodes<S>};
}

/// Whether a site has a sum or a product below it.
constexpr bool has_sum_below(const nest::Vertex* vertices, int site) {
  const nest::Vertex& vertex = vertices[site];
  return std::any_of(vertex.children, vertex.children + vertex.arity, [&](int child) {
    return vertices[child].facts.is_sum || has_sum_below(vertices, child);
  });
}

/// nvcc spells out a kernel's name for the host as it was first written, and misprints the types of
/// some trees. Written from its parts, that name has none of them.
template <int Threads, int Blocks, bool HasFunctions, class... Parts>
WEFT_HIDDEN const void* entry_of(
    const NestBody<Threads, Blocks, HasFunctions, Parts...>* /*body*/) {
  return entry_point<NestBody<Threads, Blocks, HasFunctions, Parts...>>();
}

/// Records one launch of the `NestKernel` `K`.
template <class K>
class WEFT_HIDDEN Recorder {
  using Body = body_t<K>;
  using Arguments = typename Body::Arguments;
  static constexpr bool is_statement = K::root == K::Table::size - 1;
  template <int U>
  using site = typename K::template site<U>;
  template <int U>
  using node_at = typename site<U>::Node;

 public:
  /// `root` is the statement, or else a hoisted node, whose values go to `offset` in the scratch.
  template <class Root>
  static void record(NestPlan& plan, [[maybe_unused]] const Root& root,
                     [[maybe_unused]] index_t offset) {
    if constexpr (sizeof(Arguments) > most_argument_bytes) {
      plan.refuse(nest::Refusal::too_large);
    } else {
      Recorder recorder(plan);
      recorder.write_kernel(root, offset, numbers_t<stores.count>{});
      recorder.kernel_.finish(entry_of(static_cast<const Body*>(nullptr)),
                              recorder.arguments_.phase);
    }
  }

 private:
  static constexpr StageList stores =
      stages_where(K::outline, [](const StageOutline& stage) { return stage.is_store; });

  explicit Recorder(NestPlan& plan)
      : plan_(plan),
        kernel_(plan, K::outline),
        arguments_(*::new(plan.new_argument(sizeof(Arguments))) Arguments),
        time_(is_statement ? ReadTime::in_turn : ReadTime::hoisted) {}

  template <class Root, int... Place>
  void write_kernel(const Root& root, [[maybe_unused]] index_t offset,
                    Numbers<Place...> /*stores*/) {
    constexpr int first = K::outline.stages[stores.at[0]].body;
    constexpr Binding binding = site<first>::binding;
    if constexpr (is_statement) {
      plan_.has_checks = survey<typename K::Table>.sites.subtree(K::root).has_check;
      open_root(binding, plan_.targets[0].extents());
      plan_.target_bindings = {site<K::outline.stages[stores.at[Place]].body>::binding...};
      (write_store<stores.at[Place]>(root, Place), ...);
    } else {
      open_root(binding, root.shape.extents());
      auto& write = stage<stores.at[0]>().body;
      kernel_.add_scratch(
          operand<first, typename K::template value<first>>(write.array, OperandKind::written),
          offset, root.shape.extents());
      write_use<first>(root, field<0>(write.arguments));
    }
  }

  void open_root(Binding binding, Extents extents) {
    open<0>(arguments_.rows, binding, extents);
    if constexpr (constexpr int loop = K::outline.facts.store_loop; loop != 0) {
      constexpr auto place = static_cast<std::size_t>(stages_in(K::outline, 0).count);
      open<loop>(field<place>(arguments_.rows.stages).loop, binding, extents);
    }
  }

  template <int L, class Loop>
  void open(Loop& loop, Binding binding, Extents extents) {
    loops_[L] = &loop;
    kernel_.open_loop(L, loop.walk, loop.extents, binding, extents);
  }

  /// A stage, in the latest instance of its home.
  template <int Number>
  stage_code_t<K, Number>& stage() {
    using Home = typename LoopCode<K, K::outline.stages[Number].home>::type;
    return field<place_of(K::outline, Number)>(
        static_cast<Home*>(loops_[K::outline.stages[Number].home])->stages);
  }

  /// The loop that has the values of a use. Those of a long fold are outside its own.
  template <int U>
  static constexpr int loop_of =
      K::outline.uses[U].is_inlined() && nest::long_axes(site<U>::facts.folded) != 0
          ? K::outline.loops[K::outline.uses[U].loop].parent
          : K::outline.uses[U].loop;

  template <int U, class T, Binding B>
  static OperandRecord operand(Strided<B>& array, OperandKind kind) {
    return {B, &array.start, array.strides, kind, sizeof(T), loop_of<U>};
  }

  template <int U>
  [[nodiscard]] bool fills(const node_at<U>& node) const {
    return kernel_.fills(loop_of<U>, site<U>::binding, node.shape.extents());
  }

  template <int Number, class Root>
  void write_store(const Root& root, std::size_t place) {
    constexpr int body = K::outline.stages[Number].body;
    auto& write = stage<Number>().body;
    constexpr OperandKind kind =
        K::template arity<body> == 2 ? OperandKind::masked : OperandKind::written;
    kernel_.add_target(operand<body, typename site<body>::Element>(write.array, kind), place);
    write_children<body, 0>(root, write.arguments, numbers_t<K::template arity<body>>{});
  }

  /// The code of the children starts at `First` among `arguments`.
  template <int U, std::size_t First, class Code, int... I>
  void write_children(const node_at<U>& node, Code& arguments, Numbers<I...> /*children*/) {
    constexpr int child = K::outline.uses[U].first_child;
    (write_use<child + I>(nest::child_node<site<U>, site<child + I>, I>(node),
                          field<First + I>(arguments)),
     ...);
  }

  template <int U>
  void write_use(const node_at<U>& node, use_code_t<K, U>& code) {
    constexpr UseOutline use = K::outline.uses[U];
    if constexpr (use.kept >= 0) {
      kernel_.add_kept(use.kept, use.is_first_kept, identity_of<site<U>>(node, nullptr));
      write_source<U>(node, code.source);
    } else {
      write_source<U>(node, code);
    }
  }

  template <int U, class Code>
  void write_source(const node_at<U>& node, Code& code) {
    constexpr UseOutline use = K::outline.uses[U];
    if constexpr (use.stage != 0) {
      code.instance = instance_of<use.stage>(node);
    } else if constexpr (use.is_hoisted) {
      read_scratch<U>(node, code);
    } else if constexpr (K::template may_stretch<U>()) {
      code.is_hoisted = !fills<U>(node);
      code.is_hoisted ? read_scratch<U>(node, code.scratch) : write_computed<U>(node, code.source);
    } else {
      if constexpr (is_worth_hoisting<site<U>> &&
                    (use.loop != 0 || site<U>::facts.holds_function)) {
        if (!fills<U>(node)) plan_.refuse(nest::Refusal::stretched);
      }
      write_computed<U>(node, code);
    }
  }

  /// The instance of a stage that has the values of `node`. It is added if there is none.
  template <int Number>
  int instance_of(const node_at<K::outline.stages[Number].body>& node) {
    constexpr StageOutline own = K::outline.stages[Number];
    auto& code = stage<Number>();
    if constexpr (own.capacity > 1) {
      const NodeIdentity identity = identity_of<site<own.body>>(node, &code);
      if (const index_t known = plan_.recall(identity); known >= 0) {
        if (reads_in_place_[Number][known]) plan_.note_read_in_place(time_);
        return static_cast<int>(known);
      }
      plan_.remember(identity, code.count);
    }
    if (code.count == own.capacity) {
      plan_.refuse(nest::Refusal::too_large);
      return 0;
    }
    const int instance = code.count++;
    // All instances are computed before the first store that reads any.
    const bool is_early = own.is_early || (instance != 0 && std::popcount(own.stores) > 1);
    const ReadTime before =
        std::exchange(time_, is_early ? std::max(time_, ReadTime::early) : time_);
    const int reads = plan_.reads_in_place;
    write_use<own.body>(node, code.instances[instance]);
    reads_in_place_[Number][instance] = plan_.reads_in_place != reads;
    time_ = before;
    return instance;
  }

  /// Has `code` read the values of `node` from the scratch, where an earlier step puts them.
  template <int U, class T, Binding B>
  void read_scratch(const node_at<U>& node, ArrayRead<T, B>& code) {
    const NodeIdentity identity = identity_of<site<U>>(node, &hoisted_scope<node_at<U>>);
    index_t offset = plan_.recall(identity);
    if (offset < 0) {
      offset = plan_.new_scratch(node.shape.extents(), sizeof(T));
      plan_.remember(identity, offset);
      hoist<U, T>(node, offset);
    }
    kernel_.add_scratch(operand<U, T>(code.array, OperandKind::read), offset, node.shape.extents());
  }

  template <int U, class T>
  void hoist(const node_at<U>& node, index_t offset) {
    constexpr UseOutline use = K::outline.uses[U];
    if constexpr (use.is_hoisted) {
      Recorder<NestKernel<typename K::Table, use.site>>::record(plan_, node, offset);
    } else {
      // The guard does not see what the planner reads, nor which sums it adds in its own order.
      constexpr bool has_sums = has_sum_below(K::Table::vertices, use.site);
      constexpr bool has_function = survey<typename K::Table>.sites.subtree(use.site).has_function;
      if (has_sums || has_function || plan_.has_order()) plan_.refuse(nest::Refusal::stretched);
      note_sum<U>(node);
      plan_.add_stretched(flat_stage<T>(node), offset);
    }
  }

  /// Within a statement a node has one value, so a sum must not be added in two orders.
  template <int U>
  void note_sum([[maybe_unused]] const node_at<U>& node) {
    if constexpr (site<U>::facts.is_sum) {
      const NodeIdentity identity = identity_of<site<U>>(node, &summed_scope<node_at<U>>);
      if (plan_.recall(identity) >= 0) plan_.refuse(nest::Refusal::read_two_ways);
      plan_.remember(identity, 0);
    }
  }

  template <int U, class Code>
  void write_computed(const node_at<U>& node, Code& code) {
    using S = site<U>;
    if constexpr (S::facts.kind == nest::SiteKind::constant) {
      code.value = from_word<typename K::template value<U>>(S::word(node));
    } else if constexpr (S::facts.kind == nest::SiteKind::array ||
                         S::facts.kind == nest::SiteKind::offsets) {
      write_leaf<U>(node, code);
    } else if constexpr (S::facts.kind == nest::SiteKind::pass) {
      if constexpr (requires { S::applies(node); }) {
        if (!S::applies(node)) {
          plan_.refuse(nest::Refusal::unknown_node);
          return;
        }
      }
      constexpr int child = K::outline.uses[U].first_child;
      write_use<child>(nest::child_node<S, site<child>, 0>(node), code);
    } else {
      write_own<U>(node, code);
      write_children<U, takes_word<S> ? 1 : 0>(node, code.arguments,
                                               numbers_t<K::template arity<U>>{});
    }
  }

  /// What an operation or a fold has besides its children.
  template <int U, class Code>
  void write_own([[maybe_unused]] const node_at<U>& node, [[maybe_unused]] Code& code) {
    using S = site<U>;
    if constexpr (nest::long_axes(S::facts.folded) != 0) {
      constexpr StageOutline own = K::outline.stages[K::outline.uses[U].consumer];
      note_sum<U>(node);
      open<own.loop>(code.loop, S::facts.folded, S::operand(node).shape.extents());
      if constexpr (own.home == 0)
        kernel_.add_fold(own.phase, code.split_totals, Code::total_bytes);
    } else if constexpr (takes_word<S>) {
      field<0>(code.arguments).value = from_word<index_t>(S::word(node));
    } else if constexpr (S::facts.holds_function) {
      using Operation = typename S::Applied;
      const void* const operation = pointer_at<const void>(static_cast<index_t>(S::word(node)));
      if (constexpr Trial trial = checked_trial<Operation>(); trial != nullptr) trial(operation);
      code.function_offset = kernel_.add_function(
          arguments_.functions, operation, std::is_empty_v<Operation> ? 0 : sizeof(Operation));
    }
  }

  template <int U, class Code>
  void write_leaf(const node_at<U>& node, Code& code) {
    using S = site<U>;
    const void* address = nullptr;
    OperandRecord leaf = operand<U, std::byte>(code.array, OperandKind::offsets);
    if constexpr (S::facts.draws) {
      leaf.kind = OperandKind::draws;
      code.stream = node.stream;
    } else if constexpr (requires { S::memory(node); }) {
      constexpr bool is_array = S::facts.kind == nest::SiteKind::array;
      const FlatNode memory = flat_memory(S::memory(node));
      address = memory.data;
      if (is_array)
        leaf = {leaf.binding,      leaf.start,        leaf.strides,
                OperandKind::read, memory.type.bytes, leaf.loop};
      plan_.note_read(memory, is_array ? S::binding : any_binding, time_);
      if (is_array && has_costly_operation && repeats_elements(memory))
        plan_.refuse(nest::Refusal::repeated);
    }
    kernel_.add_operand(leaf, address, node.shape.extents(), S::strides(node));
  }

  static constexpr bool has_costly_operation =
      survey<typename K::Table>.sites.subtree(K::root).has_costly_operation;

  NestPlan& plan_;
  KernelPlan kernel_;
  Arguments& arguments_;
  ReadTime time_;
  /// For each instance of each stage, whether it reads a destination.
  bool reads_in_place_[K::outline.stage_count][most_instances]{};
  void* loops_[K::outline.loop_count]{};  ///< The code of the latest instance of each loop.
};

}  // namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE
