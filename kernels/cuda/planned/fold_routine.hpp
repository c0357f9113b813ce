// A reducer on one term.
#pragma once

#include <weft/kernels/cuda/planned/term.hpp>
#include <weft/kernels/cuda/totals.hpp>

namespace weft::detail::cuda {

template <class Reducer>
class FoldRoutine {
  using In = typename Reducer::input_t;

 public:
  /// The total of one term.
  static WEFT_INLINE AnyTotal total_of(const FoldDescriptor& descriptor, const Term& term) {
    const auto bits = term.load<sizeof(In)>(descriptor.values, term.address(descriptor.values));
    const auto value = convert<typename Reducer::partial_t>(load_lanes<In, 1>(&bits));
    if constexpr (Reducer::can_lose_range) {
      return erased(Reducer::single_total(value));
    } else {
      const index_t position = Reducer::has_positions ? term.address(descriptor.positions) : 0;
      const auto partial =
          Reducer::append(empty_partial<Reducer>(), Reducer::start(value, position_t<Reducer>(0)));
      return erased(Reducer::to_total(partial, {position, 0}));
    }
  }

  /// Turns a total that has all its elements into the result.
  static WEFT_INLINE void finish([[maybe_unused]] const FoldDescriptor& descriptor,
                                 [[maybe_unused]] AnyTotal& total) {
    if constexpr (Reducer::has_finish) {
      total.result = erased_lane(Reducer::finish(typed(total), descriptor.elements));
    }
  }

  static WEFT_INLINE AnyTotal merged(AnyTotal a, AnyTotal b) {
    return erased(Reducer::accumulate(typed(a), typed(b)));
  }

 private:
  using One = Total<Reducer, 1>;

  template <lanes Lane>
  static WEFT_INLINE Lane lane_of(Word word) {
    const auto bits = static_cast<unsigned_t<sizeof(Lane)>>(word);
    return Lane::load(&bits);
  }

  template <lanes Lane>
  static WEFT_INLINE Word erased_lane(Lane lane) {
    return bits_as<unsigned_t<sizeof(Lane)>>(lane).part[0];
  }

  static WEFT_INLINE One typed(const AnyTotal& total) {
    return {lane_of<decltype(One::result)>(total.result),
            lane_of<decltype(One::extra)>(total.extra)};
  }

  static WEFT_INLINE AnyTotal erased(const One& total) {
    return {erased_lane(total.result), erased_lane(total.extra)};
  }
};

}  // namespace weft::detail::cuda
