// The product of two small matrices with static extents, as straight-line vector code.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include <weft/kernels/cpu/matmul_kernel.hpp>

namespace weft::detail::products::inline WEFT_PACK_NAMESPACE {

/// A matrix with its strides.
template <element T>
struct Strided {
  T* data;
  index_t row;
  index_t column;

  [[nodiscard]] T& operator()(index_t i, index_t j) const { return data[i * row + j * column]; }
};

/// `c = a b`, of `M` by `K` and `K` by `N` elements. All is read before anything is written, so the
/// three may overlap.
template <element T, index_t M, index_t N, index_t K>
class Unrolled {
  /// Rows of 16 bytes share a register, if those of `a` are as long: shuffles then stay within
  /// them. g++ 12 would fill a register of 64 bytes by way of the stack.
  static constexpr bool shares_registers = N * sizeof(T) == 16 && K == N;
  static constexpr int width = usable_lanes<T>(
      shares_registers ? std::min<int>(M * N & -(M * N), std::min(register_bytes, 32) / sizeof(T))
                       : N & -N);
  using V = Pack<T, width>;

 public:
  static constexpr int lanes = V::part_lanes;

  /// It is not inlined, so that a statement around it is small enough to be.
  __attribute__((noinline)) static void on_dense(const T* a, const T* b, T* c) {
    [&]<int... I>(std::integer_sequence<int, I...>) WEFT_INLINED {
      [&](auto... total)
          WEFT_INLINED { (total.store(c + I * width), ...); }(total_at(a, b, I * width)...);
    }(std::make_integer_sequence<int, M * N / width>{});
  }

  static void on_strided(Strided<T> a, Strided<T> b, Strided<T> c) {
    T left[M * K];
    T right[K * N];
    T result[M * N];
    for (index_t i = 0; i != M * K; ++i) left[i] = a(i / K, i % K);
    for (index_t i = 0; i != K * N; ++i) right[i] = b(i / N, i % N);
    on_dense(left, right, result);
    for (index_t i = 0; i != M * N; ++i) c(i / N, i % N) = result[i];
  }

 private:
  /// What term `Term` multiplies for the elements of several rows.
  template <int Term, int... Lane>
  static WEFT_HOST_INLINE V plus_term(V total, const T* rows, const T* b,
                                      std::integer_sequence<int, Lane...> /*lanes*/) {
    vector_t<T, width> left;
    vector_t<T, N> row;
    std::memcpy(&left, rows, sizeof left);
    std::memcpy(&row, b + Term * N, sizeof row);
    left = pick_lanes<(Lane / N * N + Term)...>(left, left);
    vector_t<T, width> right{row[Lane % N]...};
    return plus_product(total, V::load(&left), V::load(&right));
  }

  /// The elements of the result from number `first` on.
  static WEFT_HOST_INLINE V total_at(const T* a, const T* b, index_t first) {
    V total(0);
    if constexpr (width > N) {
      [&]<int... Term>(std::integer_sequence<int, Term...>) WEFT_INLINED {
        ((total = plus_term<Term>(total, a + first, b, std::make_integer_sequence<int, width>{})),
         ...);
      }(std::make_integer_sequence<int, K>{});
    } else {
      WEFT_UNROLLED
      for (index_t term = 0; term != K; ++term)
        total = plus_product(total, V(a[first / N * K + term]), V::load(b + term * N + first % N));
    }
    return total;
  }
};

}  // namespace weft::detail::products::inline WEFT_PACK_NAMESPACE
