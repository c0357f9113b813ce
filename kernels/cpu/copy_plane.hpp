// The copy of one plane, with vector code for each common pair of layouts. Elements of any type
// move as unsigned integers, and only through `memcpy`. `Bytes` is the width of a register.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <utility>

#include <weft/kernels/cpu/copy.hpp>
#include <weft/kernels/simd/instructions.hpp>

namespace weft::detail {

template <class Value>
WEFT_FLATTENED Value read_as(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
WEFT_FLATTENED void write_as(void* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

/// Calls `action(width)` with the largest power of two up to `Most` that is at most `count`, as a
/// type.
template <int Most, class Action>
WEFT_FLATTENED void with_width(index_t count, const Action& action) {
  if constexpr (Most > 1) {
    if (count < Most) return with_width<Most / 2>(count, action);
  }
  action(std::integral_constant<int, Most>{});
}

/// Calls `action(count)` with the count as a type if it is 2, 3 or 4, and says whether it did.
template <class Action>
WEFT_FLATTENED bool with_few(index_t count, const Action& action) {
  if (count == 2) action(std::integral_constant<int, 2>{});
  if (count == 3) action(std::integral_constant<int, 3>{});
  if (count == 4) action(std::integral_constant<int, 4>{});
  return count >= 2 && count <= 4;
}

/// Calls `write(column)` for the pieces of a row. The last overlaps the one before, so that a short
/// row takes two stores.
template <int Width, std::invocable<index_t> Write>
WEFT_FLATTENED void for_each_piece(index_t columns, const Write& write) {
  const index_t last = columns - Width;
  for (index_t column = 0; column < last; column += Width) write(column);
  write(last);
}

template <int Bytes, std::unsigned_integral Unit>
WEFT_FLATTENED void copy_rows(Unit* to, const Unit* from, Box::Axis rows, index_t columns) {
  with_width<Bytes / sizeof(Unit)>(columns, [&](auto width) WEFT_FLATTENED_LAMBDA {
    for (index_t row = 0; row != rows.extent; ++row) {
      for_each_piece<width>(columns, [&](index_t column) WEFT_FLATTENED_LAMBDA {
        vector_t<Unit, width> piece;
        std::memcpy(&piece, from + row * rows.from + column, sizeof piece);
        std::memcpy(to + row * rows.to + column, &piece, sizeof piece);
      });
    }
  });
}

template <int Bytes, std::unsigned_integral Unit>
WEFT_FLATTENED void fill_rows(Unit* to, const Unit* from, Box::Axis rows, index_t columns) {
  with_width<Bytes / sizeof(Unit)>(columns, [&](auto width) WEFT_FLATTENED_LAMBDA {
    for (index_t row = 0; row != rows.extent; ++row) {
      const auto copies = vector_t<Unit, width>{} + read_as<Unit>(from + row * rows.from);
      for_each_piece<width>(columns, [&](index_t column) WEFT_FLATTENED_LAMBDA {
        std::memcpy(to + row * rows.to + column, &copies, sizeof copies);
      });
    }
  });
}

/// Gathers every `Stride`th element; a fixed stride lets the compiler use shuffles.
template <int Stride, std::unsigned_integral Unit>
WEFT_FLATTENED void gather_row(Unit* to, const Unit* from, index_t count) {
#pragma omp simd
  for (index_t i = 0; i < count; ++i) write_as(to + i, read_as<Unit>(from + i * Stride));
}

template <std::unsigned_integral Unit>
WEFT_FLATTENED void copy_strided_row(Unit* to, const Unit* from, Box::Axis axis) {
  if (axis.to == 1) {
    if (axis.from == -1) return gather_row<-1>(to, from, axis.extent);
    if (with_few(axis.from, [&](auto stride) WEFT_FLATTENED_LAMBDA {
          gather_row<stride>(to, from, axis.extent);
        })) {
      return;
    }
  }
#pragma GCC unroll 4
  for (index_t i = 0; i < axis.extent; ++i) {
    write_as(to + i * axis.to, read_as<Unit>(from + i * axis.from));
  }
}

template <std::unsigned_integral Unit>
WEFT_FLATTENED void copy_strided_rows(Unit* to, const Unit* from, Box::Axis rows,
                                      Box::Axis columns) {
  if (columns.extent < 8 && rows.extent > columns.extent) std::swap(rows, columns);
  for (index_t row = 0; row < rows.extent; ++row) {
    copy_strided_row(to + row * rows.to, from + row * rows.from, columns);
  }
}

/// Makes rows of `Count` elements from `Count` consecutive columns, whose starts are `apart`
/// elements from each other.
template <int Count, std::unsigned_integral Unit>
WEFT_FLATTENED void interleave(Unit* to, const Unit* from, index_t apart, index_t rows) {
#pragma omp simd
  for (index_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
    for (int column = 0; column < Count; ++column) {
      write_as(to + row * Count + column, read_as<Unit>(from + column * apart + row));
    }
  }
}

/// The inverse of `interleave`.
template <int Count, std::unsigned_integral Unit>
WEFT_FLATTENED void deinterleave(Unit* to, index_t apart, const Unit* from, index_t rows) {
#pragma omp simd
  for (index_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
    for (int column = 0; column < Count; ++column) {
      write_as(to + column * apart + row, read_as<Unit>(from + row * Count + column));
    }
  }
}

/// Transposes a square of 16-byte rows. Interleaving the two halves of the rows moves one bit of an
/// element's row number into its column number, so one round for each bit exchanges the two.
template <std::unsigned_integral Unit, std::size_t... I>
WEFT_FLATTENED void transpose_square(Unit* to, index_t to_stride, const Unit* from,
                                     index_t from_stride, std::index_sequence<I...> /*rows*/) {
  constexpr std::size_t side = sizeof...(I);
  using Row = vector_t<Unit, side>;
  struct Held {
    Row row;
  };
  const auto low = [](Row a, Row b) WEFT_FLATTENED_LAMBDA {
    return pick_lanes<int{I / 2 + I % 2 * side}...>(a, b);
  };
  const auto high = [](Row a, Row b) WEFT_FLATTENED_LAMBDA {
    return pick_lanes<int{side / 2 + I / 2 + I % 2 * side}...>(a, b);
  };
  std::array<Held, side> rows{Held{read_as<Row>(from + index_t{I} * from_stride)}...};
#pragma GCC unroll 4
  for (std::size_t done = 1; done < side; done *= 2) {
    rows = {Held{I % 2 == 0 ? low(rows[I / 2].row, rows[I / 2 + side / 2].row)
                            : high(rows[I / 2].row, rows[I / 2 + side / 2].row)}...};
  }
  (write_as(to + index_t{I} * to_stride, rows[I].row), ...);
}

/// For a source that is consecutive down its columns. The last squares overlap the ones before.
template <std::unsigned_integral Unit>
WEFT_FLATTENED void transpose_plane(Unit* to, const Unit* from, Box::Axis rows, Box::Axis columns) {
  constexpr index_t side = 16 / sizeof(Unit);
  constexpr index_t per_cache_line = cache_line / sizeof(Unit);
  constexpr index_t ahead = 16;
  if (rows.extent < side || columns.extent < side)
    return copy_strided_rows(to, from, rows, columns);
  for (index_t next_column = 0; next_column < columns.extent; next_column += side) {
    const index_t column = std::min(next_column, columns.extent - side);
    // The source's columns are too short and too far apart for the CPU to prefetch them by itself.
    for (index_t later = column + ahead; later < std::min(column + ahead + side, columns.extent);
         ++later) {
      for (index_t row = 0; row < rows.extent; row += per_cache_line) {
        __builtin_prefetch(from + later * columns.from + row);
      }
    }
    for (index_t next_row = 0; next_row < rows.extent; next_row += side) {
      const index_t row = std::min(next_row, rows.extent - side);
      transpose_square(to + row * rows.to + column, rows.to, from + column * columns.from + row,
                       columns.from, std::make_index_sequence<side>{});
    }
  }
}

/// Copies `rows` by `columns` elements.
template <int Bytes, std::unsigned_integral Unit>
WEFT_FLATTENED void copy_plane(Unit* to, const Unit* from, Box::Axis rows, Box::Axis columns) {
  if (columns.to != 1) return copy_strided_rows(to, from, rows, columns);
  if (columns.from == 1) return copy_rows<Bytes>(to, from, rows, columns.extent);
  if (rows.from == 1 && rows.to == columns.extent &&
      with_few(columns.extent, [&](auto count) WEFT_FLATTENED_LAMBDA {
        interleave<count>(to, from, columns.from, rows.extent);
      })) {
    return;
  }
  if (rows.from == 1 && columns.from == rows.extent &&
      with_few(rows.extent, [&](auto count) WEFT_FLATTENED_LAMBDA {
        deinterleave<count>(to, rows.to, from, columns.extent);
      })) {
    return;
  }
  if (columns.from == 0) return fill_rows<Bytes>(to, from, rows, columns.extent);
  if (rows.from == 1) return transpose_plane(to, from, rows, columns);
  copy_strided_rows(to, from, rows, columns);
}

}  // namespace weft::detail
