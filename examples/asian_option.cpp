// Prices Asian calls, which pay on the average of a path, by Monte Carlo. The draws, their running
// sum and the average run on a few paths at a time, so that the paths are never stored.
#include <cmath>
#include <cstdio>
#include <exception>

#include <weft/weft.hpp>

using weft::axis;

int main() try {
  constexpr double spot = 100;
  constexpr double rate = 0.05;
  constexpr double volatility = 0.2;
  constexpr weft::index_t days = 252;
  constexpr weft::index_t paths = 200'000;

  constexpr double dt = 1.0 / days;
  const double drift = (rate - volatility * volatility / 2) * dt;
  const double spread = volatility * std::sqrt(dt);

  weft::Generator gen(42);
  const auto prices =
      spot * exp(cumsum(weft::normal(gen, drift, spread, weft::shape(paths, days))));
  const auto average = mean(prices, axis<-1>);
  std::printf("scratch: %.2f MB, for paths of %.0f MB\n",
              static_cast<double>(explain(average).scratch_bytes) / 1e6,
              static_cast<double>(prices.size()) * sizeof(float) / 1e6);

  const weft::Tensor averages = average;
  std::puts("strike    price  standard error");
  for (const double strike : {90., 100., 110.}) {
    const auto payoff = std::exp(-rate) * maximum(averages - strike, 0);
    const double error = stddev(payoff).item() / std::sqrt(paths);
    std::printf("%6.0f %8.4f %15.4f\n", strike, mean(payoff).item(), error);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
