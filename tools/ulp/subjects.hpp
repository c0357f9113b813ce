// The functions of kernels/math as loops over arrays, each compiled once. The tests share them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <weft/kernels/math/pow.hpp>
#include <weft/kernels/ops/special.hpp>
#include <weft/kernels/ops/transcendental.hpp>

namespace weft::ulp {

/// As many lanes of `T` as the engine's loops take at a step.
template <std::floating_point T>
inline constexpr int loop_lanes = 4 * detail::register_bytes / int{sizeof(T)};

/// Pairs of arguments. A unary function takes only `x`.
template <std::floating_point T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;

  void add(T first, T second) {
    x.push_back(first);
    y.push_back(second);
  }
};

/// A function under test.
template <std::floating_point T>
struct Subject {
  std::string_view name;
  std::size_t lanes;
  void (*step)(const T* x, const T* y, T* result);

  /// The function of each pair.
  [[nodiscard]] std::vector<T> operator()(Arguments<T> arguments) const {
    const std::size_t count = arguments.x.size();
    while (arguments.x.size() % lanes != 0) arguments.add(1, 1);
    std::vector<T> result(arguments.x.size());
    for (std::size_t i = 0; i < count; i += lanes) {
      step(&arguments.x[i], &arguments.y[i], &result[i]);
    }
    result.resize(count);
    return result;
  }
};

/// `Op` on packs of type `V`.
template <class Op, detail::float_lanes V, class T = detail::lane_t<V>>
constexpr Subject<T> subject_of() {
  return {Op::name, V::size, [](const T* x, [[maybe_unused]] const T* y, T* result) {
            if constexpr (std::invocable<Op, V>) {
              Op{}(V::load(x)).store(result);
            } else {
              Op{}(V::load(x), V::load(y)).store(result);
            }
          }};
}

/// `math::pow` as a functor.
struct FloatPow {
  static constexpr const char* name = "pow";
  template <detail::float_lanes V>
  V operator()(V x, V y) const {
    return detail::math::pow(x, y);
  }
};

template <detail::float_lanes V, class... Op>
inline constexpr std::array subjects_of{subject_of<Op, V>()...};

/// Every approximated function, on `N` lanes of `T`.
template <std::floating_point T, int N = loop_lanes<T>>
const auto& subjects() {
  using namespace detail;
  return subjects_of<Pack<T, N>, Rsqrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan,
                     Asin, Acos, Atan, Sinh, Cosh, Tanh, Erf, Sigmoid, Softplus, Gelu, Atan2, Hypot,
                     LogAddExp, XLogY, FloatPow, Cbrt, Asinh, Acosh, Atanh, Erfc, Lgamma, Digamma,
                     Silu, GeluErf>;
}

/// The function called `name`, on `N` lanes of `T`.
template <std::floating_point T, int N = loop_lanes<T>>
Subject<T> subject(std::string_view name) {
  const auto& all = subjects<T, N>();
  const auto found = std::ranges::find(all, name, &Subject<T>::name);
  if (found == all.end()) throw std::invalid_argument("no function " + std::string(name));
  return *found;
}

}  // namespace weft::ulp
