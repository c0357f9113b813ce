// The state of a nest while it runs: where its loops are, and the values of its stages.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/engine/cpu/nest/driver.hpp>
#include <weft/engine/nest/fold_site.hpp>
#include <weft/engine/nest/outliner.hpp>
#include <weft/engine/nest/statement_site.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// The nest for the statement `Stores`.
template <class Stores, bool MayTranspose>
struct Nest {
  using Statement = Stores;
  using Table = graph_t<Site<Stores, 0>>;
  static constexpr Outline outline =
      outline_of(Table::vertices, Table::size, register_bytes, MayTranspose);

  template <int Stage>
  using site_of_stage = typename Table::template site<outline.stages[Stage].site>;
};

/// One pack for each element of the short axes.
template <class V, int Width>
struct Values {
  V at[Width];
};

/// The lanes in which a stage keeps values of `T`.
template <element T, int N>
using kept_lanes_t = std::conditional_t<std::same_as<T, bool>, Mask<4, N>, Pack<T, N>>;

template <any_lanes V>
WEFT_HOST_INLINE auto kept_lanes(V x) {
  if constexpr (mask_lanes<V>) {
    return mask_for<Pack<float, V::size>>(x);
  } else {
    return x;
  }
}

template <lanes V, int... Part>
WEFT_HOST_INLINE void put(V& to, const V& from, std::integer_sequence<int, Part...> /*parts*/) {
  ((to.part[Part] = from.part[Part]), ...);
}

/// `to = from`, one register at a time. Where either is in an array, g++ 12 would otherwise move it
/// through memory in small pieces.
template <any_lanes V>
WEFT_HOST_INLINE void put(V& to, const V& from) {
  if constexpr (mask_lanes<V>) {
    put(to.bits, from.bits);
  } else {
    put(to, from, std::make_integer_sequence<int, V::parts>{});
  }
}

/// A copy that is made in that way.
template <any_lanes V>
WEFT_HOST_INLINE V copy_of(const V& x) {
  V copy;
  put(copy, x);
  return copy;
}

/// `x` in `N` lanes, which it has already, or else it has one.
template <int N, any_lanes V>
WEFT_HOST_INLINE auto spread(V x) {
  if constexpr (V::size == N) {
    return x;
  } else if constexpr (mask_lanes<V>) {
    return Mask<sizeof x, N>{spread<N>(x.bits)};
  } else {
    return Pack<lane_t<V>, N>(x.part[0]);
  }
}

/// Where a stage is computed, which decides how long its value lasts.
enum class Level : std::uint8_t { top, scalars, lanes, none };

template <class Nest, int Stage>
inline constexpr Level level_of = [] {
  const auto& stage = Nest::outline.stages[Stage];
  const SiteKind kind = Nest::Table::vertices[stage.site].facts.kind;
  if (stage.is_buffer || kind == SiteKind::store || kind == SiteKind::statement) return Level::none;
  if (stage.home == 0) return Level::top;
  return Nest::outline.loops[stage.home].lanes == 0 ? Level::scalars : Level::lanes;
}();

/// The values of all the instances of a stage.
template <class Nest, int Stage, int N, bool Exists>
struct Slot {};

template <class Nest, int Stage, int N>
struct Slot<Nest, Stage, N, true> {
  using Own = typename Nest::template site_of_stage<Stage>;
  Values<kept_lanes_t<value_t<typename Own::Node>, N>, Own::width>
      instances[Nest::outline.stages[Stage].capacity];

  /// g++ does not see that a stage which may be skipped is computed before it is read, and would
  /// warn.
  WEFT_HOST_INLINE Slot() {
    constexpr auto stage = Nest::outline.stages[Stage];
    if constexpr (stage.may_rest || stage.may_be_column ||
                  (Nest::outline.has_checks && !stage.is_checked))
      instances[0] = {};
  }
};

template <class Nest, Level Where, int N,
          class = std::make_integer_sequence<int, Nest::outline.stage_count>>
struct Slots;

/// Those of all the stages on one level.
template <class Nest, Level Where, int N, int... Stage>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one stage.
struct Slots<Nest, Where, N, std::integer_sequence<int, Stage...>>
    : Slot<Nest, Stage, N, level_of<Nest, Stage> == Where>... {};

/// What is the same for all the steps of one call.
template <class Nest>
struct Context {
  const Call& call;
  Slots<Nest, Level::top, 1>& top;
  Slots<Nest, Level::scalars, 1>& scalars;
};

enum class Pace : std::uint8_t {
  narrow,
  wide,     ///< All lanes hold data, and no array is a column unless its type says so.
  guessed,  ///< The same, and each stage under the lanes has one instance.
};

/// One turn of the loops that are open, on `N` lanes.
template <class TheNest, int N, Pace ThePace = Pace::narrow>
struct Step {
  using Owner = TheNest;
  static constexpr int lanes = N;
  static constexpr bool is_wide = ThePace != Pace::narrow;
  static constexpr bool is_guessed = ThePace == Pace::guessed;

  Context<TheNest> context;
  /// For each long axis, its index in the first lane.
  index_t index[max_rank + 1];
  Slots<TheNest, Level::lanes, N>* packs = nullptr;
  int count = N;         ///< The lanes that hold data.
  bool is_first = true;  ///< Whether `packs` has no values yet.

  /// Whether a stage is known to have one instance.
  template <int Stage>
  static constexpr bool is_single =
      TheNest::outline.stages[Stage].capacity == 1 ||
      (is_guessed && TheNest::outline.loops[TheNest::outline.stages[Stage].home].lanes != 0);

  template <int Stage>
  [[nodiscard]] WEFT_HOST_INLINE auto& instances() const {
    if constexpr (level_of<TheNest, Stage> == Level::top) {
      return static_cast<Slot<TheNest, Stage, 1, true>&>(context.top).instances;
    } else if constexpr (level_of<TheNest, Stage> == Level::scalars) {
      return static_cast<Slot<TheNest, Stage, 1, true>&>(context.scalars).instances;
    } else {
      return static_cast<Slot<TheNest, Stage, N, true>&>(*packs).instances;
    }
  }

  /// A step at the same indices, on the lanes of `slots`.
  template <Pace Other, int Lanes>
  [[nodiscard]] WEFT_HOST_INLINE Step<TheNest, Lanes, Other> on_lanes(
      Slots<TheNest, Level::lanes, Lanes>& slots) const {
    return {context,
            {0, index[1], index[2], index[3], index[4], index[5], index[6], index[7], index[8]},
            &slots};
  }
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
