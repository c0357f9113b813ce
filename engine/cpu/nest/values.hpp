// The value of each use of a site in one step: the straight-line code of a stage.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/engine/cpu/nest/access.hpp>
#include <weft/kernels/cpu/partials.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// The values of the use `U` of the site `S`, in the instance whose record this is.
template <class S, int U, class Step>
WEFT_FLATTENED auto value_of(const Step& step, const Word* record);

/// A fold's result as the elements of its site, which may include a cast.
template <class S, any_lanes V>
WEFT_FLATTENED auto as_result(V x) {
  return Cast<value_t<typename S::Node>>{}(x);
}

template <class S, class Children = typename S::Children>
struct Combine;

/// What the site `S` makes of the values `X` of its children.
template <class S, class... Child>
struct Combine<S, Sites<Child...>> {
  /// The pack of `x` for one element of the short axes, with those of a fold's terms innermost.
  template <class Of, class X>
  static WEFT_FLATTENED auto pick(const X& x, [[maybe_unused]] int element) {
    if constexpr (Of::width == 1) {
      return copy_of(x.at[0]);
    } else {
      const auto& elements = elements_read<Of::binding, S::binding, S::facts.folded>;
      return copy_of(x.at[elements[static_cast<std::size_t>(element)]]);
    }
  }

  /// Calls `take(element, packs...)` for each element of the short axes, with the packs that the
  /// children of the use `U` have for it.
  template <int U, class Step, class Take>
  static WEFT_FLATTENED void for_each_element(const Step& step, const Word* record,
                                              const Take& take) {
    constexpr int first = Step::Owner::outline.uses[U].first_child;
    read_children<first>(step, record, take, std::make_integer_sequence<int, sizeof...(Child)>{});
  }

  template <int First, class Step, int... I>
  static WEFT_FLATTENED auto inlined(const Step& step, const Word* record, const Word* words,
                                     std::integer_sequence<int, I...> /*children*/) {
    if constexpr (S::facts.kind == SiteKind::fold) {
      return fold<Step::lanes>(value_of<Child, First + I>(step, record)...);
    } else if constexpr (S::facts.kind == SiteKind::operation) {
      return operate(step.count, words, value_of<Child, First + I>(step, record)...);
    } else {
      return pass_on(value_of<Child, First + I>(step, record)...);
    }
  }

 private:
  template <int First, class Step, class Take, int... I>
  static WEFT_FLATTENED void read_children(const Step& step, const Word* record, const Take& take,
                                           std::integer_sequence<int, I...> /*children*/) {
    take_each(take, value_of<Child, First + I>(step, record)...);
  }

  template <class Take, class... X>
  static WEFT_FLATTENED void take_each(const Take& take, const X&... x) {
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) take(i, pick<Child>(x, i)...);
  }

  /// The values of the one child, whose short axes may be in another order.
  template <class X>
  static WEFT_FLATTENED auto pass_on(const X& x) {
    Values<std::remove_cvref_t<decltype(x.at[0])>, S::width> values;
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) put(values.at[i], pick<Child>(x, i)...);
    return values;
  }

  template <class... X>
  static WEFT_FLATTENED auto operate(int count, const Word* words, const X&... x) {
    using V = decltype(S::apply(count, words, x.at[0]...));
    if constexpr (S::width == 1) {
      return Values<V, 1>{{S::apply(count, words, x.at[0]...)}};
    } else {
      Values<V, S::width> values;
      WEFT_UNROLLED
      for (int i = 0; i != S::width; ++i)
        put(values.at[i], S::apply(count, words, pick<Child>(x, i)...));
      return values;
    }
  }

  /// A fold over short axes, which is one partial for each result.
  template <int N, class... X>
  static WEFT_FLATTENED auto fold(const X&... x) {
    using R = typename S::Reducer;
    using P = Partials<R, N>;
    constexpr int terms = width_of(S::facts.folded);
    typename P::Partial partials[S::width];
    Values<decltype(result_of<N>(partials[0])), S::width> values;
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) {
      partials[i] = P::empty();
      WEFT_UNROLLED
      for (int term = 0; term != terms; ++term) {
        partials[i] = S::Taken::add(partials[i], typename P::Index(term),
                                    pick<Child>(x, i * terms + term)...);
      }
      values.at[i] = result_of<N>(partials[i]);
    }
    if constexpr (R::can_lose_range && terms > (is_plain_sum<R>() ? 2 : R::safe_terms)) {
      if (P::template is_any_lost<S::width>(partials)) [[unlikely]] {
        mend<N>(values, partials, x...);
      }
    }
    return values;
  }

  /// Whether the partial of a fold is its result, in the same type.
  template <class R>
  static constexpr bool is_plain_sum() {
    return std::same_as<R, SumOf<value_t<typename S::Node>>> && R::adds_floats;
  }

  template <int N, class Partial>
  static WEFT_FLATTENED auto result_of(Partial partial) {
    using R = typename S::Reducer;
    if constexpr (is_plain_sum<R>()) {
      return partial;
    } else if constexpr (requires { R::plain_result(partial); }) {
      return as_result<S>(R::plain_result(partial));
    } else {
      return as_result<S>(
          Partials<R, N>::results(R::to_total(partial, {0, 1}), width_of(S::facts.folded)));
    }
  }

  /// Folds again, with care, the lanes whose partials have left the range.
  template <int N, class Results, class Partial, class... X>
  static WEFT_FLATTENED void mend(Results& values, const Partial* partials, const X&... x) {
    using P = Partials<typename S::Reducer, N>;
    constexpr int terms = width_of(S::facts.folded);
    WEFT_UNROLLED
    for (int i = 0; i != S::width; ++i) {
      typename P::Term each[terms];
      WEFT_UNROLLED
      for (int term = 0; term != terms; ++term) {
        each[term] = S::Taken::term(pick<Child>(x, i * terms + term)...);
      }
      auto careful = as_result<S>(P::careful_results(each, terms));
      auto lost = S::Reducer::is_lost(partials[i]);
      if constexpr (mask_lanes<decltype(careful)>) {
        auto flags = mask_for<typename decltype(careful)::Bits>(lost);
        values.at[i] = (flags & careful) | (!flags & values.at[i]);
      } else {
        values.at[i] = select(mask_for<decltype(careful)>(lost), careful, values.at[i]);
      }
    }
  }
};

