// New tensors, and lazy sequences.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <weft/engine/nodes/counter.hpp>
#include <weft/engine/tree/sequence.hpp>
#include <weft/functions.hpp>
#include <weft/kernels/concealed.hpp>
#include <weft/kernels/ops/interpolation.hpp>
#include <weft/tensor.hpp>

namespace weft {
namespace detail {

/// One of the extents in braces, as in `zeros<float>({rows, 4})`. It may be any kind of integer.
struct BracedExtent {
  template <extent E>
  BracedExtent(E given) : value(to_extent(given)) {}

  index_t value;
};

template <std::size_t Rank>
auto to_shape(const BracedExtent (&extents)[Rank]) {
  return [&]<std::size_t... Axis>(std::index_sequence<Axis...> /*axes*/) {
    return weft::shape(extents[Axis].value...);
  }(std::make_index_sequence<Rank>{});
}

}  // namespace detail

/// A tensor whose elements are not initialised. `extents` are integers and `dim<N>`s, or one
/// `Shape`.
template <element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
auto empty(const Arguments&... extents) {
  return detail::new_tensor<T>(detail::to_shape(extents...));
}

/// The same with dynamic extents in braces, as `zeros`, `ones` and `full` take them too.
template <element T, std::size_t Rank>
auto empty(const detail::BracedExtent (&extents)[Rank]) {
  return weft::empty<T>(detail::to_shape(extents));
}

/// A row-major tensor with the shape of `e`, whose elements are not initialised. It has the type of
/// `e` unless `T` is given, and is on its side unless `executor` is. `e` is not evaluated.
template <class T = void, expression E,
          detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
  requires(element<T> || std::is_void_v<T>)
[[nodiscard]] auto empty_like(const E& e, const X& executor = {}) {
  using Element = std::conditional_t<std::is_void_v<T>, typename E::value_type, T>;
  return detail::own_node(detail::new_array<Element>(e.shape(), executor));
}

inline namespace WEFT_PACK_NAMESPACE {

/// A tensor of copies of `value`. Throws `ValueError` for an integer that does not fit `T`.
template <element T, detail::scalar S, class... Arguments>
  requires detail::shape_arguments<Arguments...>
auto full(S value, const Arguments&... extents) {
  const T fill = detail::scalar_as<T>(value, "full");
  auto result = weft::empty<T>(extents...);
  result = fill;
  return result;
}

/// A tensor of zeros.
template <element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
auto zeros(const Arguments&... extents) {
  return weft::full<T>(T{0}, extents...);
}

/// A tensor of ones.
template <element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
auto ones(const Arguments&... extents) {
  return weft::full<T>(T{1}, extents...);
}

template <element T, detail::scalar S, std::size_t Rank>
auto full(S value, const detail::BracedExtent (&extents)[Rank]) {
  return weft::full<T>(value, detail::to_shape(extents));
}

template <element T, std::size_t Rank>
auto zeros(const detail::BracedExtent (&extents)[Rank]) {
  return weft::zeros<T>(detail::to_shape(extents));
}

template <element T, std::size_t Rank>
auto ones(const detail::BracedExtent (&extents)[Rank]) {
  return weft::ones<T>(detail::to_shape(extents));
}

/// `empty_like(e)`, filled with `value`. Throws `ValueError` for an integer that does not fit.
template <class T = void, expression E, detail::scalar S,
          detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] auto full_like(const E& e, S value, const X& executor = {}) {
  auto result = weft::empty_like<T>(e, executor);
  using Element = typename decltype(result)::value_type;
  weft::assign(result, detail::scalar_as<Element>(value, "full_like"), executor);
  return result;
}

/// `empty_like(e)`, filled with zeros.
template <class T = void, expression E,
          detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] auto zeros_like(const E& e, const X& executor = {}) {
  return weft::full_like<T>(e, 0, executor);
}

/// `empty_like(e)`, filled with ones.
template <class T = void, expression E,
          detail::any_executor X = detail::executor_for_t<detail::residence_of<E>>>
[[nodiscard]] auto ones_like(const E& e, const X& executor = {}) {
  return weft::full_like<T>(e, 1, executor);
}

}  // namespace WEFT_PACK_NAMESPACE

namespace detail {

template <element T, index_t... Extents>
Tensor<T, Extents...> tensor_from(const void* values) {
  auto result = new_tensor<T>(Shape<Extents...>{});
  // g++ 12.2 would store a known {1, 1, 1, 0} as {1, 1, 1, 1} (GCC bug 108599).
  std::memcpy(result.data(), concealed(values), (sizeof(T) * ... * std::size_t{Extents}));
  return result;
}

}  // namespace detail

inline namespace WEFT_PACK_NAMESPACE {

/// A tensor of rank 0.
template <element T, detail::scalar S>
Tensor<T> tensor(S value) {
  return weft::full<T>(value);
}

}  // namespace WEFT_PACK_NAMESPACE

/// A tensor with static extents, from a list: `tensor<float>({1, 2, 3})`.
template <element T, index_t N>
Tensor<T, N> tensor(const T (&values)[N]) {
  return detail::tensor_from<T, N>(values);
}

