// The sampling workloads in weft, each as the one statement that a user would write.
#include "harness/weft.hpp"
#include "sampling/problems.hpp"

namespace bench {
namespace {

auto dropout(const Dropout& p) {
  return [x = view(p.x, p.n), out = view(p.out, p.n)] {
    weft::Generator gen = fresh_generator;
    assign(out, x * bernoulli(gen, Dropout::keep_rate, x.shape()) / Dropout::keep_rate);
  };
}

auto monte_carlo(const MonteCarlo& p) {
  return [paths = weft::shape(p.n), out = p.out] {
    weft::Generator gen = fresh_generator;
    const auto growth = exp(MonteCarlo::drift + MonteCarlo::volatility * normal(gen, paths));
    *out = mean(maximum(growth - 1, 0)).item();
  };
}

const Entries entries(Contestant::weft, dropout, monte_carlo);

}  // namespace
}  // namespace bench
