// An operation on a tile's values, lane by lane, by the very functor that the CPU uses.
#pragma once

#include <concepts>
#include <utility>

#include <weft/kernels/cuda/nest/arrays.hpp>

namespace weft::detail::cuda {

/// Where the data of a user's function is in the kernel's argument.
template <bool HoldsFunction>
struct FunctionPlace {};
template <>
struct FunctionPlace<true> {
  int function_offset = 0;
};

template <class Operation, Binding B, class... Argument>
struct Operate;

/// The arrays that a node has loaded and not yet used up. nvcc puts arithmetic off until its result
/// is stored, which lets loads overlap but takes a register for each of their values.
template <class Node>
inline constexpr int pending_loads = 0;
template <element T, Binding B>
inline constexpr int pending_loads<ArrayRead<T, B>> = 1;
template <class Operation, Binding B, class... Argument>
inline constexpr int pending_loads<Operate<Operation, B, Argument...>> =
    Operate<Operation, B, Argument...>::settles ? 0 : (0 + ... + pending_loads<Argument>);

/// `x`, which is computed by now if it `Settles`.
template <bool Settles, any_lanes V>
WEFT_INLINE V settled(V x) {
  if constexpr (Settles && lanes<V> && sizeof(V) >= sizeof(int)) x.part[0] = pinned(x.part[0]);
  return x;
}

template <class Operation, Binding B, class... Argument>
struct Operate : FunctionPlace<Operation::holds_function> {
  static constexpr Binding binding = B;
  /// Whether its arguments hold several loaded arrays, whose registers it should free at once.
  static constexpr bool settles = (0 + ... + pending_loads<Argument>) > 1;
  Fields<Argument...> arguments;

  template <class Shape, class Context>
  WEFT_INLINE auto evaluate(const Tile<Shape>& tile, Context& context) const {
    return arguments.apply([&](const Argument&... argument) WEFT_INLINED {
      return on_values(tile, context, argument.evaluate(tile, context)...);
    });
  }

 private:
  template <class Shape, class Context, class... X>
  WEFT_INLINE auto on_values(const Tile<Shape>& tile, Context& context, const X&... x) const {
    const auto make = [&](int step, int lane, int element) WEFT_INLINED {
      return on_lane(context, Operation::counts_lanes && tile.has(step, lane),
                     x.get(step, lane, element_of<Argument::binding, B>(element))...);
    };
    using Out = values_t<decltype(make(0, 0, 0)), Shape, B>;
    if constexpr (Operation::cost == Cost::high) {
      return of_steps_in_loop<Out>(tile, make, std::make_integer_sequence<int, Out::steps>{});
    } else {
      return Out::of([&](int step, int lane, int element)
                         WEFT_INLINED { return settled<settles>(make(step, lane, element)); });
    }
  }

  /// Short rows leave many steps empty, and those get zeros. nvcc would not unroll this as a loop.
  template <class Out, class Shape, std::invocable<int, int, int> Make, int... Step>
  static WEFT_INLINE Out of_steps_in_loop(const Tile<Shape>& tile, const Make& make,
                                          std::integer_sequence<int, Step...> /*steps*/) {
    Out out{};
    ((Step == 0 || tile.has_step(Step) ? out.fill_step(Step, make) : void()), ...);
    return out;
  }

  /// Only a lane that `holds_data` reaches a user's function, or can fail a check.
  template <class Context, class... V>
  WEFT_INLINE auto on_lane([[maybe_unused]] Context& context, [[maybe_unused]] bool holds_data,
                           V... x) const {
    if constexpr (Operation::holds_function) {
      const auto& operation =
          *reinterpret_cast<const Operation*>(context.functions + this->function_offset);
      return holds_data ? operation(1, x...) : decltype(operation(1, x...)){};
    } else if constexpr (Operation::counts_lanes) {
      bool has_failed = false;
      const auto result = Operation{}(OneLane{has_failed}, x...);
      if (has_failed && holds_data) context.has_failed = true;
      return result;
    } else {
      return Operation{}(x...);
    }
  }
};

}  // namespace weft::detail::cuda