/// The same for rank 2: `tensor<int>({{1, 2}, {3, 4}})`.
template <element T, index_t M, index_t N>
Tensor<T, M, N> tensor(const T (&values)[M][N]) {
  return detail::tensor_from<T, M, N>(values);
}

/// The same for rank 3.
template <element T, index_t L, index_t M, index_t N>
Tensor<T, L, M, N> tensor(const T (&values)[L][M][N]) {
  return detail::tensor_from<T, L, M, N>(values);
}

namespace detail {

/// The lazy sequence 0, 1, ... of `length` indices.
template <extent N>
auto indices(N length) {
  return wrap_node(Counter<decltype(weft::shape(length))>{weft::shape(length)});
}

/// The integers `start`, `start + step`, ... as `T`. Whatever wraps on the way, they must fit it.
template <integer T, std::integral Start, std::integral Step>
auto whole_progression(index_t length, Start start, Step step) {
  return cast<T>(cast<T>(indices(length)) * static_cast<T>(step) + static_cast<T>(start));
}

/// `arange` of integer arguments.
template <element T, std::integral Start, std::integral Stop, std::integral Step>
auto whole_arange(Start start, Stop stop, Step step) {
  const index_t length = arange_length(start, stop, step, element_type_of<T>);
  using Bounds = typename decltype(join_types<resized_t<Start, 8>, resized_t<Stop, 8>>())::type;
  if constexpr (integer<T>) {
    return whole_progression<T>(length, start, step);
  } else if constexpr (integer<Bounds> && (sizeof(Start) == 8 || sizeof(Step) == 8)) {
    return cast<T>(whole_progression<Bounds>(length, start, step));
  } else {
    return cast<T>(own_product(indices(length), static_cast<double>(step)) +
                   static_cast<double>(start));
  }
}

/// `arange` of any other arguments.
template <element T>
auto rounded_arange(long double start, long double stop, long double step) {
  const Progression p = progression(start, stop, step, element_type_of<T>);
  const auto rounded = cast<T>(own_product(indices(p.length), p.step) + p.start);
  if constexpr (integer<T>) {
    return cast<T>(whole_progression<T>(p.length, p.whole_start, p.whole_step) + rounded);
  } else {
    return rounded;
  }
}

/// `linspace` on the indices `i`, computed in `double`.
template <element T, expression Indices>
auto rounded_linspace(const Indices& i, index_t steps, double first, double last) {
  const Spacing s = spacing(first, last, steps);
  return cast<T>(where(i == steps, last, (own_product(i, s.step) + s.start) * s.scale));
}

/// The same in integers.
template <integer T, expression Indices>
auto whole_linspace(const Indices& i, index_t steps, const WholeSpacing& s) {
  using Constant = Scalar<std::uint64_t>;
  return cast<T>(combine_operands<std::uint64_t>(
      Interpolate{}, operand_as<std::uint64_t>(i, ""), Constant{s.first}, Constant{s.whole},
      Constant{s.rest}, Constant{static_cast<std::uint64_t>(steps)}, Constant{s.fraction},
      Constant{std::is_signed_v<T> ? std::uint64_t{1} << 63U : 0}));
}

}  // namespace detail

/// The lazy sequence `start`, `start + step`, ... before `stop`. Integers are exact; otherwise each
/// value is computed in `double`. Throws `ValueError` for a step of 0, or an integer that does not
/// fit.
template <element T, detail::scalar Start, detail::scalar Stop, detail::scalar Step = int>
  requires(!std::same_as<T, bool>)
auto arange(Start start, Stop stop, Step step = 1) {
  if constexpr (std::integral<Start> && std::integral<Stop> && std::integral<Step>) {
    return detail::whole_arange<T>(start, stop, step);
  } else {
    return detail::rounded_arange<T>(static_cast<long double>(start),
                                     static_cast<long double>(stop),
                                     static_cast<long double>(step));
  }
}

/// The lazy sequence 0, 1, ... before `stop`.
template <element T, detail::scalar Stop>
auto arange(Stop stop) {
  return arange<T>(0, stop);
}

/// The lazy sequence of `n` evenly spaced values. Both ends are exact. Integers between whole ends
/// are the exact values, truncated; all else is computed in `double`. Throws `ValueError` if an end
/// does not fit an integer `T`.
template <element T, detail::scalar First, detail::scalar Last, detail::extent N>
auto linspace(First first, Last last, N n) {
  const auto i = detail::indices(n);
  const index_t steps = i.size() > 1 ? i.size() - 1 : 1;
  const auto rounded =
      detail::rounded_linspace<T>(i, steps, static_cast<double>(first), static_cast<double>(last));
  if constexpr (detail::integer<T>) {
    const auto spacing =
        detail::whole_spacing(static_cast<long double>(first), static_cast<long double>(last),
                              steps, detail::element_type_of<T>);
    const auto whole = detail::whole_linspace<T>(i, steps, spacing);
    if constexpr (std::integral<First> && std::integral<Last>) {
      return whole;
    } else {
      return cast<T>(where(spacing.applies, whole, rounded));
    }
  } else {
    return rounded;
  }
}

}  // namespace weft
