// The elementwise workloads in Eigen, tuned by hand: cut into rows or blocks, with what does not
// vary hoisted, under OpenMP.
#include "elementwise/problems.hpp"
#include "harness/eigen.hpp"
#include "harness/entry.hpp"

namespace bench {
namespace {

auto triad(const Triad& p) {
  return [&p] {
    for_each_share(p.n, line, [&p](index_t i, index_t n) {
      array(p.out + i, n) = array(p.b + i, n) + 3 * array(p.c + i, n);
    });
  };
}

auto chain(const Chain& p) {
  return [&p] {
    for_each_share(p.n, line, [&p](index_t i, index_t n) {
      const auto a = array(p.a + i, n);
      const auto b = array(p.b + i, n);
      const auto c = array(p.c + i, n);
      const auto d = array(p.d + i, n);
      array(p.out + i, n) = (a * b + c) * (a - d) + 0.5F * b * b - c;
    });
  };
}

// Eigen's tanh is level with its logistic and well ahead of its exp. The argument has no name of
// its own, since copying a named expression for each row is measurably slower.
auto bias_gelu(const BiasGelu& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      const auto z = array(p.x + i * p.r, p.r) + array(p.bias, p.r);
      array(p.out + i * p.r, p.r) =
          z * (0.5F + 0.5F * (z * (BiasGelu::linear + BiasGelu::cubic * z.square())).tanh());
    });
  };
}

auto outer(const Outer& p) {
  return [&p] {
    const Eigen::ArrayXf exps = array(p.row, p.r).exp();
    const Eigen::ArrayXf sines = array(p.col, p.r).sin();
    for_each_row(p.r, [&](index_t i) { array(p.out + i * p.r, p.r) = exps * p.col[i] + sines[i]; });
  };
}

// The channels' values are repeated along a line of the image, so that whole packs apply.
// The two divisions stay: folding them into one product would round differently.
auto image(const Image& p) {
  return [&p] {
    const Eigen::ArrayXf mean = array(p.mean, p.channels).replicate(p.width, 1);
    const Eigen::ArrayXf spread = array(p.spread, p.channels).replicate(p.width, 1);
    for_each_block(p.n, mean.size(), [&](index_t i, index_t n) {
      array(p.out + i, n) = (array(p.pixels + i, n).cast<float>() / 255.F - mean) / spread;
    });
  };
}

auto stencil(const Stencil& p) {
  return [&p] {
    for_each_row(p.r - 2, [&p](index_t row) {
      const index_t first = (row + 1) * p.r + 1;
      const auto u = [&](index_t offset) { return array(p.u + first + offset, p.r - 2); };
      array(p.out + first, p.r - 2) =
          u(0) + Stencil::rate * (u(-p.r) + u(p.r) + u(-1) + u(1) - 4 * u(0));
    });
  };
}

// A block stays in L1 between its three updates.
auto adam(const Adam& p) {
  return [&p] {
    for_each_block(p.n, 256, [&p](index_t i, index_t n) {
      const auto g = array(p.g + i, n);
      auto m = array(p.m + i, n);
      auto v = array(p.v + i, n);
      m = Adam::beta1 * m + (1 - Adam::beta1) * g;
      v = Adam::beta2 * v + (1 - Adam::beta2) * g.square();
      array(p.w + i, n) -= Adam::rate * m / (v.sqrt() + Adam::epsilon);
    });
  };
}

const Entries entries(Contestant::eigen, triad, chain, bias_gelu, outer, image, stencil, adam);

}  // namespace
}  // namespace bench
