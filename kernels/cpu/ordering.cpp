#include <algorithm>
#include <cstddef>
#include <memory>

#include <weft/kernels/cpu/line_order.hpp>
#include <weft/kernels/cpu/ordering.hpp>
#include <weft/kernels/cpu/short_lines.hpp>
#include <weft/kernels/cpu/top_search.hpp>

namespace weft::detail {
namespace cpu_ordering {
namespace {

using Goal = Ordering::Goal;

/// How threads share an ordering, and the memory that each needs.
struct Layout {
  Layout(const Ordering& ordering, int most_threads)
      : is_short(are_short_lines(ordering)),
        is_filtered(ordering.goal == Goal::top && !is_short &&
                    is_worth_filtering(ordering.count, ordering.lines.length)) {
    share(ordering, most_threads);
    if (!is_short) measure(ordering);
  }

  [[nodiscard]] index_t bytes_per_thread() const {
    return work_bytes + strip_bytes + values_bytes + positions_bytes;
  }

  bool is_short;
  bool is_filtered;
  int threads = 1;       ///< Those that take lines of their own.
  int line_threads = 1;  ///< Those that share each line. One of the two counts is 1.
  index_t width = 1;     ///< The lines in a strip, which are side by side and are copied together.
  index_t capacity = 0;  ///< That of each `TopSearch`.
  index_t work_bytes = 0;
  index_t strip_bytes = 0;
  index_t values_bytes = 0;
  index_t positions_bytes = 0;

 private:
  void share(const Ordering& ordering, int most_threads) {
    const double work = is_filtered ? 1 : ordering.is_quantile() ? 6 : 16;
    const index_t lines = ordering.line_count();
    const index_t length = ordering.lines.length;
    const int team = threads_for(work * static_cast<double>(lines * length), most_threads);
    int sharing =
        std::min(threads_for(work * static_cast<double>(length), team), most_line_threads);
    while (is_filtered && !is_worth_filtering(ordering.count, length / sharing)) --sharing;
    // Sharing a line costs about a third more than it saves.
    if (4 * lines < 3 * ceil_div(lines, team) * sharing) {
      line_threads = sharing;
    } else {
      threads = static_cast<int>(std::min<index_t>(team, lines));
    }
  }

  void measure(const Ordering& ordering) {
    const ScanExtents lines = ordering.lines;
    const index_t size = ordering.type.bytes;
    const auto padded = [](index_t bytes) { return round_up(bytes, cache_line); };
    if (is_filtered) {
      capacity = std::max(top_capacity(ordering.count), line_threads * ordering.count);
      work_bytes = padded(3 * capacity * (line_threads == 1 ? 1 : line_threads + 1) * 8);
    } else if (ordering.goal == Goal::top || ordering.is_quantile()) {
      work_bytes = padded(lines.length * (ordering.is_quantile() ? size : 8));
    }
    if (lines.inner == 1) return;
    width = std::min<index_t>(16, ceil_div(lines.inner, ceil_div(threads, lines.outer)));
    strip_bytes = padded(width * lines.length * size);
    if (ordering.goal == Goal::top) values_bytes = padded(width * ordering.count * size);
    if (ordering.goal == Goal::top || ordering.goal == Goal::positions)
      positions_bytes = padded(width * ordering.count * 8);
  }
};

/// Calls `copy(offset in the array, offset in the strip)` for `width` lines of `length`.
template <std::invocable<index_t, index_t> Copy>
void each_in_strip(index_t length, index_t inner, index_t width, const Copy& copy) {
  constexpr index_t rows = 16;
  for (index_t first = 0; first < length; first += rows) {
    const index_t last = std::min(first + rows, length);
    for (index_t line = 0; line != width; ++line) {
      for (index_t i = first; i != last; ++i) copy(i * inner + line, line * length + i);
    }
  }
}

/// What one thread does with lines that are not short.
template <keyed T>
class LongLines {
  using Key = typename OrderKeys<T>::Key;

 public:
  LongLines(const Ordering& ordering, const TopFilter& filter, const Layout& layout,
            std::byte* memory)
      : ordering_(ordering),
        filter_(filter),
        layout_(layout),
        keys_(ordering.type, ordering.is_descending),
        memory_(memory) {}

  void run(Piece strips) const {
    for (index_t strip = strips.first; strip != strips.last; ++strip) {
      if (ordering_.lines.inner == 1) {
        run_line(strip, static_cast<const Key*>(ordering_.from) + strip * ordering_.lines.length,
                 from_offset(static_cast<Key*>(ordering_.values), strip * ordering_.count),
                 from_offset(ordering_.positions, strip * ordering_.count));
      } else {
        const index_t in_plane = ceil_div(ordering_.lines.inner, layout_.width);
        run_strip(strip / in_plane, strip % in_plane * layout_.width);
      }
    }
  }

 private:
  template <class Element>
  static Element* from_offset(Element* array, index_t offset) {
    return array == nullptr ? nullptr : array + offset;
  }

