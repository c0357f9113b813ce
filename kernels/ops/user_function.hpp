// A user's functions as operations. They are called on the user's values only, never on padding.
#pragma once

#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

struct UserOp : Op<Domain::values, Cost::high> {
  static constexpr bool counts_lanes = true;
  static constexpr bool holds_function = true;
};

/// Calls `function` once for each element, with arguments of the types `In...`.
template <class Function, element Out, element... In>
struct ScalarFunction : UserOp {
  static constexpr const char* name = "elementwise";
  static constexpr bool is_scalar = true;
  [[no_unique_address]] Function function;

  template <any_lanes... V>
  WEFT_INLINE auto operator()(int count, V... x) const {
    return call_each<(V::size | ...)>(count, spill(stored_lanes(x)).lane...);
  }

 private:
  template <int N>
  WEFT_INLINE auto call_each(int count, const memory_lane_t<In>*... in) const {
    using Lane = memory_lane_t<Out>;
    LaneArray<Lane, N> out;
    if (count == N) {
      // A fixed count lets the compiler vectorise a simple function.
      for (int i = 0; i < N; ++i) {
        out.lane[i] = static_cast<Lane>(function(static_cast<In>(in[i])...));
      }
    } else {
      out = {};
      for (int i = 0; i < count; ++i) {
        out.lane[i] = static_cast<Lane>(function(static_cast<In>(in[i])...));
      }
      for (int i = count; i < N; ++i) out.lane[i] = out.lane[0];
    }
    return load_lanes<Out, N>(out.lane);
  }
};

/// Calls `function` on whole packs, in which copies of the first lane stand in for padding.
template <class Function>
struct PackFunction : UserOp {
  static constexpr const char* name = "elementwise_simd";
  [[no_unique_address]] Function function;

  template <any_lanes... V>
  WEFT_INLINE auto operator()(int count, V... x) const {
    if (count < (V::size | ...)) ((x = without_padding(x, count)), ...);
    return function(x...);
  }

 private:
  template <lanes V>
  static WEFT_INLINE V without_padding(V x, int count) {
    auto array = spill(x);
    for (int i = count; i < V::size; ++i) array.lane[i] = array.lane[0];
    return V::load(array.lane);
  }

  template <mask_lanes M>
  static WEFT_INLINE M without_padding(M x, int count) {
    return {without_padding(x.bits, count)};
  }
};

}  // namespace weft::detail
