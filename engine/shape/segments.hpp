// An axis that is made of runs of other axes, as after a concatenation, a padding or a roll.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <weft/engine/shape/shape.hpp>

namespace weft {

/// What `pad` puts beyond the ends of an axis that holds `a b c d`.
enum class Pad : std::uint8_t {
  edge,     ///< `a a | a b c d | d d`
  reflect,  ///< `c b | a b c d | c b`
  wrap,     ///< `c d | a b c d | a b`
};

namespace detail {

/// The indices from `first` up to `last` read `start`, `start + step`, ... of one source.
struct Segment {
  index_t first = 0;
  index_t last = 0;
  index_t start = 0;
  index_t step = 0;
  std::size_t source = 0;

  friend bool operator==(const Segment&, const Segment&) = default;
};

/// The segments of an axis, in order. The place where two of them meet is a seam.
class Segments {
 public:
  /// Adds `length` more indices. Throws `ShapeError` if their total overflows.
  void append(index_t length, std::size_t source, index_t start = 0, index_t step = 1);

  [[nodiscard]] index_t extent() const { return list_.empty() ? 0 : list_.back().last; }

  /// The segment that holds `index`; an empty one if there is none.
  [[nodiscard]] Segment at(index_t index) const;

  friend bool operator==(const Segments& a, const Segments& b) { return a.list_ == b.list_; }

 private:
  std::vector<Segment> list_;
};

/// An axis whose elements have moved `shift` places on, round its end.
Segments rolled_segments(index_t extent, index_t shift);

/// An axis that is `times` as long: all of it over again, or else each of its elements.
Segments repeated_segments(index_t extent, index_t times, bool repeats_whole);

/// The widths that `pad` adds to one axis.
struct Widths {
  Widths() = default;
  template <extent A, extent B>
  Widths(A first, B second) : before(to_index(first)), after(to_index(second)) {}

  index_t before = 0;
  index_t after = 0;
};

/// Throws a `ShapeError` unless `pad` has this many pairs of widths for as many axes.
void check_width_count(Extents extents, std::size_t count);

/// Source 0 between two runs of source 1. Throws `ValueError` for a negative width.
Segments padded_segments(Extents extents, std::size_t axis, Widths widths);

/// Source 0, continued by `mode`. Also throws `ShapeError` if there is nothing to continue.
Segments padded_segments(Extents extents, std::size_t axis, Widths widths, Pad mode);

/// Throws a `ShapeError` unless operand `number` of `operation` has the extents of the first, along
/// all axes but `axis`. That may be -1, for none.
void check_joinable(const char* operation, Extents first, Extents other, std::size_t number,
                    index_t axis);

[[noreturn]] void throw_nothing_to_join(const char* operation);

}  // namespace detail
}  // namespace weft