  void run_strip(index_t plane, index_t column) const {
    const index_t length = ordering_.lines.length;
    const index_t inner = ordering_.lines.inner;
    const index_t count = ordering_.count;
    const index_t width = std::min(layout_.width, inner - column);
    std::byte* const copies = memory_ + layout_.work_bytes;
    auto* const strip = reinterpret_cast<Key*>(copies);
    auto* const values =
        reinterpret_cast<Key*>(copies + (layout_.values_bytes == 0 ? 0 : layout_.strip_bytes));
    auto* const positions =
        reinterpret_cast<index_t*>(copies + layout_.strip_bytes + layout_.values_bytes);

    const Key* const from =
        static_cast<const Key*>(ordering_.from) + plane * length * inner + column;
    each_in_strip(length, inner, width,
                  [=](index_t i, index_t j) { strip[j] = bits_at(from + i); });
    for (index_t i = 0; i != width; ++i) {
      run_line(plane * inner + column + i, strip + i * length, values + i * count,
               layout_.positions_bytes == 0 ? nullptr : positions + i * count);
    }
    const index_t start = plane * count * inner + column;
    if (Key* const to = from_offset(static_cast<Key*>(ordering_.values), start))
      each_in_strip(count, inner, width,
                    [=](index_t i, index_t j) { put_bits(to + i, values[j]); });
    if (index_t* const to = from_offset(ordering_.positions, start))
      each_in_strip(count, inner, width, [=](index_t i, index_t j) { to[i] = positions[j]; });
  }

  void run_line(index_t number, const Key* line, Key* values, index_t* positions) const {
    const index_t length = ordering_.lines.length;
    const int threads = layout_.line_threads;
    if (ordering_.goal == Goal::values) {
      ValueSort<T>(keys_, threads).run(line, values, length);
    } else if (ordering_.goal == Goal::positions) {
      PositionSort<T>(keys_, line, length, threads).run(positions);
    } else if (ordering_.goal == Goal::top) {
      std::copy_n(find_top(line), ordering_.count, positions);
      for (index_t i = 0; i != ordering_.count; ++i)
        put_bits(values + i, bits_at(line + positions[i]));
    } else {
      QuantileSearch<T>(ordering_, line, reinterpret_cast<Key*>(memory_), threads).run(number);
    }
  }

  const index_t* find_top(const Key* line) const {
    const index_t length = ordering_.lines.length;
    const int threads = layout_.line_threads;
    auto* const room = reinterpret_cast<index_t*>(memory_);
    const TopSearch<T> whole(ordering_, filter_, line, room, layout_.capacity);
    if (!layout_.is_filtered) {
      PositionSort<T>(keys_, line, length, threads).run(room);
    } else if (threads == 1) {
      whole.run({0, length});
    } else {
      each_share(threads, length, [&](int share, Piece piece) {
        index_t* const own = room + 3 * layout_.capacity * (share + 1);
        TopSearch<T>(ordering_, filter_, line, own, layout_.capacity).run(piece);
        std::copy_n(own, ordering_.count, room + share * ordering_.count);
      });
      whole.keep_best(threads * ordering_.count);
    }
    return room;
  }

  const Ordering& ordering_;
  const TopFilter& filter_;
  const Layout& layout_;
  OrderKeys<T> keys_;
  std::byte* memory_;
};

template <keyed T>
void run_as(const Ordering& ordering, const TopFilter& filter, const Layout& layout) {
  if (layout.is_short) {
    parallel_for(layout.threads, ordering.line_count(), [&](Pieces& pieces) {
      ShortLines<T> lines(ordering);
      while (const auto piece = pieces.take()) lines.run(*piece);
    });
    return;
  }
  // All of it is taken before anything is written.
  const index_t bytes = layout.bytes_per_thread();
  const auto memory = bytes == 0 ? nullptr
                                 : std::make_unique_for_overwrite<std::byte[]>(
                                       static_cast<std::size_t>(layout.threads * bytes));
  const index_t strips = ordering.lines.outer * ceil_div(ordering.lines.inner, layout.width);
  parallel_for(layout.threads, strips, [&](Pieces& pieces) {
    const LongLines<T> lines(ordering, filter, layout, memory.get() + pieces.thread() * bytes);
    while (const auto piece = pieces.take()) lines.run(*piece);
  });
}

auto runner_for(ElementType type) {
  if (type.kind == ElementType::Kind::floating)
    return type.bytes == 4 ? &run_as<float> : &run_as<double>;
  if (type.bytes <= 2) return type.bytes == 1 ? &run_as<std::uint8_t> : &run_as<std::uint16_t>;
  return type.bytes == 4 ? &run_as<std::uint32_t> : &run_as<std::uint64_t>;
}

}  // namespace
}  // namespace cpu_ordering

void run_ordering(const Ordering& ordering, const TopFilter& filter, int most_threads) {
  if (ordering.lines.length == 0) {
    for (index_t line = 0; line != ordering.line_count(); ++line) ordering.put_no_quantile(line);
    return;
  }
  const cpu_ordering::Layout layout(ordering, most_threads);
  cpu_ordering::runner_for(ordering.type)(ordering, filter, layout);
}

OrderingCourse course_of(const Ordering& ordering, int most_threads) {
  const cpu_ordering::Layout layout(ordering, most_threads);
  const char* const method = ordering.type.bytes == 1 ? "counting" : word_sort_name();
  return {layout.is_short ? "a network" : method, layout.threads * layout.line_threads,
          layout.threads * layout.bytes_per_thread()};
}

}  // namespace weft::detail
