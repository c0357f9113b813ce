// The planner's kernel for some statements: every routine that lowering can make of their trees. It
// walks what lowering has made, and so knows no kind of node.
#pragma once

#include <array>
#include <type_traits>

#include <weft/engine/lower/lower.hpp>
#include <weft/kernels/cuda/planned/body.hpp>

namespace weft::detail::cuda {

/// Different routines.
template <class... Routines>
struct Needs {
  template <class Routine>
  std::conditional_t<(std::is_same_v<Routine, Routines> || ...), Needs, Needs<Routines..., Routine>>
  operator+(std::type_identity<Routine>) const;

  template <class... Others>
  auto operator|(Needs<Others...>) const
      -> decltype((std::declval<Needs>() + ... + std::type_identity<Others>{}));
};

template <class... Each>
using all_needs_t = decltype((Needs<>{} | ... | Each{}));

/// What one kind of work needs.
template <class Work>
struct WorkNeeds;

template <>
struct WorkNeeds<NoWork> : std::type_identity<Needs<>> {};

template <class Formula>
struct WorkNeeds<MapWork<Formula>> : std::type_identity<Needs<MapRoutine<Formula>>> {};

template <class Reducer>
struct WorkNeeds<FoldWork<Reducer>>
    : std::type_identity<
          Needs<FoldRoutine<Reducer>, MapRoutine<typename FoldWork<Reducer>::EmptyResult>>> {};

template <class Operation>
struct WorkNeeds<LineWork<Operation>> : std::type_identity<Needs<LineRoutine<Operation>>> {};

/// What a lowered node needs, with all that it reads.
template <class Lowered, class Subtrees = typename Lowered::Subtrees>
struct LoweredNeeds;

template <class Lowered, class... Subtrees>
struct LoweredNeeds<Lowered, hana::basic_tuple<Subtrees...>> {
  using type = all_needs_t<typename LoweredNeeds<Subtrees>::type...>;
};

template <tree_node N, class... Subtrees>
struct LoweredNeeds<Producer<N>, hana::basic_tuple<Subtrees...>> {
  using type = all_needs_t<typename WorkNeeds<typename Producer<N>::Work>::type,
                           typename LoweredNeeds<Subtrees>::type...>;
};

template <class AnyStatement>
struct StatementNeeds;

template <element T, tree_node Values>
struct StatementNeeds<Statement<T, Values>> {
  using Stage = StageOf<Values, canonical_t<T>>;
  using type = all_needs_t<typename WorkNeeds<typename Stage::Work>::type,
                           typename LoweredNeeds<Stage>::type>;
};

template <class Routine>
struct Described;

template <class Formula>
struct Described<MapRoutine<Formula>> {
  static constexpr RoutineType type{tokens_of<Formula>.data(), state_bytes<Formula>,
                                    checked_trial<typename UserOperation<Formula>::type>()};
};

template <class Reducer>
struct Described<FoldRoutine<Reducer>> {
  static constexpr RoutineType type{&Reducer::empty_result};
};

template <class Operation>
struct Described<LineRoutine<Operation>> {
  static constexpr RoutineType type{line_tokens<Operation>.data()};
};

/// The kernel that has these routines.
template <class... Routines>
WEFT_HIDDEN DeviceKernel kernel_with(Needs<Routines...> /*routines*/) {
  static constexpr std::array types{Described<Routines>::type...};
  return {entry_point<PlannedBody<RoutineSet<Routines...>>>(), types};
}

}  // namespace weft::detail::cuda
