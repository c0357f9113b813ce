// Fits a logistic regression with Adam. The gradients are lazy, so that one statement computes them
// and updates all the parameters.
#include <cmath>
#include <cstdio>
#include <exception>
#include <tuple>

#include <weft/grad.hpp>

using weft::axis;
using weft::dyn;

namespace {

/// Values that are fitted, and Adam's two moments of their gradient.
template <weft::index_t... Extents>
struct Parameter {
  weft::Tensor<float, Extents...> values;
  weft::Tensor<float, Extents...> m = zeros_like(values);
  weft::Tensor<float, Extents...> v = zeros_like(values);

  /// The stores of step `t`, counted from 1. They act in order, so the last reads the new moments.
  auto step(const weft::expression auto& gradient, int t) {
    constexpr double rate = 0.05;
    constexpr double beta1 = 0.9;
    constexpr double beta2 = 0.999;
    const auto m_hat = m / (1 - std::pow(beta1, t));
    const auto v_hat = v / (1 - std::pow(beta2, t));
    return std::tuple{store(m, beta1 * m + (1 - beta1) * gradient),
                      store(v, beta2 * v + (1 - beta2) * square(gradient)),
                      store(values, values - rate * m_hat / (sqrt(v_hat) + 1e-8))};
  }
};

}  // namespace

int main() try {
  constexpr weft::index_t samples = 10'000;
  constexpr weft::index_t features = 32;
  const auto frequency = sqrt(weft::linspace<double>(1, 5, features));
  const weft::Tensor x =
      cast<float>(sin(weft::arange<double>(samples)(weft::all, weft::newaxis) * frequency));
  const weft::Tensor y = vecdot(x, weft::linspace<float>(-1, 1, features)) > 1;

  const auto loss = [&](const auto& w, const auto& b) {
    return -mean(weft::Bernoulli(logits(sum(x * w, axis<-1>) + b)).log_prob(y));
  };
  Parameter<dyn> w{weft::zeros<float>(features)};
  Parameter<> b{weft::zeros<float>()};
  // Trees see later writes to their tensors, so these follow the parameters.
  const auto [dw, db] = grad(loss, w.values, b.values);

  std::puts("step      loss      bias");
  for (int t = 0; t <= 100; ++t) {
    if (t % 20 == 0)
      std::printf("%4d %9.5f %9.5f\n", t, loss(w.values, b.values).item(), b.values.item());
    // Within one fuse, both gradients are those at the old parameters.
    std::apply([](const auto&... stores) { fuse(stores...); },
               std::tuple_cat(w.step(dw, t + 1), b.step(db, t + 1)));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
