// The CPU's loops for a `Scatter`.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <weft/kernels/cpu/scatter.hpp>
#include <weft/kernels/line.hpp>
#include <weft/kernels/ops/scatter.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// Reads positions of the type `Index`, and remembers whether all were in range.
template <integer Index>
struct PositionReader {
  index_t extent;
  index_t wrap;
  bool in_range = true;

  /// As it is stored. A negative one is huge.
  static WEFT_HOST_INLINE std::uint64_t raw(const std::byte* from) {
    Index index;
    std::memcpy(&index, from, sizeof index);
    return static_cast<std::uint64_t>(static_cast<resized_t<Index, 8>>(index));
  }

  /// Counted from the start of its line; 0 if it is out of range.
  WEFT_HOST_INLINE index_t operator()(const std::byte* from) {
    std::uint64_t position = raw(from);
    if (position >= static_cast<std::uint64_t>(extent)) [[unlikely]] {
      if constexpr (std::is_signed_v<Index>) position += static_cast<std::uint64_t>(wrap);
      if (position >= static_cast<std::uint64_t>(extent)) {
        in_range = false;
        position = 0;
      }
    }
    return static_cast<index_t>(position);
  }
};

/// How many of `count` consecutive positions, from the first, are sure to lie in [0, extent).
template <integer Index>
index_t plain_positions([[maybe_unused]] const std::byte* from, [[maybe_unused]] index_t count,
                        [[maybe_unused]] index_t extent) {
  index_t done = 0;
#ifndef __CUDA_ARCH__
  using Bits = std::make_unsigned_t<Index>;
  using V = Pack<Bits, 128 / sizeof(Index) < 32 ? 128 / sizeof(Index) : 32>;
  constexpr index_t greatest = std::numeric_limits<signed_t<sizeof(Index)>>::max();
  const V last(static_cast<Bits>(extent <= greatest ? extent - 1 : greatest));
  for (; count - done >= V::size; done += V::size) {
    if (!all_lanes(V::load(from + done * index_t{sizeof(Index)}) <= last)) break;
  }
#endif
  return done;
}

/// The `ScatterKernel` that only checks.
template <integer Index>
bool check_positions(const Scatter& scatter, ScatterArrays at) {
  const ScatterAxis rows = scatter.axes[max_rank - 2];
  const ScatterAxis columns = scatter.axes[max_rank - 1];
  PositionReader<Index> read{scatter.line_extent, scatter.wrap};
  for (index_t row = 0; row != rows.extent; ++row) {
    const std::byte* const from = at.positions + row * rows.positions;
    index_t i = columns.positions == index_t{sizeof(Index)}
                    ? plain_positions<Index>(from, columns.extent, read.extent)
                    : 0;
    for (; i != columns.extent; ++i) read(from + i * columns.positions);
  }
  return read.in_range;
}

/// The `ScatterKernel` that counts. Its destination has an `index_t` for each hash of a position.
template <integer Index>
bool tally_positions(const Scatter& scatter, ScatterArrays at) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const ScatterAxis rows = scatter.axes[max_rank - 2];
  const ScatterAxis columns = scatter.axes[max_rank - 1];
  auto* const tallies = reinterpret_cast<index_t*>(at.to);
  PositionReader<Index> read{scatter.line_extent, scatter.wrap};
  for (index_t row = 0; row != rows.extent; ++row) {
    const std::byte* const from = at.positions + row * rows.positions;
    for (index_t i = 0; i != columns.extent; ++i) {
      const auto position = static_cast<std::uint64_t>(read(from + i * columns.positions));
      ++tallies[position * golden_ratio >> (64U - scatter_tally_bits)];
    }
  }
  return read.in_range;
}

/// The `ScatterKernel` that combines values of `From` into elements of `To`. If it `CopiesLines`,
/// the positions also index the values.
template <class Combine, element To, element From, integer Index, bool CopiesLines = false>
class ScatterLoops {
 public:
  static bool run(const Scatter& scatter, ScatterArrays at) {
    const ScatterAxis rows = scatter.axes[max_rank - 2];
    const ScatterAxis columns = scatter.axes[max_rank - 1];
    const ScatterAxis line{.to = scatter.line_stride,
                           .values = CopiesLines ? scatter.value_line_stride : 0};
    PositionReader<Index> read{scatter.line_extent, scatter.wrap};
    for (index_t row = 0; row != rows.extent; ++row) {
      const ScatterArrays start = at.advanced(rows, row);
      if (columns.positions == 0) {
        whole_row(start.advanced(line, read(start.positions)), columns);
      } else {
        one_by_one(start, columns, line, read);
      }
    }
    return read.in_range;
  }

