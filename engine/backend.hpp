// Running any statement on either executor.
#pragma once

#include <type_traits>
#include <utility>

#include <weft/engine/parts/statements.hpp>
#include <weft/engine/runners.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// Whether any of these stores has a join or a pass.
template <class... Stores>
inline constexpr bool run_in_parts =
    (has_parts<std::remove_cvref_t<decltype(Stores::source)>> || ...);

/// Whether such stores can run; if not, this gives the one compile error.
template <class... Stores>
constexpr bool are_untraced() {
  constexpr bool is_any_traced =
      (traced_node<std::remove_cvref_t<decltype(Stores::source)>> || ...);
  static_assert(!is_any_traced,
                "weft: evaluating this inside grad would lose its gradient; keep it lazy, or "
                "evaluate stop_gradient(e)");
  return !is_any_traced;
}

/// Runs stores, each of which has a `target` and a `source`, as if one after another.
template <any_executor X, class... Stores>
WEFT_HOST_INLINE void run_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (run_in_parts<Stores...>) {
    if constexpr (are_untraced<Stores...>())
      parts::run_each(Runner<X>{executor}, is_fresh, stores...);
  } else {
    run_plain_stores(executor, is_fresh, stores...);
  }
}

/// How they would run.
template <any_executor X, class... Stores>
Plan plan_of_stores(const X& executor, bool is_fresh, const Stores&... stores) {
  if constexpr (run_in_parts<Stores...>) {
    parts::Account account;
    if constexpr (are_untraced<Stores...>())
      parts::run_each(Explainer<X>{executor, &account}, is_fresh, stores...);
    return account.plan();
  } else {
    return plan_of_plain_stores(executor, is_fresh, stores...);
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

/// `source`, or else, if it has a join or a pass, a tree of the same values that can be lowered.
template <tree_node N>
auto lowerable(const N& source) {
  if constexpr (!has_parts<N>) {
    return source;
  } else if constexpr (parts::kind_of<N> == parts::Kind::pointwise && !is_shared<N>) {
    using X = executor_for_t<N::residence>;
    parts::Memory memory;
    return parts::Statements<Runner<X>, hana::basic_tuple<N>>({X{}}, memory).plain(source);
  } else {
    return as_stored(source);
  }
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
