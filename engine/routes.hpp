// The two routes of a statement on the CPU: its own nest if that will do, and else the planner.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/cpu/kept_plans.hpp>  // For `new_code`, which every user of a plan must have.
#include <weft/engine/cpu/nest/verdict.hpp>
#include <weft/engine/nodes/stored.hpp>

/// Whether statements are compiled to nests. Without optimisation a nest is slower than the
/// planner, which the library has compiled; and nvcc's front end is spared them.
#ifndef WEFT_NEST
#if defined(__OPTIMIZE__) && !defined(__CUDACC__)
#define WEFT_NEST 1
#else
#define WEFT_NEST 0
#endif
#endif

#if WEFT_NEST
#include <weft/engine/cpu/nest/attempt.hpp>
#endif

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <class Places, class... Stores>
struct RoutesAt;

/// Each of `Stores` has a `target` and a `source`.
template <std::size_t... Place, class... Stores>
struct RoutesAt<std::index_sequence<Place...>, Stores...> {
  static WEFT_HOST_INLINE void run(const Cpu& executor, bool is_fresh, const Stores&... stores) {
    check_thread_count(executor.threads);
#if WEFT_NEST
    if constexpr (sizeof...(Stores) != 0) {
      if (nest::attempt(Statement{{stores.target, stores.source}...}, executor, is_fresh)) return;
    }
#endif
    plan(executor, is_fresh, stores...);
  }

  static nest::Verdict verdict([[maybe_unused]] const Cpu& executor, [[maybe_unused]] bool is_fresh,
                               [[maybe_unused]] const Stores&... stores) {
#if WEFT_NEST
    check_thread_count(executor.threads);
    return nest::verdict_on(Statement{{stores.target, stores.source}...}, executor, is_fresh);
#else
    return {nest::Refusal::not_compiled};
#endif
  }

  /// Runs them by the planner.
  __attribute__((noinline)) static void plan(const Cpu& executor, [[maybe_unused]] bool is_fresh,
                                             const Stores&... stores) {
    const std::array<Assignment, sizeof...(Stores)> assignments{
        assignment_of(stores.target, stores.source, is_fresh)...};
    execute(assignments, executor);
  }

 private:
#if WEFT_NEST
  using Statement = nest::Writes<nest::Write<Place, std::remove_cvref_t<decltype(Stores::target)>,
                                             std::remove_cvref_t<decltype(Stores::source)>>...>;
#endif
};

template <class... Stores>
using Routes = RoutesAt<std::index_sequence_for<Stores...>, Stores...>;

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
