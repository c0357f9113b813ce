// The two routes of a statement on the GPU: its own nest if that will do, and else the planner.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/engine/cuda/nest/driver.cuh>
#include <weft/engine/cuda/nest/recorder.hpp>
#include <weft/engine/cuda/planned/execute.cuh>
#include <weft/engine/cuda/planned/kernel_of.hpp>
#include <weft/engine/diagnostics/refusal_text.hpp>

namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE {

/// What the types of a statement say against a nest.
template <class Root>
constexpr nest::Refusal static_refusal() {
  if constexpr (!Root::is_known) {
    return nest::Refusal::unknown_node;
  } else if constexpr (Root::nodes > nest::most_nodes) {
    return nest::Refusal::too_large;
  } else {
    using Table = nest::graph_t<Root>;
    constexpr nest::Refusal first = nest::first_refusal(Table::vertices, Table::size);
    if constexpr (first != nest::Refusal::none) {
      return first;
    } else {
      return survey<Table>.refusal;
    }
  }
}

/// What the planner needs to compute a site, or all those of a graph, that a nest finds stretched.
template <class S>
struct HoistingNeeds : std::type_identity<Needs<>> {};
template <class S>
  requires can_stretch<S>
struct HoistingNeeds<S>
    : StatementNeeds<Statement<nest::value_t<typename S::Node>, typename S::Node>> {};
template <class... S>
struct HoistingNeeds<nest::Graph<nest::Sites<S...>>> {
  using type = all_needs_t<typename HoistingNeeds<S>::type...>;
};

template <class Places, class... Stores>
class RoutesAt;

/// Each of `Stores` has a `target` and a `source`.
template <std::size_t... Place, class... Stores>
class WEFT_HIDDEN RoutesAt<std::index_sequence<Place...>, Stores...> {
 public:
  static void run(const Cuda& executor, bool is_fresh, const Stores&... stores) {
    if constexpr (refusal == nest::Refusal::none) {
      const Writes writes{{stores.target, stores.source}...};
      const std::array targets{flat_memory(stores.target)...};
      if (run_nest({&record, &writes, targets, is_fresh}, executor, kernel())) return;
    }
    execute(assignments_of(is_fresh, stores...), executor, kernel());
  }

  static Plan explain(const Cuda& executor, bool is_fresh, const Stores&... stores) {
    nest::Refusal reason = refusal;
    if constexpr (refusal == nest::Refusal::none) {
      const Writes writes{{stores.target, stores.source}...};
      const std::array targets{flat_memory(stores.target)...};
      Plan plan;
      reason = describe_nest({&record, &writes, targets, is_fresh}, executor, plan);
      if (reason == nest::Refusal::none) return plan;
    }
    Plan plan = describe(assignments_of(is_fresh, stores...), executor);
    plan.description.insert(0, refusal_text(reason));
    return plan;
  }

 private:
  template <class S>
  using target_t = std::remove_cvref_t<decltype(S::target)>;
  template <class S>
  using source_t = std::remove_cvref_t<decltype(S::source)>;
  using Writes = nest::Writes<nest::Write<Place, target_t<Stores>, source_t<Stores>>...>;
  using Root = nest::Site<Writes, 0>;
  static constexpr nest::Refusal refusal = static_refusal<Root>();

  static auto assignments_of(bool is_fresh, const Stores&... stores) {
    return std::array{assignment_of(stores.target, stores.source, is_fresh)...};
  }

  static void record(NestPlan& plan, const void* writes) {
    using Table = nest::graph_t<Root>;
    Recorder<NestKernel<Table, Table::size - 1>>::record(plan, *static_cast<const Writes*>(writes),
                                                         0);
  }

  /// The planner's, which also computes what a nest finds stretched.
  static DeviceKernel kernel() {
    using Own = all_needs_t<typename StatementNeeds<
        Statement<typename target_t<Stores>::value_type, source_t<Stores>>>::type...>;
    if constexpr (refusal == nest::Refusal::none) {
      return kernel_with(all_needs_t<Own, typename HoistingNeeds<nest::graph_t<Root>>::type>{});
    } else {
      return kernel_with(Own{});
    }
  }
};

template <class... Stores>
using Routes = RoutesAt<std::index_sequence_for<Stores...>, Stores...>;

}  // namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE
