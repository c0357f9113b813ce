// The vector loops of a reduction. They depend on the reducer alone, not on the tree around it.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/kernels/ir/kernel.hpp>
#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// Folds `count` elements of one row, as `f(row, column, count)`.
template <class F>
concept row_reader = std::invocable<F, index_t, index_t, index_t>;

/// The loops of `Reducer` on `N` lanes, for rows of at least `N` elements.
template <class Reducer, int N>
class FoldLoops {
 public:
  using In = typename Reducer::input_t;
  using Totals = Total<Reducer, N>;

  /// A partial takes this many elements of a row, which is 16 in turn for each lane of four
  /// registers. That keeps a float sum as accurate as a pairwise one.
  static constexpr index_t run_length = index_t{64} * N;
  /// The last run of a row also takes what would be too little for one more.
  static constexpr index_t longest_run = run_length + index_t{4} * N;

  /// Each row into its own total.
  __attribute__((flatten)) static void along(const FoldPlane& plane) {
    const auto runs = [&plane](index_t row, index_t column, index_t count) {
      if (plane.prefetch != nullptr) plane.prefetch->issue(count / (index_t{4} * N));
      return fold_run(element_at(plane, row, column), count);
    };
    const StoredRuns careful{plane.values, plane.pitch};
    if (has_long_rows(plane)) {
      along_long_rows(plane, runs, careful);
      return;
    }
    for (index_t first = 0; first < plane.rows; first += N) {
      const index_t rows = plane.rows - first < N ? plane.rows - first : N;
      Partial partials[N];
      index_t row = 0;
      do {
        partials[row] = runs(first + row, 0, plane.columns);
      } while (++row != rows);
      add_short_rows(plane, first, rows, partials, careful);
    }
  }

  /// Whether a row is more than one partial may take.
  static WEFT_HOST_INLINE bool has_long_rows(const FoldPlane& plane) {
    return plane.columns >= longest_run;
  }

  /// Folds such rows. `runs(row, column, count)` gives the partial of some elements of one, and
  /// `careful` their `careful_run`, for where that partial is lost.
  template <row_reader Runs, row_reader Careful>
  static WEFT_HOST_INLINE void along_long_rows(const FoldPlane plane, const Runs& runs,
                                               const Careful& careful) {
    for (index_t row = 0; row != plane.rows; ++row) along_long_row(plane, row, runs, careful);
  }

  /// Adds up to `N` rows from their partials, for which there is room for `N`. Halving them in
  /// pairs leaves one row in each lane.
  template <class P, row_reader Careful>
  static WEFT_HOST_INLINE void add_short_rows(const FoldPlane& plane, index_t first, index_t rows,
                                              P* partials, const Careful& careful) {
    for (index_t row = rows; row < N; ++row) partials[row] = partials[0];
    const auto again = [&](auto...) { return careful_rows(careful, first, rows, plane.columns); };
    add_totals(plane, first, rows,
               totals_of(halve<N>(partials), {plane.position, plane.position_stride}, again));
  }

  /// Adds each lane of `totals` to its own total, from `first` on, but to no more than `count`.
  static WEFT_HOST_INLINE void add_totals(const FoldPlane& plane, index_t first, index_t count,
                                          Totals totals) {
    if (count >= N) {
      store_total(plane, first, Reducer::accumulate(load_total(plane, first), totals));
    } else if (count > 0) {
      add_lanes(plane, first, totals, count);
    }
  }

  /// Each column into its own total.
  static void across(const FoldPlane& plane) {
    for (index_t row = 0; row < plane.rows; row += rows_at_once) {
      const index_t rows = plane.rows - row < rows_at_once ? plane.rows - row : rows_at_once;
      // The last pack may overlap the one before. It is computed first, from the same old totals.
      const index_t last = plane.columns - N;
      const Totals ending = across_rows(plane, row, rows, last);
      for (index_t column = 0; column < last; column += N) {
        store_total(plane, column, across_rows(plane, row, rows, column));
      }
      store_total(plane, last, ending);
    }
  }

