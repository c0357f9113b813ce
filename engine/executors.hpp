// What differs between the executors, and a plain statement on either: one with no join or pass.
#pragma once

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/engine/diagnostics/route.hpp>
#include <weft/engine/nodes/stored.hpp>
#include <weft/engine/routes.hpp>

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
WEFT_HOST_INLINE void run_plain_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (std::same_as<X, Cpu>) {
    Routes<Stores...>::run(executor, is_fresh, stores...);
  } else {
    Backend<X>::run(executor, is_fresh, stores...);
  }
}

/// How they would run.
template <any_executor X, class... Stores>
Plan plan_of_plain_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (std::same_as<X, Cpu>) {
    const std::array assignments{assignment_of(stores.target, stores.source, is_fresh)...};
    return describe_route(Routes<Stores...>::verdict(executor, is_fresh, stores...), assignments,
                          executor);
  } else {
    return Backend<X>::explain(executor, is_fresh, stores...);
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace detail
}  // namespace weft
