// What differs between the executors, for the templates that serve both.
#pragma once

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/engine/diagnostics/route.hpp>
#include <weft/engine/nodes/stored.hpp>
#include <weft/engine/routes.hpp>
#include <weft/kernels/cpu/scatter.hpp>

namespace weft {

struct Cuda;

namespace detail {

/// `Cpu` or `Cuda`.
template <class X>
concept any_executor = std::same_as<X, Cpu> || std::same_as<X, Cuda>;

/// The executor for a tree that lives in `Place`, unless one is named.
template <Residence Place>
using executor_for_t = std::conditional_t<Place == Residence::device, Cuda, Cpu>;

/// <weft/device.cuh> has the one for `Cuda`.
template <any_executor X>
struct Backend;

template <>
struct Backend<Cpu> {
  static constexpr Residence residence = Residence::host;

  static Buffer allocate(index_t bytes, const Cpu& /*executor*/) { return detail::allocate(bytes); }

  static void scatter(const Scatter& plan, const Cpu& executor) {
    run_scatter(plan, executor.threads);
  }
};

/// Whether `X` can run a statement whose trees live in `Places`; if not, this gives the one compile
/// error.
template <any_executor X, Residence... Places>
constexpr bool can_run() {
  static_assert(are_together<Places...>,
                "weft: host and device data in one statement; use to_device() or to_host()");
  if constexpr (are_together<Places...>) {
    static_assert(are_together<Backend<X>::residence, Places...>,
                  "weft: Cpu runs host data and Cuda device data; use to_device() or to_host()");
  }
  return are_together<Backend<X>::residence, Places...>;
}

/// A new row-major array where `executor` runs. Its elements are not initialised.
template <element T, any_shape S, any_executor X>
Stored<T, S, Backend<X>::residence> new_array(const S& shape, const X& executor) {
  Buffer buffer = Backend<X>::allocate(byte_count(shape.extents(), sizeof(T)), executor);
  return {std::move(buffer.owner), reinterpret_cast<T*>(buffer.data), shape, dense_strides(shape)};
}

inline namespace WEFT_PACK_NAMESPACE {

/// A store that refers to its two sides.
template <tree_node Target, tree_node Source>
struct StoreOf {
  const Target& target;
  const Source& source;
};

/// Runs stores, each of which has a `target` and a `source`, as if one after another.
template <any_executor X, class... Stores>
WEFT_HOST_INLINE void run_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (std::same_as<X, Cpu>) {
    Routes<Stores...>::run(executor, is_fresh, stores...);
  } else {
    Backend<X>::run(executor, is_fresh, stores...);
  }
}

/// How they would run.
template <any_executor X, class... Stores>
Plan plan_of_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (std::same_as<X, Cpu>) {
    const std::array assignments{assignment_of(stores.target, stores.source, is_fresh)...};
    return describe_route(Routes<Stores...>::verdict(executor, is_fresh, stores...), assignments,
                          executor);
  } else {
    return Backend<X>::explain(executor, is_fresh, stores...);
  }
}

/// Runs one statement.
template <tree_node Target, tree_node Source, any_executor X>
WEFT_HOST_INLINE void write_node(const Target& target, const Source& source, const X& executor,
                                 bool is_fresh = false) {
  if constexpr (can_run<X, Target::residence, Source::residence>()) {
    run_stores(executor, is_fresh, StoreOf<Target, Source>{target, source});
  }
}

/// A new array with the values of `source`.
template <tree_node N, any_executor X>
auto evaluated(const N& source, const X& executor) {
  auto result = new_array<typename N::value_type>(source.shape, executor);
  write_node(result, source, executor, true);
  return result;
}

/// The same for two trees, as the stores of one `fuse`, so that a `let` in both is computed once.
template <tree_node A, tree_node B, any_executor X>
auto evaluated_together(const A& first, const B& second, const X& executor) {
  using T = typename A::value_type;
  using U = typename B::value_type;
  std::pair arrays{new_array<T>(first.shape, executor), new_array<U>(second.shape, executor)};
  run_stores(executor, true, StoreOf<decltype(arrays.first), A>{arrays.first, first},
             StoreOf<decltype(arrays.second), B>{arrays.second, second});
  return arrays;
}

/// `source` itself if it is stored, and else its values, computed where it lives.
template <tree_node N>
auto as_stored(const N& source) {
  if constexpr (is_stored<N>) {
    return source;
  } else {
    return evaluated(source, executor_for_t<N::residence>{});
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace detail
}  // namespace weft
