// Running each kind of stage, and the two functions that a nest is compiled to.
#pragma once

#include <utility>

#include <weft/engine/cpu/nest/long_fold.hpp>
#include <weft/kernels/cpu/copy.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// A record as the loops of its stage read it. g++ takes work out of a loop far more readily if it
/// follows from local variables, so this is a copy, unless the record is long.
template <int Words, bool MustCopy = false>
struct LocalRecord {
  WEFT_FLATTENED explicit LocalRecord(const Word* record) : words(record) {}
  const Word* words;
};

template <int Words, bool MustCopy>
  requires(Words <= 160 || MustCopy)
struct LocalRecord<Words, MustCopy> {
  WEFT_FLATTENED explicit LocalRecord(const Word* record) {
    WEFT_UNROLLED
    for (int i = 0; i != Words; ++i) words[i] = record[i];
  }
  Word words[Words];
};

/// Computes the values of a store, and then writes them.
template <class S, int Body, class Step>
WEFT_FLATTENED void run_store(const Step& step, const Word* record) {
  using T = typename S::Element;
  constexpr Use use = Step::Owner::outline.uses[Body];
  constexpr Axis lane_axis = Step::Owner::outline.lane_axis(use.loop);
  access_t<T, S::binding, lane_axis, Step> target(step, record[use.offset],
                                                  record + use.offset + 1);
  if constexpr (is_masked_source<typename S::Node::Source>) {
    Combine<S>::template for_each_element<Body>(
        step, record, [&](int i, auto mask, auto x) WEFT_FLATTENED_LAMBDA {
          target.store_where(i, mask, to_memory<T>(x));
        });
  } else {
    Values<Pack<memory_lane_t<T>, Step::lanes>, S::width> values;
    Combine<S>::template for_each_element<Body>(
        step, record,
        [&](int i, auto x) WEFT_FLATTENED_LAMBDA { put(values.at[i], to_memory<T>(x)); });
    if constexpr (Step::is_wide && can_stream<typename Step::Owner>) {
      if (step.context.call.streams) return target.stream(values);
    }
    target.store(values);
  }
}

/// Whether a site is an array whose elements a buffer holds as they are.
template <class S>
concept is_plain_array =
    S::facts.kind == SiteKind::array && S::width == 1 && !half<typename S::Node::value_type>;

/// Fills the buffer of an array that is transposed for a wide step, by the library's own copy.
template <class S, int Number, class Step, int... I>
WEFT_FLATTENED void transpose_rows(const Step& step, const Word* record,
                                   std::integer_sequence<int, I...> /*loops*/) {
  constexpr const Outline& outline = Step::Owner::outline;
  constexpr Stage stage = outline.stages[Number];
  constexpr Axis lane_axis = outline.lane_axis(stage.home);
  constexpr int offset = outline.uses[stage.body].offset;
  constexpr int bytes = sizeof(typename S::Node::value_type);
  using Source = Layout<outline.uses[stage.body].binding, lane_axis>;
  const Word* const strides = record + offset + 1;
  const Word* const buffer = record + stage.buffer_word();
  Step first = step;
  ((first.index[std::integral_constant<Axis, outline.loops[stage.first_loop + I].axis>{}] = 0),
   ...);
  Box box;
  (box.add({static_cast<index_t>(record[first_extent_word + I]),
            static_cast<index_t>(buffer[1 + I]) * Step::lanes,
            Source::template stride_along<outline.loops[stage.first_loop + I].axis>(strides)}),
   ...);
  box.add({Step::lanes, 1, Source::lane_stride(strides)});
  box.copy(step.context.call.own_scratch + buffer[0],
           pointer_at<std::byte>(static_cast<index_t>(record[offset])) +
               Source::offset(first, strides, 0) * bytes,
           bytes);
}

template <class S, int Number, class Step>
WEFT_FLATTENED void fill_buffer(Step& outer, const Word* record) {
  static constexpr Stage stage = Step::Owner::outline.stages[Number];
  static constexpr Axis lane_axis = Step::Owner::outline.lane_axis(stage.inner_loop());
  run_loops<stage.first_loop, stage.inner_loop()>(
      outer, record, [record]<class Inner>(const Inner& step) WEFT_FLATTENED_LAMBDA {
        Buffer<Number, lane_axis, Inner>(step, record + stage.buffer_word())
            .store(value_of<S, stage.body>(step, record));
      });
}

template <class Kept, class X>
WEFT_FLATTENED void keep(Kept& kept, const X& values) {
  constexpr int width = sizeof kept.at / sizeof kept.at[0];
  WEFT_UNROLLED
  for (int i = 0; i != width; ++i) put(kept.at[i], kept_lanes(copy_of(values.at[i])));
}

