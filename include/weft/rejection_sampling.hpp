// The samplers that may reject a candidate and try again. As for those of sampling.hpp, an element
// depends only on the stream that the node took, its parameters and its row-major index.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#include <weft/kernels/random/counts.hpp>
#include <weft/kernels/random/gamma.hpp>
#include <weft/sampling.hpp>

namespace weft {
namespace detail {

/// A type that samplers of counts give.
template <class T>
concept count_element = element<T> && !std::same_as<T, bool>;

/// `Sampler` on the next stream, whose words it computes by itself.
template <element T, class Sampler, any_shape S, tree_node... Parameters>
auto sample_retrying(Generator& generator, const S& shape, const Parameters&... parameters) {
  return combine_operands<T>(Sampler{}, Streamed<S>(take_stream(generator), shape), parameters...);
}

/// A concentration as a checked node of `T`.
template <std::floating_point T, value P, any_shape S>
auto checked_concentration(BadConcentration fail, const P& concentration, const S& shape) {
  check_parameter_shape(concentration, shape, fail.sampler);
  return checked_by<ConcentrationRule>(fail, parameter_as<T>(concentration));
}

/// The logarithms of the draws of `gamma<T>`, before those underflow: they are always finite. The
/// caller has checked `concentration`, which is a scalar, an expression, or a node of `T`.
template <std::floating_point T, class P, any_shape S>
auto log_gamma_draws(Generator& generator, const P& concentration, const S& shape) {
  if constexpr (value<P>) {
    return sample_retrying<T, LogOfGamma>(generator, shape, operand_as<T>(concentration, "gamma"));
  } else {
    static_assert(std::same_as<computed_t<typename P::value_type>, T>);
    return sample_retrying<T, LogOfGamma>(generator, shape, concentration);
  }
}

/// Positive draws as `T`. Those that `float16` would round to 0 become its least value.
template <real_element T, expression E>
auto positive_as(const E& draws) {
  if constexpr (std::same_as<T, float16>) {
    return cast_operand<T>(apply_operation<Maximum>(draws, std::numeric_limits<T>::denorm_min()));
  } else {
    return drawn_as<T>(draws);
  }
}

template <class P>
struct CountParameter {
  using type = std::conditional_t<std::same_as<computed_t<P>, float>, float, double>;
};
template <expression P>
struct CountParameter<P> : CountParameter<typename P::value_type> {};

/// The type in which a parameter of counts is checked. It loses nothing of a valid one.
template <value P>
using count_parameter_t = typename CountParameter<P>::type;

/// The number up to which `T` has every whole number.
template <count_element T>
constexpr double largest_count() {
  double power = 1;
  for (int i = 0; i != std::numeric_limits<T>::digits; ++i) power *= 2;
  return floating<T> ? power : power - 1;
}

/// A rate or a number of trials as a node that is checked against `most`, or against the limit of
/// the samplers if that is lower.
template <class Rule, class Fail, value P>
auto checked_up_to(Fail fail, const P& parameter, double most) {
  using T = count_parameter_t<P>;
  return checked_by<Rule>(fail, parameter_as<T>(parameter),
                          Scalar<T>{static_cast<T>(std::min(most, largest_count_parameter))});
}

}  // namespace detail

/// Gamma values with rate 1. One that would underflow is the least normal number, so all are
/// positive. It is a `ValueError` unless `concentration` is positive and finite.
template <detail::real_element T = float, detail::value Concentration, detail::any_shape S>
auto gamma(Generator& generator, const Concentration& concentration, const S& shape) {
  using Lane = detail::computed_t<T>;
  const auto checked =
      detail::checked_concentration<Lane>({"gamma", "concentration"}, concentration, shape);
  return detail::positive_as<T>(
      detail::sample_retrying<Lane, detail::StandardGamma>(generator, shape, checked));
}

/// Beta values with mean `a / (a + b)`, never 0 or 1. It is a `ValueError` unless `a` and `b` are
/// positive and finite.
template <detail::real_element T = float, detail::value A, detail::value B, detail::any_shape S>
auto beta(Generator& generator, const A& a, const B& b, const S& shape) {
  using Lane = detail::computed_t<T>;
  const auto first = detail::checked_concentration<Lane>({"beta", "a"}, a, shape);
  const auto second = detail::checked_concentration<Lane>({"beta", "b"}, b, shape);
  auto draws = detail::sample_retrying<Lane, detail::GammaShare>(generator, shape, first, second);
  if constexpr (detail::half<T>) {
    const float below_one = 1 - static_cast<float>(std::numeric_limits<T>::epsilon()) / 2;
    return detail::positive_as<T>(detail::apply_operation<detail::Minimum>(draws, below_one));
  } else {
    return draws;
  }
}

/// Poisson counts with mean `rate`, which do not depend on `T`. It is a `ValueError` unless `rate`
/// is in [0, 2e9], and so low that `T` holds every draw.
template <detail::count_element T = index_t, detail::value Rate, detail::any_shape S>
auto poisson(Generator& generator, const Rate& rate, const S& shape) {
  detail::check_parameter_shape(rate, shape, "poisson");
  constexpr double largest = detail::largest_count<T>();
  const auto checked = detail::checked_up_to<detail::EventRateRule>(
      detail::BadEventRate{detail::element_type_of<T>}, rate,
      std::floor(largest - 8 * std::sqrt(largest)));
  using Sampler = detail::PoissonCount<detail::canonical_t<detail::computed_t<T>>>;
  return detail::sample_retrying<T, Sampler>(generator, shape, checked);
}

/// The successes in `n` trials that each have probability `p`, which do not depend on `T`. It is a
/// `ValueError` unless `n` is a whole number in [0, 2e9] that `T` can count to, and `p` is in
/// [0, 1].
template <detail::count_element T = index_t, detail::value N, detail::value P, detail::any_shape S>
auto binomial(Generator& generator, const N& n, const P& p, const S& shape) {
  detail::check_parameter_shape(n, shape, "binomial");
  detail::check_parameter_shape(p, shape, "binomial");
  const auto trials = detail::checked_up_to<detail::TrialsRule>(
      detail::BadTrials{detail::element_type_of<T>}, n, detail::largest_count<T>());
  const auto chance = detail::checked_by<detail::ProbabilityRule>(
      detail::throw_bad_trial_probability, detail::parameter_as<detail::count_parameter_t<P>>(p));
  using Sampler = detail::BinomialCount<detail::canonical_t<detail::computed_t<T>>>;
  return detail::sample_retrying<T, Sampler>(generator, shape, trials, chance);
}

}  // namespace weft
