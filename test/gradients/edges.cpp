// Ties, branches that are not taken, zero probabilities, and accuracy where a formula would cancel.
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>
#include <vector>

#include "gradients/differences.hpp"

namespace weft::test {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <class F, expression X>
auto slope(const F& f, const X& x) {
  return std::get<0>(vjp(f, 1, x));
}

TEST_CASE("ties share the gradient, and a kink at 0 has none") {
  const auto v = tensor<double>({2, 0, 2, -1});
  check_values(slope([](const auto& x) { return max(x) + 10 * min(x); }, v), {0.5, 0, 0.5, 10});
  check_values(slope([](const auto& x) { return maximum(x, 0) + 10 * minimum(x, 2); }, v),
               {6, 10.5, 6, 10});
  check_values(slope([](const auto& x) { return abs(x) + 10 * relu(x); }, v), {11, 0, 11, -1});
  check_values(slope([](const auto& x) { return median(x); }, v), {0.25, 0.5, 0.25, 0});
}

TEST_CASE("what is not chosen adds nothing, whatever its derivative") {
  const auto v = tensor<double>({4, 0, -1, nan});
  check_values(slope([](const auto& x) { return where(x > 0, sqrt(x) * log(x), 0); }, v),
               {std::log(4.0) / 4 + 0.5, 0, 0, 0});
  check_values(slope([](const auto& x) { return sqrt(where(x > 0, x, 0)); }, v), {0.25, 0, 0, 0});
  check_values(slope([](const auto& x) { return sqrt(relu(x))(range(0, 3)); }, v), {0.25, 0, 0, 0});
}

TEST_CASE("a row of missing data adds nothing through a product or a normalisation") {
  auto rows = ones<double>(40, 30);
  rows(7, 3) = nan;
  const auto is_known = !any_of(isnan(rows), axis<1>);
  const auto w = eval(ones<double>(30) * 2);
  check_values(slope([&](const auto& x) { return where(is_known, matmul(rows, x), 0); }, w),
               std::vector<double>(30, 39));
  const auto normed = [&](const auto& x) {
    return where(is_known, softmax(rows * x)(all, 0) + layer_norm(rows * x)(all, 0), 0);
  };
  CHECK(all_of(isfinite(slope(normed, w))).item());
  CHECK(isnan(eval(slope([&](const auto& x) { return matmul(rows, x); }, w)))(3).item());
}

TEST_CASE("a logit of -inf and a zero probability add nothing") {
  const auto z = tensor<double>({0, -inf, 0});
  const auto p = tensor<double>({0.25, 0, 0.75});
  const double l = std::log(3.0);
  check_values(slope([](const auto& x) { return logsumexp(x); }, z), {0.5, 0, 0.5});
  check_values(
      slope([&](const auto& t) { return log_softmax(z * t + p * t)(0); }, tensor<double>(1)),
      {-0.5 / (1 + std::exp(-0.5))});
  check_values(slope([](const auto& x) { return sum(xlogy(softmax(x), softmax(x))); }, z),
               {0, 0, 0});
  check_values(slope([](const auto& x) { return Categorical(probs(x)).entropy(); }, p),
               {0.75 * l, 0, -0.25 * l});
  const auto divergence = [](const auto& x, const auto& y) {
    return kl_divergence(Categorical(probs(x)), Categorical(logits(y)));
  };
  const auto [value, by_p, by_z] = value_and_grad(divergence, p, z);
  check_values(by_p, {-0.75 * l, 0, 0.25 * l});
  check_values(by_z, {0.25, 0, -0.25});
  CHECK(all_of(isfinite(slope([](const auto& x) { return Bernoulli(probs(x)).entropy(); }, p)))
            .item());
}

TEST_CASE("products with zeros, and one that underflows") {
  const auto rows = tensor<double>({{2, 0, 3}, {0, 5, 0}, {1e-200, -1e-200, 4}});
  check_values(slope([](const auto& x) { return prod(x, axis<1>); }, rows),
               {0, 6, 0, 0, 0, 0, -4e-200, 4e-200, 0});
}

TEST_CASE("the gradient of a product by an infinite factor is the product of the others") {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const auto rows = tensor<double>({{-infinite, 2, 3}, {infinite, -infinite, 3}});
  const auto expected =
      tensor<double>({{6, -infinite, -infinite}, {-infinite, infinite, -infinite}});
  const auto product = [](const auto& x) { return prod(x, axis<1>); };
  CHECK(sum(slope(product, rows) != expected).item() == 0);
}

TEST_CASE("a probability near 1 keeps the digits of its gradient") {
  const auto z = tensor<float>({30, 0});
  const double rest = 1 / (1 + std::exp(30.0));
  check_values(slope([](const auto& x) { return log_softmax(x)(0); }, z), {rest, -rest}, 1e-6);
  check_values(slope([](const auto& x) { return softmax(x)(0); }, z), {rest, -rest}, 1e-6);
  const auto from_z = [&](const auto& x) {
    return kl_divergence(Categorical(logits(z)), Categorical(logits(x)));
  };
  const double gap = 1 / (1 + std::exp(29.0)) - rest;
  check_values(slope(from_z, tensor<float>({29, 0})), {-gap, gap}, 1e-6);
  check_values(slope([](const auto& x) { return sigmoid(x) + tanh(x / 2); }, z), {3 * rest, 0.75},
               1e-6);
}

TEST_CASE("gelu's slope keeps its digits in the tails, and reaches 0 and 1") {
  const auto of_gelu = [](const auto& x) { return gelu(x); };
  const auto places = eval(arange<double>(-76, 97) / 8);
  std::vector<double> expected;
  for (const long double x : places) {
    const long double scale = 2 * std::sqrt(2 / std::numbers::pi_v<long double>);
    const long double odds = std::exp(-scale * (x + 0.044715L * x * x * x));
    const long double rate = scale * (1 + 3 * 0.044715L * x * x);
    expected.push_back(static_cast<double>((1 + x * rate * odds / (1 + odds)) / (1 + odds)));
  }
  // The slope is 0 near -0.75, where its terms cancel.
  check_values(slope(of_gelu, places), expected, 1e-12);
  check_values(slope(of_gelu, cast<float>(places)), expected, 2e-4);
  const auto far = tensor<double>({-inf, -1e30, -30, 30, 1e30, inf});
  check_values(slope(of_gelu, far), {0, 0, 0, 1, 1, 1});
  check_values(slope(of_gelu, cast<float>(far)), {0, 0, 0, 1, 1, 1});
  CHECK(isnan(slope(of_gelu, tensor<double>(nan))).item());
}

TEST_CASE("layer_norm keeps its digits far from 0, and at any scale") {
  const auto first = [](const auto& x) { return layer_norm(x, 0)(0); };
  const double unit = 1 / (6 * std::sqrt(2.0 / 3));
  check_values(slope(first, tensor<float>({16777000.F, 16777001.F, 16777002.F})),
               {unit, -2 * unit, unit}, 1e-6);
  check_values(slope(first, tensor<float>({0x1p-100F, 0x2p-100F, 0x3p-100F})) * 0x1p-100,
               {unit, -2 * unit, unit}, 1e-6);
  check_values(slope(first, tensor<double>({0x1p900, 0x2p900, 0x3p900})) * 0x1p900,
               {unit, -2 * unit, unit});
  check_values(slope([](const auto& x) { return stddev(x); }, tensor<float>({3, 3})), {0, 0});
}

}  // namespace
}  // namespace weft::test
