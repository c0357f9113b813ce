// Reading elements by index, and the check of data that guards it.
#pragma once

#include <concepts>
#include <cstring>
#include <type_traits>

#include <weft/kernels/line.hpp>
#include <weft/kernels/ops/check.hpp>

namespace weft::detail {

/// An index counted from the start of an axis. Unchecked, one that is out of range reads element 0.
struct CheckIndex : CheckingOp {
  static constexpr const char* name = "check_index";

  template <std::convertible_to<int> Count, mask_lanes Enabled, integer_lanes V,
            integer_lanes Extent>
  WEFT_INLINE Extent operator()(Count count, Enabled enabled, V index, Extent extent) const {
    if constexpr (V::size > 1) {
      // As unsigned numbers, negative indices are huge too.
      if (all_lanes(bits_as<std::uint64_t>(index) < bits_as<std::uint64_t>(extent))) [[likely]] {
        return bits_as<index_t>(index);
      }
    }
    const Extent from_start =
        bits_as<index_t>(select(index < V(0), index + bits_as<lane_t<V>>(extent), index));
    const auto bad = (from_start < Extent(0)) | (from_start >= extent);
    reject(count, enabled, bad);
    return select(bad, Extent(0), from_start);
  }
};

/// The element of `T` at `line + index * stride`, all in bytes but the index.
template <element T>
struct Gather : Op<Domain::values, Cost::high> {
  static constexpr const char* name = "gather";
  static constexpr bool counts_lanes = true;

  template <integer_lanes V>
  WEFT_INLINE auto operator()(int count, V stride, V line, V index) const {
    using Lanes = Pack<memory_lane_t<T>, V::size>;
    V address = line + index * stride;
    if (count != V::size) {
      // The spare lanes get copies of the first, which raise no floating-point trap of their own.
      address = select(lane_numbers<V>() < V(count), address, V(spill(address).lane[0]));
    }
    auto addresses = spill(address);
    keep_in_memory(addresses);
    const index_t first = addresses.lane[0];
    // Whole rows of a table are the common case.
    if (addresses.lane[V::size - 1] - first == (V::size - 1) * index_t{sizeof(T)} &&
        all_lanes(address == V(first) + lane_numbers<V>() * V(sizeof(T)))) {
      return as_values(Lanes::load(pointer(first)));
    }
    return as_values(Lanes::of_each([&](int i) WEFT_INLINED {
      memory_lane_t<T> value;
      std::memcpy(&value, pointer(addresses.lane[i]), sizeof value);
      return value;
    }));
  }

 private:
  /// Loading a lane takes fewer instructions than extracting it from a register.
  template <int N>
  static WEFT_INLINE void keep_in_memory([[maybe_unused]] LaneArray<index_t, N>& lanes) {
#ifndef __CUDA_ARCH__
    if constexpr (N > 2) asm("" : "+m"(lanes));
#endif
  }

  template <lanes V>
  static WEFT_INLINE auto as_values(V stored) {
    if constexpr (half<T>) {
      return widen_halves<T>(stored);
    } else {
      return Cast<std::conditional_t<std::same_as<T, bool>, bool, lane_t<V>>>{}(stored);
    }
  }

  static WEFT_INLINE const void* pointer(index_t address) {
    // Told nothing of its alignment, nvcc would read an element byte by byte.
    return __builtin_assume_aligned(pointer_at<const void>(address), sizeof(T));
  }
};

}  // namespace weft::detail
