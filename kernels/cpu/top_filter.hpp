// The vector loops of `topk`.
#pragma once

#include <cstdint>

#include <weft/kernels/cpu/ordering.hpp>
#include <weft/kernels/simd/pack.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// It compares keys and not floats, so it needs no case for NaN, and no floating-point mode
/// matters.
template <keyed T>
class TopFilterKernel {
 public:
  static constexpr TopFilter filter() { return {&find_least, &collect}; }

 private:
  using Keys = OrderKeys<T>;
  using Key = typename Keys::Key;
  /// Keys with their top bit inverted, since x86 compares signed lanes.
  using Lane = signed_t<sizeof(T)>;
  static constexpr int lanes = register_bytes / int{sizeof(T)};
  using Lanes = Pack<Lane, lanes>;

  static WEFT_HOST_INLINE Lanes signed_lanes(Key key) {
    return Lanes(static_cast<Lane>(key ^ Keys::sign));
  }

  /// `OrderKeys::of` on lanes.
  static WEFT_HOST_INLINE Lanes keys_at(const void* line, index_t position, Lanes flip) {
    Lanes bits = Lanes::load(static_cast<const Key*>(line) + position);
    if constexpr (Keys::is_floating)
      bits = (bits ^ ((bits < Lanes(0)).bits | signed_lanes(0))) - Lanes(Keys::wrapped);
    return bits ^ flip;
  }

  static void find_least(const Ordering& ordering, const void* line, index_t count, index_t groups,
                         void* least) {
    const Lanes flip = signed_lanes(Keys(ordering.type, ordering.is_descending).flip());
    Key* const kept = static_cast<Key*>(least);
    for (index_t i = 0; i != groups; i += lanes) keys_at(line, i, flip).store(kept + i);
    for (index_t first = groups; first < count; first += groups) {
      const index_t width = count - first < groups ? count - first : groups;
      for (index_t i = 0; i != width; i += lanes)
        smaller(keys_at(line, first + i, flip), Lanes::load(kept + i)).store(kept + i);
    }
    for (index_t i = 0; i != groups; i += lanes)
      (Lanes::load(kept + i) ^ signed_lanes(0)).store(kept + i);
  }

  static index_t* collect(const Ordering& ordering, const void* line, index_t& next, index_t end,
                          std::uint64_t bound, index_t* positions, const index_t* full) {
    const Lanes flip = signed_lanes(Keys(ordering.type, ordering.is_descending).flip());
    const Lanes most = signed_lanes(static_cast<Key>(bound));
    index_t first = next;
    for (; first != end && positions < full; first += TopFilter::step) {
      auto misses = keys_at(line, first, flip) > most;
      WEFT_UNROLLED
      for (index_t i = lanes; i < TopFilter::step; i += lanes)
        misses = misses & (keys_at(line, first + i, flip) > most);
      if (all_lanes(misses)) continue;
      for (index_t i = first; i != first + TopFilter::step; i += lanes)
        positions = appended(positions, i, keys_at(line, i, flip) <= most);
    }
    next = first;
    return positions;
  }

  static WEFT_HOST_INLINE index_t* appended(index_t* positions, index_t first,
                                            typename Lanes::mask_type hits) {
    if (!any_lane(hits)) return positions;
    const auto each = spill(hits.bits);
    for (int lane = 0; lane != lanes; ++lane) {
      *positions = first + lane;
      positions -= each.lane[lane];
    }
    return positions;
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