  /// Adds `count` other totals to those of `plane`.
  static void merge(const FoldPlane& plane, const FoldPlane& other, index_t count) {
    for (index_t i = 0; i != count; i += N) {
      store_total(plane, i, Reducer::accumulate(load_total(plane, i), load_total(other, i)));
    }
  }

  /// Turns the first `count` totals of `plane`, each of `elements` elements, into results.
  static void finish(const FoldPlane& plane, index_t count, index_t elements) {
    index_t at = 0;
    for (; at + N <= count; at += N) finish_totals(plane, at, elements);
    for (; at != count; ++at) Single::finish_totals(plane, at, elements);
  }

  /// The totals of `count` consecutive elements, spread over the lanes. It uses no partial, so no
  /// step leaves the range.
  __attribute__((noinline)) static Totals careful_run(const std::byte* run, index_t count) {
    const Totals whole = careful_columns(run, N, count / N);
    if (count % N == 0) return whole;
    return Reducer::accumulate(whole, Reducer::single_total(last_values(run, count)));
  }

  /// The same for `N` columns of some rows.
  __attribute__((noinline)) static Totals careful_columns(const std::byte* values, index_t pitch,
                                                          index_t rows) {
    Totals totals = empty_totals();
    for (index_t row = 0; row != rows; ++row) {
      const V next = load_values(values + row * pitch * index_t{sizeof(In)});
      totals = Reducer::accumulate(totals, Reducer::single_total(next));
    }
    return totals;
  }

 private:
  using V = Pack<typename Reducer::partial_t, N>;
  using Index = Pack<signed_t<sizeof(lane_t<V>)>, N>;
  using Partial = decltype(Reducer::start(V{}, Index{}));
  using Single = FoldLoops<Reducer, 1>;
  static constexpr index_t result_bytes = sizeof(typename Reducer::result_t);
  static constexpr index_t extra_bytes = sizeof(typename Reducer::extra_t);

  /// A partial of `across` takes this many rows.
  static constexpr index_t rows_at_once = 8;

  /// The careful reader of rows that are in memory.
  struct StoredRuns {
    const std::byte* values;
    index_t pitch;

    Totals operator()(index_t row, index_t column, index_t count) const {
      return careful_run(values + (row * pitch + column) * index_t{sizeof(In)}, count);
    }
  };

  static WEFT_HOST_INLINE Totals empty_totals() {
    return {decltype(Totals::result)(Reducer::empty_result),
            decltype(Totals::extra)(Reducer::empty_extra)};
  }

  /// `partial` as totals, with those of `careful()` in the lanes that are lost.
  template <class Careful>
  static WEFT_HOST_INLINE Totals totals_of(Partial partial, Positions positions,
                                           [[maybe_unused]] const Careful& careful) {
    if constexpr (Reducer::can_lose_range) {
      if (const auto lost = Reducer::is_lost(partial); any_lane(lost)) [[unlikely]] {
        return select_totals(lost, careful(), Reducer::to_total(partial, positions));
      }
    }
    return Reducer::to_total(partial, positions);
  }

  /// The careful totals of up to `N` short rows, one in each lane.
  template <row_reader Careful>
  __attribute__((noinline)) static Totals careful_rows(Careful careful, index_t first, index_t rows,
                                                       index_t columns) {
    auto results = spill(empty_totals().result);
    auto extras = spill(empty_totals().extra);
    const FoldPlane lanes{.results = reinterpret_cast<std::byte*>(results.lane),
                          .extras = reinterpret_cast<std::byte*>(extras.lane)};
    for (index_t row = 0; row != rows; ++row) {
      add_to_one(lanes, row, careful(first + row, 0, columns));
    }
    return load_total(lanes, 0);
  }

  static WEFT_HOST_INLINE const std::byte* element_at(const FoldPlane& plane, index_t row,
                                                      index_t column) {
    return plane.values + (row * plane.pitch + column) * index_t{sizeof(In)};
  }

  static WEFT_HOST_INLINE V load_values(const std::byte* from) {
    return convert<lane_t<V>>(load_lanes<In, N>(from));
  }

  static WEFT_HOST_INLINE Partial start_at(const std::byte* run, index_t column) {
    return Reducer::start(load_values(run + column * index_t{sizeof(In)}),
                          lane_numbers<Index>() + Index(column));
  }

