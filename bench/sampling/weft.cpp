// The sampling workloads in weft, each as the one statement that a user would write.
#include "harness/weft.hpp"
#include "sampling/draws.hpp"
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

/// The call that fills the array with `draw(generator, shape)`.
template <class T, std::invocable<weft::Generator&, weft::Shape<weft::dyn>> Draw>
auto filled_by(const RandomArray<T>& p, Draw draw) {
  return [out = view(p.out, p.n), draw] {
    weft::Generator gen = fresh_generator;
    assign(out, draw(gen, out.shape()));
  };
}

auto normals(const NormalDraws& p) {
  return filled_by(p, [](auto& gen, auto shape) { return normal(gen, shape); });
}

auto gammas(const GammaDraws& p) {
  return filled_by(
      p, [](auto& gen, auto shape) { return weft::gamma(gen, GammaLaw::concentration, shape); });
}

template <bool IsLarge>
auto poissons(const PoissonDraws<IsLarge>& p) {
  return filled_by(p, [](auto& gen, auto shape) {
    return weft::poisson<int>(gen, PoissonLaw<IsLarge>::rate, shape);
  });
}

template <bool IsLarge>
auto binomials(const BinomialDraws<IsLarge>& p) {
  return filled_by(p, [](auto& gen, auto shape) {
    using Law = BinomialLaw<IsLarge>;
    return weft::binomial<int>(gen, Law::trials, Law::chance, shape);
  });
}

auto shuffled(const Permutation& p) {
  return filled_by(p, [](auto& gen, auto shape) { return permutation(gen, shape[0]); });
}

const Entries entries(Contestant::weft, dropout, monte_carlo, normals, gammas, poissons<false>,
                      poissons<true>, binomials<false>, binomials<true>, shuffled);

}  // namespace
}  // namespace bench
