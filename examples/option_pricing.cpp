// Prices European calls by Monte Carlo, with their Greeks. The draws, the payoff and its mean are
// one loop, so no array of paths is ever stored.
#include <cmath>
#include <cstdio>
#include <exception>

#include <weft/grad.hpp>

int main() try {
  constexpr weft::index_t paths = 1'000'000;

  // A random node gives the same values each time it is read, so all results share their paths.
  weft::Generator gen(42);
  const auto noise = weft::normal(gen, 0.0, 1.0, weft::shape(paths));

  std::puts("strike    price    error    delta     vega      rho    theta");
  for (const double strike : {80., 100., 120.}) {
    const auto payoff = [&](const auto& spot, const auto& volatility, const auto& rate,
                            const auto& years) {
      const auto drift = (rate - volatility * volatility / 2) * years;
      const auto at_expiry = spot * exp(drift + volatility * sqrt(years) * noise);
      return exp(-rate * years) * maximum(at_expiry - strike, 0);
    };
    constexpr double spot = 100;
    constexpr double volatility = 0.2;
    constexpr double rate = 0.05;
    constexpr double years = 2;

    // The Greeks are the derivatives of the price by these four.
    const auto [price, delta, vega, rho, by_years] =
        weft::value_and_grad([&](const auto&... market) { return mean(payoff(market...)); }, spot,
                             volatility, rate, years);
    const double error = stddev(payoff(spot, volatility, rate, years)).item() / std::sqrt(paths);
    std::printf("%6.0f %8.4f %8.4f %8.4f %8.4f %8.4f %8.4f\n", strike, price.item(), error,
                delta.item(), vega.item(), rho.item(), -by_years.item());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