 private:
#ifdef __CUDA_ARCH__
  static constexpr int lanes = 1;  // nvcc also reads this for the device, which has no vectors.
#else
  static constexpr int lanes = 8;
#endif
  static constexpr index_t cached_bytes = 1 << 18;

  /// Values that have one position.
  static WEFT_HOST_INLINE void whole_row(ScatterArrays at, ScatterAxis columns) {
    constexpr ScatterAxis dense{.to = sizeof(To), .values = sizeof(From)};
    index_t done = 0;
    if (columns.to == dense.to && columns.values == dense.values) {
      for (; columns.extent - done >= lanes; done += lanes)
        combine<lanes>(at.advanced(dense, done));
    }
    for (; done != columns.extent; ++done) combine<1>(at.advanced(columns, done));
  }

  /// Values that have a position each.
  static WEFT_HOST_INLINE void one_by_one(ScatterArrays at, ScatterAxis columns, ScatterAxis line,
                                          PositionReader<Index>& read) {
    index_t done = 0;
    if constexpr (!CopiesLines) {
      if (columns.to == 0 && columns.positions == sizeof(Index) && line.to == sizeof(To)) {
        done = read.extent * line.to > cached_bytes ? into_dense_line<true>(at, columns, read)
                                                    : into_dense_line<false>(at, columns, read);
      }
    }
    for (; done != columns.extent; ++done) {
      const ScatterArrays own = at.advanced(columns, done);
      combine<1>(own.advanced(line, read(own.positions)));
    }
  }

  /// The usual case of that. It leaves the last few, and says how many it has done.
  template <bool Prefetches>
  static WEFT_HOST_INLINE index_t into_dense_line(ScatterArrays at, ScatterAxis columns,
                                                  PositionReader<Index>& read) {
    constexpr index_t group = 4;
    constexpr index_t ahead = Prefetches ? 32 : 0;
    const ScatterAxis along{.positions = sizeof(Index), .values = columns.values};
    index_t done = 0;
    for (; done + group + ahead <= columns.extent; done += group) {
      WEFT_UNROLLED
      for (index_t i = 0; i != group; ++i, at = at.advanced(along, 1)) {
        if constexpr (Prefetches) {
          // That position is not checked yet, but a prefetch may miss the array.
          const auto later = read.raw(at.positions + ahead * along.positions);
          const auto address = reinterpret_cast<std::uintptr_t>(at.to) + later * sizeof(To);
          __builtin_prefetch(pointer_at<const void>(static_cast<index_t>(address)), 1);
        }
        combine<1>(at.advanced({.to = sizeof(To)}, read(at.positions)));
      }
    }
    return done;
  }

  template <int N>
  static WEFT_HOST_INLINE void combine(ScatterArrays at) {
    combine_into<Combine, To, From, N>(at.to, at.values);
  }
};

/// The kernels that combine values of `Value` into elements of `T`.
template <class Combine, element T, element Value, integer Index>
ScatterKernels scatter_kernels() {
  using Bin = bin_t<Combine, T>;
  ScatterKernels kernels{
      .check = &check_positions<Index>, .element_bytes = sizeof(T), .bin_bytes = sizeof(Bin)};
  if constexpr (!half<T> || half<Bin>) {
    using Bits = unsigned_t<sizeof(T)>;
    kernels.copy = &ScatterLoops<Replace, Bits, Bits, Index, true>::run;
    kernels.direct = &ScatterLoops<Combine, T, Value, Index>::run;
  }
  if constexpr (!std::same_as<Bin, T>) {
    kernels.into_bins = &ScatterLoops<Combine, Bin, Value, Index>::run;
    kernels.load_bins = &ScatterLoops<Replace, Bin, T, Index, true>::run;
    kernels.store_bins = &ScatterLoops<Replace, T, Bin, Index, true>::run;
    kernels.tally = &tally_positions<Index>;
  }
  return kernels;
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