  /// The partial of `count` consecutive elements, spread over the lanes.
  static WEFT_HOST_INLINE Partial fold_run(const std::byte* run, index_t count) {
    Partial a = start_at(run, 0);
    index_t done = N;
    if (count >= index_t{4} * N) {
      Partial b = start_at(run, N);
      Partial c = start_at(run, index_t{2} * N);
      Partial d = start_at(run, index_t{3} * N);
      for (done *= 4; done + index_t{4} * N <= count; done += index_t{4} * N) {
        a = Reducer::append(a, start_at(run, done));
        b = Reducer::append(b, start_at(run, done + N));
        c = Reducer::append(c, start_at(run, done + index_t{2} * N));
        d = Reducer::append(d, start_at(run, done + index_t{3} * N));
      }
      a = Reducer::merge(Reducer::merge(a, b), Reducer::merge(c, d));
    }
    for (; done + N <= count; done += N) a = Reducer::append(a, start_at(run, done));
    if (done == count) return a;
    if constexpr (Reducer::has_neutral) {
      return Reducer::append(
          a, Reducer::start(last_values(run, count), lane_numbers<Index>() + Index(count - N)));
    } else {
      const V values = load_values(run + (count - N) * index_t{sizeof(In)});
      return Reducer::append(a, Reducer::start_where(!repeats(count), values));
    }
  }

  /// Set in the lanes of the last pack of a run that the pack before it has too.
  static WEFT_HOST_INLINE auto repeats(index_t count) {
    return lane_numbers<Index>() < Index(N - count % N);
  }

  /// The pack that ends a run. The lanes that repeat are made neutral.
  static WEFT_HOST_INLINE V last_values(const std::byte* run, index_t count) {
    const V values = load_values(run + (count - N) * index_t{sizeof(In)});
    return select(repeats(count), V(Reducer::neutral), values);
  }

  template <row_reader Runs, row_reader Careful>
  static WEFT_HOST_INLINE void along_long_row(const FoldPlane& plane, index_t row, const Runs& runs,
                                              const Careful& careful) {
    Totals totals = empty_totals();
    for (index_t column = 0; column != plane.columns;) {
      const index_t rest = plane.columns - column;
      const index_t count = rest < longest_run ? rest : run_length;
      const Positions positions{plane.position + column * plane.position_stride,
                                plane.position_stride};
      const Partial partial = runs(row, column, count);
      Totals run = Reducer::to_total(partial, positions);
      if constexpr (Reducer::can_lose_range) {
        // Every lane is replaced, since the two ways may spread a run's last elements differently.
        if (any_lane(Reducer::is_lost(partial))) [[unlikely]] {
          run = careful(row, column, count);
        }
      }
      totals = Reducer::accumulate(totals, run);
      column += count;
    }
    add_to_one(plane, row, totals);
  }

  template <int Count>
  static WEFT_HOST_INLINE Partial merge_halves(const Partial& a, const Partial& b) {
    return Reducer::merge(half_of_each<false, Count>(a, b), half_of_each<true, Count>(a, b));
  }

  template <int Count>
  static WEFT_HOST_INLINE Partial halve(const Partial* partials) {
    if constexpr (Count == 1) {
      return *partials;
    } else if constexpr (Count == 2) {
      return merge_halves<Count>(partials[0], partials[1]);
    } else {
      return merge_halves<Count>(halve<Count / 2>(partials),
                                 halve<Count / 2>(partials + Count / 2));
    }
  }

  /// The totals of `N` columns, with some rows added.
  static WEFT_HOST_INLINE Totals across_rows(const FoldPlane& plane, index_t first, index_t rows,
                                             index_t column) {
    const auto start_row = [&](index_t row) {
      return Reducer::start(load_values(element_at(plane, first + row, column)), Index(row));
    };
    Partial partial = start_row(0);
    if (rows == rows_at_once) {
#ifndef __CUDACC__
#pragma GCC unroll 8
#endif
      for (index_t row = 1; row != rows_at_once; ++row) {
        partial = Reducer::append(partial, start_row(row));
      }
    } else {
      for (index_t row = 1; row != rows; ++row) partial = Reducer::append(partial, start_row(row));
    }
    const Positions positions{plane.position + first * plane.position_stride,
                              plane.position_stride};
    const auto again = [&](auto...) {
      return careful_columns(element_at(plane, first, column), plane.pitch, rows);
    };
    return Reducer::accumulate(load_total(plane, column), totals_of(partial, positions, again));
  }

