// Sorting by the standard library, on the elements themselves, and data that is hard to sort.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test::sorting {

/// Planes of rows, whose columns are the lines.
template <element T>
using Lines = Tensor<T, dyn, dyn, dyn>;

enum class Pattern : char { random, any_bits, few, special, close, rising, falling, equal, comb };

inline constexpr Pattern patterns[] = {Pattern::random,  Pattern::any_bits, Pattern::few,
                                       Pattern::special, Pattern::close,    Pattern::rising,
                                       Pattern::falling, Pattern::equal,    Pattern::comb};

template <element T>
T with_bits(std::uint64_t bits) {
  if constexpr (std::same_as<T, bool>) {
    return bits % 2 == 1;
  } else {
    return std::bit_cast<T>(static_cast<detail::unsigned_t<sizeof(T)>>(bits));
  }
}

/// Both zeros, the ends of the range, and NaNs of both signs with several payloads.
template <element T>
T special_value(std::uint64_t noise) {
  using Limits = std::numeric_limits<T>;
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  const T values[] = {T{},
                      with_bits<T>(sign),
                      with_bits<T>(1),
                      with_bits<T>(sign + 1),
                      with_bits<T>(sign - 1 - noise % 3),
                      with_bits<T>(~(noise % 3)),
                      Limits::max(),
                      Limits::lowest(),
                      Limits::infinity(),
                      static_cast<T>(-Limits::infinity())};
  return values[noise % std::size(values)];
}

template <element T>
T value_in(Pattern pattern, index_t position, std::uint64_t noise) {
  const auto small = [&](std::uint64_t count) { return static_cast<index_t>(noise % count); };
  switch (pattern) {
    case Pattern::random:
      return static_cast<T>(static_cast<T>(small(2000001) - 1000000) / (sizeof(T) < 4 ? 1 : 7));
    case Pattern::any_bits:
      return with_bits<T>(noise);
    case Pattern::few:
      return static_cast<T>(small(5) - 2);
    case Pattern::special:
      return special_value<T>(noise);
    case Pattern::close:  // Far clusters, within which only the lowest bits differ.
      return with_bits<T>((noise >> 62U << (8 * sizeof(T) - 2)) + noise % 61);
    case Pattern::rising:
      return static_cast<T>(position);
    case Pattern::falling:
      return static_cast<T>(-position);
    case Pattern::equal:
      return static_cast<T>(1);
    case Pattern::comb:  // All the large ones are in one of `topk`'s groups.
      return static_cast<T>(position % 64 == 5 ? position : 0);
  }
  return {};
}

template <element T>
Lines<T> lines_of(Pattern pattern, index_t outer, index_t length, index_t inner) {
  std::mt19937_64 noise(static_cast<std::uint64_t>(length + inner));
  Lines<T> lines = empty<T>(outer, length, inner);
  T* const data = lines.data();
  for (index_t i = 0; i != outer * length * inner; ++i)
    data[i] = value_in<T>(pattern, i / inner % length, noise());
  return lines;
}

template <element T>
struct Sorted {
  Lines<T> values;
  Lines<index_t> positions;
};

template <element T>
bool is_less(T a, T b) {
  return a < b || (b != b && a == a);  // NOLINT(misc-redundant-expression)
}

/// The first `count` of each line, in stable order.
template <element T>
Sorted<T> sorted_plainly(const Lines<T>& lines, bool descends, index_t count) {
  const auto [outer, length, inner] = lines.shape().extents();
  Sorted<T> result{empty<T>(outer, count, inner), empty<index_t>(outer, count, inner)};
  std::vector<index_t> order(static_cast<std::size_t>(length));
  for (index_t line = 0; line != outer * inner; ++line) {
    const T* const from = lines.data() + line / inner * length * inner + line % inner;
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.data(), order.data() + length, [&](index_t i, index_t j) {
      const T a = from[(descends ? j : i) * inner];
      const T b = from[(descends ? i : j) * inner];
      return is_less(a, b) || (i < j && !is_less(b, a));
    });
    index_t to = line / inner * count * inner + line % inner;
    for (std::size_t i = 0; std::cmp_less(i, count); ++i, to += inner) {
      result.values.data()[to] = from[order[i] * inner];
      result.positions.data()[to] = order[i];
    }
  }
  return result;
}

template <element T, index_t... A, index_t... B>
bool same_bits(const Tensor<T, A...>& a, const Tensor<T, B...>& b) {
  const auto bytes = static_cast<std::size_t>(a.size()) * sizeof(T);
  return a.shape().extents() == b.shape().extents() &&
         (bytes == 0 || std::memcmp(a.data(), b.data(), bytes) == 0);
}

}  // namespace weft::test::sorting