template <int Number, class Step>
WEFT_FLATTENED void run_instance(Step& step, const Word* record, [[maybe_unused]] Word instance) {
  using S = typename Step::Owner::template site_of_stage<Number>;
  constexpr Stage stage = Step::Owner::outline.stages[Number];
  if constexpr (stage.may_rest) {
    constexpr Axis axis = Step::Owner::outline.loops[stage.home].axis;
    if (record[stage.rest_word()] != 0 &&
        step.index[axis] != range_of<stage.home>(step, record).begin)
      return;
  }
  if constexpr (stage.may_be_column && !Step::is_wide) {
    if (record[stage.rest_word()] != 0 && !step.is_first) return;
  }
  if constexpr (stage.is_buffer && Step::is_wide && is_plain_array<S>) {
    transpose_rows<S, Number>(step, record, std::make_integer_sequence<int, stage.loops>{});
  } else if constexpr (stage.is_buffer) {
    fill_buffer<S, Number>(step, record);
  } else if constexpr (S::facts.kind == SiteKind::store) {
    run_store<S, stage.body>(step, record);
  } else if constexpr (stage.loops != 0) {
    keep(step.template instances<Number>()[instance],
         LongFold<Number, Step>::results(step, LocalRecord<stage.words>(record).words));
  } else {
    keep(step.template instances<Number>()[instance], value_of<S, stage.body>(step, record));
  }
}

/// Computes all the instances of a stage. `around` is the record that has its table.
template <int Number, class Step>
WEFT_FLATTENED void run_stage(Step& step, const Word* around) {
  constexpr Stage stage = Step::Owner::outline.stages[Number];
  if constexpr (Step::Owner::outline.has_checks && !stage.is_checked) {
    if (step.context.call.only_checks) return;
  }
  const Word* const table = around + stage.table;
  if constexpr (Step::template is_single<Number>) {
    run_instance<Number>(step, table + 1, 0);
  } else {
    Word instance = 0;
    do {
      run_instance<Number>(step, table + 1 + instance * stage.words, instance);
    } while (++instance != *table);
  }
}

/// The stages whose home is one loop, in order.
struct StageList {
  int count = 0;
  int numbers[most_stages]{};
};

constexpr StageList stages_in(const Outline& outline, int loop) {
  StageList list;
  for (int place = 0; place != outline.stage_count - 1; ++place) {
    const int number = outline.order[place];
    if (outline.stages[number].home == loop) list.numbers[list.count++] = number;
  }
  return list;
}

template <class Nest, int L>
inline constexpr StageList stages_of = stages_in(Nest::outline, L);

template <int L, class Step, int... I>
WEFT_FLATTENED void run_listed([[maybe_unused]] Step& step, [[maybe_unused]] const Word* record,
                               std::integer_sequence<int, I...> /*places*/) {
  (run_stage<stages_of<typename Step::Owner, L>.numbers[I]>(step, record), ...);
}

template <int L, class Step>
WEFT_FLATTENED void run_stages(Step& step, const Word* record) {
  run_listed<L>(step, record,
                std::make_integer_sequence<int, stages_of<typename Step::Owner, L>.count>{});
  if constexpr (L != 0 && Step::Owner::outline.loops[L].lanes == L) step.is_first = false;
}

template <class Nest>
struct Code {
  using Top = Slots<Nest, Level::top, 1>;

  static WEFT_FLATTENED void inlined_top(const Word* record, const Call& call, Top& top) {
    Slots<Nest, Level::scalars, 1> scalars;
    Step<Nest, 1> step{{call, top, scalars}, {}};
    run_stages<0>(step, record);
  }

  // Flattening reaches into a user's function, so that its packs stay in registers. No store
  // changes the arguments, which the compiler has to be told.
  __attribute__((flatten, noinline)) static void top(const Word* __restrict record,
                                                     const Call& __restrict call) {
    inlined_top(record, call, *static_cast<Top*>(call.top));
  }

  __attribute__((flatten, noinline)) static void loops(const Word* __restrict record,
                                                       const Call& __restrict call) {
    constexpr bool is_masked = has_masked_store<typename Nest::Statement>;
    Call own_call = call;
    inlined_loops(LocalRecord<Nest::outline.stages[0].words, is_masked>(record).words, own_call);
  }

  static WEFT_FLATTENED void inlined_loops([[maybe_unused]] const Word* record,
                                           [[maybe_unused]] const Call& call) {
    constexpr Stage statement = Nest::outline.stages[0];
    if constexpr (statement.loops != 0) {
      Top top = *static_cast<const Top*>(call.top);
      Slots<Nest, Level::scalars, 1> scalars;
      Step<Nest, 1> step{{call, top, scalars}, {}};
      constexpr auto nothing = [](const auto&) WEFT_FLATTENED_LAMBDA {};
      run_loops<statement.first_loop, statement.inner_loop()>(step, record, nothing);
    }
  }
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