  static WEFT_HOST_INLINE void finish_totals(const FoldPlane& plane, index_t at, index_t elements) {
    Reducer::finish(load_total(plane, at), elements).store(plane.results + at * result_bytes);
  }

  static WEFT_HOST_INLINE Totals load_total(const FoldPlane& plane, index_t at) {
    Totals totals{decltype(Totals::result)::load(plane.results + at * result_bytes), {}};
    if constexpr (Reducer::has_extra) {
      totals.extra = decltype(Totals::extra)::load(plane.extras + at * extra_bytes);
    }
    return totals;
  }

  static WEFT_HOST_INLINE void store_total(const FoldPlane& plane, index_t at, Totals totals) {
    totals.result.store(plane.results + at * result_bytes);
    if constexpr (Reducer::has_extra) totals.extra.store(plane.extras + at * extra_bytes);
  }

  /// Lane `i` of `totals`.
  static WEFT_HOST_INLINE Total<Reducer, 1> lane_of(const Totals& totals, index_t i) {
    using One = Total<Reducer, 1>;
    return {decltype(One::result)(spill(totals.result).lane[i]),
            decltype(One::extra)(spill(totals.extra).lane[i])};
  }

  /// Adds the first `count` lanes to the totals from `at` on, and touches no others.
  __attribute__((noinline)) static void add_lanes(const FoldPlane& plane, index_t at, Totals totals,
                                                  index_t count) {
    for (index_t i = 0; i != count; ++i) {
      Single::store_total(
          plane, at + i,
          Reducer::accumulate(Single::load_total(plane, at + i), lane_of(totals, i)));
    }
  }

  /// Adds all the lanes to the one total `at`.
  __attribute__((noinline)) static void add_to_one(const FoldPlane& plane, index_t at,
                                                   Totals totals) {
    Total<Reducer, 1> total = Single::load_total(plane, at);
    for (index_t i = 0; i != N; ++i) total = Reducer::accumulate(total, lane_of(totals, i));
    Single::store_total(plane, at, total);
  }

  template <class Other, int M>
  friend class FoldLoops;
};

template <class Reducer>
struct FoldDispatch {
  static constexpr int lanes = register_bytes / sizeof(typename Reducer::partial_t);
#ifdef __CUDA_ARCH__
  using Vector = FoldLoops<Reducer, 1>;
#else
  using Vector = FoldLoops<Reducer, lanes>;
#endif
  using Single = FoldLoops<Reducer, 1>;

  // A plane has short rows only if all of its tile's axes are short.
  static void along(const FoldPlane& plane) {
    plane.columns < lanes ? Single::along(plane) : Vector::along(plane);
  }
  static void across(const FoldPlane& plane) {
    plane.columns < lanes ? Single::across(plane) : Vector::across(plane);
  }

  static constexpr auto finisher() -> decltype(FoldKernel::finish) {
    if constexpr (Reducer::has_finish) {
      return &Vector::finish;
    } else {
      return nullptr;
    }
  }
};

/// The kernels of `Reducer`.
template <class Reducer>
inline constexpr FoldKernel fold_kernel{.along = &FoldDispatch<Reducer>::along,
                                        .across = &FoldDispatch<Reducer>::across,
                                        .merge = &FoldLoops<Reducer, 1>::merge,
                                        .finish = FoldDispatch<Reducer>::finisher(),
                                        .lanes = FoldDispatch<Reducer>::lanes,
                                        .result = element_type_of<typename Reducer::result_t>,
                                        .extra = element_type_of<typename Reducer::extra_t>,
                                        .has_extra = Reducer::has_extra,
                                        .has_positions = Reducer::has_positions,
                                        .empty_result = &Reducer::empty_result,
                                        .empty_extra = &Reducer::empty_extra,
                                        .name = Reducer::name};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