/// The values of a stage that has been computed. `words` says of which instance.
template <int Number, Axis LaneAxis, class Step>
WEFT_FLATTENED auto stage_values(const Step& step, [[maybe_unused]] const Word* words) {
  constexpr Stage stage = Step::Owner::outline.stages[Number];
  if constexpr (stage.is_buffer) {
    return Buffer<Number, LaneAxis, Step>(step, words).load();
  } else {
    const auto& kept =
        step.template instances<Number>()[Step::template is_single<Number> ? 0 : *words];
    constexpr int width = sizeof kept.at / sizeof kept.at[0];
    Values<decltype(spread<Step::lanes>(kept.at[0])), width> values;
    WEFT_UNROLLED
    for (int i = 0; i != width; ++i) put(values.at[i], spread<Step::lanes>(copy_of(kept.at[i])));
    return values;
  }
}

template <class S, int U, class Step>
WEFT_FLATTENED auto value_of(const Step& step, const Word* record) {
  constexpr Use use = Step::Owner::outline.uses[U];
  constexpr Axis lane_axis = Step::Owner::outline.lane_axis(use.loop);
  constexpr int source = Step::is_guessed && use.original != 0 ? use.original : U;
  constexpr int offset = Step::Owner::outline.uses[source].offset;
  const Word* const words = record + offset;
  if constexpr (use.stage != 0) {
    return stage_values<use.stage, lane_axis>(step, words);
  } else if constexpr (S::facts.kind == SiteKind::constant) {
    auto lanes = splat_lanes<Step::lanes>(from_word<value_t<typename S::Node>>(*words));
    return Values<decltype(lanes), 1>{{lanes}};
  } else if constexpr (S::facts.kind == SiteKind::array) {
    constexpr Loop loop = Step::Owner::outline.loops[use.loop];
    constexpr Axis row = Step::Owner::outline.loops[loop.parent].axis;
    constexpr AxisSet both = set_of(row) | set_of(lane_axis);
    if constexpr (Step::is_wide && loop.prefetches && (long_axes(use.binding) & both) == both) {
      if (step.context.call.prefetches)
        prefetch_next_row<typename S::Node::value_type, use.binding, lane_axis, row>(step, words);
    }
    return load_array<typename S::Node::value_type, shape_of_t<typename S::Node>, use.binding,
                      lane_axis>(step, words);
  } else if constexpr (S::facts.draws) {
    return load_draws<S::binding>(step, words);
  } else if constexpr (S::facts.kind == SiteKind::offsets) {
    return load_offsets<S::binding, lane_axis>(step, words);
  } else {
    return Combine<S>::template inlined<use.first_child>(step, record, words,
                                                         numbers_of(typename S::Children{}));
  }
}

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
