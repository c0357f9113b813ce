// Turns the outline of a kernel into its code, which is a type made of those in kernels/cuda/nest/.
// That names no node of the tree, so statements of one form share a kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/engine/cuda/nest/outliner.hpp>
#include <weft/engine/nest/fold_site.hpp>
#include <weft/engine/nest/statement_site.hpp>
#include <weft/kernels/cuda/nest/body.hpp>

namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE {

template <class Table>
inline constexpr Survey survey = survey_of(Table::vertices, Table::size);

/// Some of an outline's stages.
struct StageList {
  int count = 0;
  int at[most_stages]{};
};

/// The stages for which `is_wanted` holds, in the order in which they run.
template <std::predicate<StageOutline> Wanted>
constexpr StageList stages_where(const Outline& outline, const Wanted& is_wanted) {
  StageList list;
  for (int place = 0; place != outline.stage_count - 1; ++place) {
    if (is_wanted(outline.stages[outline.order[place]]))
      list.at[list.count++] = outline.order[place];
  }
  return list;
}

constexpr StageList stages_in(const Outline& outline, int loop) {
  return stages_where(outline, [loop](const StageOutline& stage) { return stage.home == loop; });
}

/// The stages that give values, and may have from `least` to `most` instances.
constexpr StageList stages_with(const Outline& outline, int least, int most) {
  return stages_where(outline, [=](const StageOutline& stage) {
    return !stage.is_store && stage.capacity >= least && stage.capacity <= most;
  });
}

/// The place of a stage among those of its loop.
constexpr std::size_t place_of(const Outline& outline, int stage) {
  const StageList list = stages_in(outline, outline.stages[stage].home);
  return static_cast<std::size_t>(std::find(list.at, list.at + list.count, stage) - list.at);
}

/// Whether a stage is a store that is not in a loop, or only such stores need it.
constexpr bool is_only_stored(const Outline& outline, const StageOutline& stage) {
  const bool is_last = stage.phase + (stage.loop != 0 ? 1 : 0) == outline.facts.store_phase;
  return stage.home == 0 && outline.facts.store_loop == 0 && !stage.is_checked &&
         (is_last || stage.is_store);
}

template <int Count>
using numbers_t = std::make_integer_sequence<int, Count>;

template <int... I>
using Numbers = std::integer_sequence<int, I...>;

/// Whether a site is costly, and more than a short fold. The planner would add the terms of that in
/// another way than a nest does.
template <class S>
concept is_worth_hoisting = S::facts.is_costly && nest::width_of(S::facts.folded) == 1;

/// Whether such a site has a dynamic extent that may be a broadcast 1.
template <class S>
concept can_stretch = is_worth_hoisting<S> && S::binding != 0 &&
                      std::ranges::count(shape_of_t<typename S::Node>::static_extents, dyn) != 0;

/// The kernel of the site `Root` in `Sites`, which is a `nest::Graph`.
template <class Sites, int Root>
struct NestKernel {
  using Table = Sites;
  static constexpr int root = Root;
  static constexpr Outline outline = outline_of(survey<Table>.sites, Root);

  template <int U>
  using site = typename Table::template site<outline.uses[U].site>;
  template <int U>
  using value = nest::value_t<typename site<U>::Node>;
  template <int U>
  static constexpr int arity = Table::vertices[outline.uses[U].site].arity;

  template <int L>
  using shape = TileShape<outline.loops[L].steps, outline.loops[L].axes(), outline.loops[L].lanes,
                          outline.loops[L].lane_axis, outline.loops[L].may_transpose>;

  template <int Number>
  using held =
      values_t<held_lane_t<value<outline.stages[Number].body>>, shape<outline.stages[Number].home>,
               site<outline.stages[Number].body>::binding>;

  template <int First, bool IsChecked, bool IsForLeader = false>
  using timing = Timing<First, IsChecked || !outline.facts.has_checks, IsForLeader>;

  /// Whether a use may turn out to be stretched, and then has to be hoisted.
  template <int U>
  static constexpr bool may_stretch() {
    constexpr UseOutline use = outline.uses[U];
    const bool is_long_fold = nest::long_axes(site<U>::facts.folded) != 0;
    return can_stretch<site<U>> && use.site != Root &&
           (is_long_fold || (use.loop != 0 && !use.is_alone));
  }
};

/// The code of the use `U` of the kernel `K`. It has up to three layers: whether the values are
/// kept, where they come from, and how they are computed.
template <class K, int U>
struct UseCode;
template <class K, int U>
using use_code_t = typename UseCode<K, U>::type;

template <class K, int L, class Places = numbers_t<stages_in(K::outline, L).count>>
struct LoopCode;

template <class K, int U, nest::SiteKind Kind = K::template site<U>::facts.kind,
          class Children = numbers_t<K::template arity<U>>>
struct ComputeCode;

template <class K, int U>
struct ComputeCode<K, U, nest::SiteKind::constant, Numbers<>> {
  using type = ScalarRead<typename K::template value<U>>;
};

template <class K, int U>
struct ComputeCode<K, U, nest::SiteKind::array, Numbers<>> {
  using S = typename K::template site<U>;
  using type = ArrayRead<canonical_t<typename S::Node::value_type>, S::binding>;
};

template <class K, int U>
struct ComputeCode<K, U, nest::SiteKind::offsets, Numbers<>> {
  using S = typename K::template site<U>;
  using type = std::conditional_t<S::facts.draws, DrawsRead<S::binding>, OffsetsRead<S::binding>>;
};

template <class K, int U>
struct ComputeCode<K, U, nest::SiteKind::pass, Numbers<0>>
    : UseCode<K, K::outline.uses[U].first_child> {};

/// Whether an operation's first argument is a number that its site supplies, as a gather's is.
template <class S>
concept takes_word = S::facts.words != 0 && !S::facts.holds_function;

template <class K, int U, int... I>
struct ComputeCode<K, U, nest::SiteKind::operation, Numbers<I...>> {
  using S = typename K::template site<U>;
  template <class... First>
  using with = Operate<typename S::Applied, S::binding, First...,
                       use_code_t<K, K::outline.uses[U].first_child + I>...>;
  using type = std::conditional_t<takes_word<S>, with<ScalarRead<index_t>>, with<>>;
};

template <class K, int U, int... I>
struct ComputeCode<K, U, nest::SiteKind::fold, Numbers<I...>> {
  using S = typename K::template site<U>;
  using T = typename K::template value<U>;
  static constexpr int first = K::outline.uses[U].first_child;

  static auto choose() {
    if constexpr (nest::long_axes(S::facts.folded) == 0) {
      return std::type_identity<ShortFold<T, typename S::Reducer, typename S::Taken, S::binding,
                                          S::facts.folded, use_code_t<K, first + I>...>>{};
    } else {
      constexpr StageOutline stage = K::outline.stages[K::outline.uses[U].consumer];
      return std::type_identity<
          LongFold<T, typename S::Reducer, typename S::Taken, S::binding,
                   stage.home == 0 ? stage.phase : no_phase, is_only_stored(K::outline, stage),
                   typename LoopCode<K, stage.loop>::type, use_code_t<K, first + I>...>>{};
    }
  }
  using type = typename decltype(choose())::type;
};

template <class K, int U, int... I>
struct ComputeCode<K, U, nest::SiteKind::store, Numbers<I...>> {
  using S = typename K::template site<U>;
  using type = ArrayWrite<canonical_t<typename S::Element>, S::binding,
                          use_code_t<K, K::outline.uses[U].first_child + I>...>;
};

template <class K, int U>
struct UseCode {
  using S = typename K::template site<U>;
  static constexpr UseOutline use = K::outline.uses[U];

  static auto source() {
    if constexpr (use.stage != 0) {
      return std::type_identity<
          StageRead<use.stage, S::binding, K::outline.stages[use.stage].capacity>>{};
    } else if constexpr (use.is_hoisted) {
      return std::type_identity<ArrayRead<typename K::template value<U>, S::binding>>{};
    } else if constexpr (K::template may_stretch<U>()) {
      return std::type_identity<MaybeHoisted<typename K::template value<U>, S::binding,
                                             typename ComputeCode<K, U>::type>>{};
    } else {
      return std::type_identity<typename ComputeCode<K, U>::type>{};
    }
  }

  static auto whole() {
    using Source = typename decltype(source())::type;
    if constexpr (use.kept >= 0) {
      return std::type_identity<KeptRead<use.kept, use.is_first_kept, typename K::template value<U>,
                                         S::binding, Source>>{};
    } else {
      return std::type_identity<Source>{};
    }
  }
  using type = typename decltype(whole())::type;
};

template <class K, int Number>
auto stage_code() {
  constexpr StageOutline stage = K::outline.stages[Number];
  using S = typename K::template site<stage.body>;
  using Body = use_code_t<K, stage.body>;
  // Arithmetic on totals that are not there yet is harmless.
  constexpr bool waits =
      stage.home == 0 && (stage.is_store || stage.loop != 0 || S::facts.is_check);
  constexpr int phase = stage.is_store ? K::outline.facts.store_phase : stage.phase;
  using When = typename K::template timing<waits ? phase : 0, stage.is_checked,
                                           stage.loop == 0 && is_only_stored(K::outline, stage)>;
  if constexpr (!stage.is_store) {
    return std::type_identity<
        NestStage<Number, typename K::template held<Number>, S::binding, stage.capacity,
                  std::conditional_t<stage.is_arithmetic && !is_only_stored(K::outline, stage),
                                     Anytime, When>,
                  Body>>{};
  } else if constexpr (S::facts.kind == nest::SiteKind::store) {
    return std::type_identity<StoreStage<When, Body>>{};
  } else {
    using Write = ArrayWrite<typename K::template value<stage.body>, S::binding, Body>;
    return std::type_identity<StoreStage<When, Write>>{};
  }
}

template <class K, int Number>
using stage_code_t = typename decltype(stage_code<K, Number>())::type;

template <class K, int L, int... Place>
struct LoopCode<K, L, Numbers<Place...>> {
  static constexpr StageList list = stages_in(K::outline, L);
  template <class... Last>
  using with = NestLoop<K::outline.loops[L].order, typename K::template shape<L>,
                        K::outline.loops[L].groups, stage_code_t<K, list.at[Place]>..., Last...>;

  static auto choose() {
    constexpr KernelFacts facts = K::outline.facts;
    if constexpr (L == 0 && facts.store_loop != 0) {
      constexpr bool is_checked =
          stages_where(K::outline, [](const StageOutline& stage) {
            return stage.home == K::outline.facts.store_loop && stage.is_checked;
          }).count != 0;
      using When = typename K::template timing<facts.store_phase, is_checked>;
      return std::type_identity<
          with<StoreLoop<When, typename LoopCode<K, facts.store_loop>::type>>>{};
    } else {
      return std::type_identity<with<>>{};
    }
  }
  using type = typename decltype(choose())::type;
};

template <class K, class All = numbers_t<stages_with(K::outline, 1, most_instances).count>,
          class Pairs = numbers_t<stages_with(K::outline, 2, 2).count>,
          class Many = numbers_t<stages_with(K::outline, 3, most_instances).count>,
          class Kept = numbers_t<K::outline.kept_count>>
struct BodyCode;

template <class K, int... A, int... P, int... M, int... Bit>
struct BodyCode<K, Numbers<A...>, Numbers<P...>, Numbers<M...>, Numbers<Bit...>> {
  static constexpr KernelFacts facts = K::outline.facts;
  static constexpr StageList all = stages_with(K::outline, 1, most_instances);
  static constexpr StageList pairs = stages_with(K::outline, 2, 2);
  static constexpr StageList many = stages_with(K::outline, 3, most_instances);

  template <int Number>
  using further = Further<typename K::template held<Number>, K::outline.stages[Number].capacity>;
  template <int U>
  using row = Values<held_lane_t<typename K::template value<U>>, facts.kept_steps, facts.lanes, 1>;

  using Registers = Slots<Slot<all.at[A], typename K::template held<all.at[A]>>...,
                          Slot<-pairs.at[P], further<pairs.at[P]>>...,
                          Slot<kept_slot(Bit), row<K::outline.kept_uses[Bit]>>...>;
  using type =
      NestBody<facts.most_threads, facts.blocks_at_once, facts.has_functions, Registers,
               Slots<Slot<many.at[M], further<many.at[M]>>...>, typename LoopCode<K, 0>::type>;
};

template <class K>
using body_t = typename BodyCode<K>::type;

}  // namespace weft::detail::cuda::inline WEFT_PACK_NAMESPACE
