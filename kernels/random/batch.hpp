// The words and the parameters of up to 64 draws on the CPU. They lie in memory, where code that is
// compiled once can index them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/kernels/ir/kernel.hpp>
#include <weft/kernels/random/stream.hpp>

#ifndef __CUDA_ARCH__
namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// One value for each lane of a batch.
template <element T>
struct alignas(cache_line) BatchArray {
  T lane[max_batch];
};

/// The lanes that a method takes at once on the CPU: two registers of words, since its chain of
/// dependent instructions is long.
inline constexpr int method_lanes = register_bytes / 2;

/// The lowest `count` bits, for a `count` from 1 to 64.
WEFT_HOST_INLINE std::uint64_t first_lanes(int count) { return ~std::uint64_t{0} >> (64 - count); }

/// `Draws` without their number in the type, so that a sampler is compiled once for all loops. That
/// number is a power of two from `method_lanes` to `max_batch`.
struct DrawBatch {
  Stream stream;
  const std::byte* indices;
  int count;

  [[nodiscard]] WEFT_HOST_INLINE std::uint64_t index(int lane) const {
    if (is_run(indices)) return first_of_run(indices) + static_cast<unsigned>(lane);
    return Pack<std::uint64_t, 1>::load(indices + lane * index_t{sizeof(index_t)}).part[0];
  }

  /// The words of `Planes` planes from `first` on, for `max_batch` lanes. Where a plane is one
  /// register of blocks, two at once keep the multipliers busier.
  template <int Planes>
  __attribute__((noinline)) void fill(BatchArray<std::uint32_t>* planes, unsigned first) const {
    const Stream from = stream.plane(first);
    if (!is_plain_run<max_batch>(indices) || first_of_run(indices) % 4 != 0) {
      for (unsigned k = 0; k != Planes; ++k) {
        any_words<max_batch>(from.plane(k), indices).store(planes + k);
      }
    } else if constexpr (Planes == 1 || max_batch == fewest_block_words) {
      using Blocks = PhiloxBlocks<Planes * max_batch, Planes>;
      Blocks::words(from.key, first_of_run(indices) / 4, from.nonce).store(planes);
    } else {
      for (unsigned k = 0; k != Planes; ++k) fill<1>(planes + k, first + k);
    }
  }
};

/// `draws` as a batch. Only a nest has fewer than `max_batch` lanes; its indices are a run, which
/// may be read past its end.
template <int N>
WEFT_HOST_INLINE DrawBatch as_batch(Draws<N> draws) {
  static_assert(N <= max_batch);
  return {draws.stream, draws.indices, N < method_lanes ? method_lanes : N};
}

/// `Count` consecutive planes of a batch.
template <unsigned Count>
class BatchPlanes {
 public:
  struct Packs {
    Words<method_lanes> plane[Count];
  };

  WEFT_HOST_INLINE void fill(const DrawBatch& batch, unsigned first) {
    constexpr int at_once = Count == 1 ? 1 : 2;
    for (unsigned k = 0; k != Count; k += at_once) batch.fill<at_once>(planes_ + k, first + k);
  }

  /// A pack of each, from lane `first` on.
  [[nodiscard]] WEFT_HOST_INLINE Packs at(int first) const {
    Packs words;
    WEFT_UNROLLED
    for (unsigned k = 0; k != Count; ++k) {
      words.plane[k] = Words<method_lanes>::load(planes_[k].lane + first);
    }
    return words;
  }

 private:
  BatchArray<std::uint32_t> planes_[Count];
};

/// The `Count` parameters of each lane of a batch.
template <element T, std::size_t Count>
class BatchParameters {
 public:
  template <lanes... V>
  WEFT_HOST_INLINE explicit BatchParameters(V... values)
      : are_equal_((is_one_value(values) && ...)) {
    BatchArray<T>* array = arrays_;
    (store_padded(values, *array++), ...);
  }

  /// Whether all lanes have the same ones, as they do from a scalar. One set-up then serves all.
  [[nodiscard]] WEFT_HOST_INLINE bool are_equal() const { return are_equal_; }

  /// One parameter of the `N` lanes from `first` on.
  template <int N = method_lanes>
  [[nodiscard]] WEFT_HOST_INLINE Pack<T, N> at(std::size_t parameter, int first) const {
    return Pack<T, N>::load(arrays_[parameter].lane + first);
  }

  /// The `Method` of the `N` lanes from `first` on.
  template <template <int> class Method, int N = method_lanes>
  [[nodiscard]] WEFT_HOST_INLINE Method<N> method_at(int first) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) WEFT_INLINED {
      return Method<N>(at<N>(I, first)...);
    }(std::make_index_sequence<Count>{});
  }

  /// Those of some lanes, side by side.
  [[nodiscard]] WEFT_HOST_INLINE BatchParameters picked(const int (&lanes)[method_lanes]) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) WEFT_INLINED {
      return BatchParameters(picked(arrays_[I], lanes)...);
    }(std::make_index_sequence<Count>{});
  }

 private:
  template <lanes V>
  static WEFT_HOST_INLINE bool is_one_value(V x) {
    return all_lanes(x == V(x.part[0][0]));
  }

  template <lanes V>
  static WEFT_HOST_INLINE void store_padded(V x, BatchArray<T>& array) {
    for (int i = 0; i < method_lanes; i += V::size) x.store(array.lane + i);
  }

  static WEFT_HOST_INLINE auto picked(const BatchArray<T>& array,
                                      const int (&lanes)[method_lanes]) {
    return Pack<T, method_lanes>::of_each([&](int i) WEFT_INLINED { return array.lane[lanes[i]]; });
  }

  BatchArray<T> arrays_[Count];
  bool are_equal_;
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
#endif
