// The elementwise workloads in xtensor with xsimd. It is fastest on contiguous operands of one
// shape, so it gets the same cuts, hoisting and threads as Eigen.
#include "elementwise/problems.hpp"
#include "harness/entry.hpp"
#include "harness/xtensor.hpp"

namespace bench {
namespace {

using Vector = xt::xtensor<float, 1>;

auto triad(const Triad& p) {
  return [&p] {
    for_each_share(p.n, line, [&p](index_t i, index_t n) {
      xt::noalias(adapt(p.out + i, n)) = adapt(p.b + i, n) + 3.F * adapt(p.c + i, n);
    });
  };
}

auto chain(const Chain& p) {
  return [&p] {
    for_each_share(p.n, line, [&p](index_t i, index_t n) {
      const auto a = adapt(p.a + i, n);
      const auto b = adapt(p.b + i, n);
      const auto c = adapt(p.c + i, n);
      const auto d = adapt(p.d + i, n);
      xt::noalias(adapt(p.out + i, n)) = (a * b + c) * (a - d) + 0.5F * b * b - c;
    });
  };
}

// By way of exp, which xsimd computes faster than tanh.
auto bias_gelu(const BiasGelu& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      auto z = adapt(p.out + i * p.r, p.r);
      xt::noalias(z) = adapt(p.x + i * p.r, p.r) + adapt(p.bias, p.r);
      xt::noalias(z) =
          z / (1.F + xt::exp(z * (-2 * BiasGelu::linear - 2 * BiasGelu::cubic * z * z)));
    });
  };
}

auto outer(const Outer& p) {
  return [&p] {
    const Vector exps = xt::exp(adapt(p.row, p.r));
    const Vector sines = xt::sin(adapt(p.col, p.r));
    for_each_row(p.r, [&](index_t i) {
      xt::noalias(adapt(p.out + i * p.r, p.r)) = exps * p.col[i] + sines(i);
    });
  };
}

/// One value for each channel, repeated along a line of the image.
Vector along_line(const float* values, const Image& p) {
  auto repeated = Vector::from_shape({static_cast<std::size_t>(p.width * p.channels)});
  for (index_t i = 0; i < p.width; ++i) {
    std::copy_n(values, p.channels, repeated.data() + i * p.channels);
  }
  return repeated;
}

// The conversion has a pass of its own, since it would make the whole statement scalar.
auto image(const Image& p) {
  return [&p] {
    const Vector mean = along_line(p.mean, p);
    const Vector spread = along_line(p.spread, p);
    for_each_block(p.n, p.width * p.channels, [&](index_t i, index_t n) {
      std::copy_n(p.pixels + i, n, p.out + i);
      auto out = adapt(p.out + i, n);
      xt::noalias(out) = (out / 255.F - mean) / spread;
    });
  };
}

auto stencil(const Stencil& p) {
  return [&p] {
    for_each_row(p.r - 2, [&p](index_t row) {
      const index_t first = (row + 1) * p.r + 1;
      const auto u = [&](index_t offset) { return adapt(p.u + first + offset, p.r - 2); };
      xt::noalias(adapt(p.out + first, p.r - 2)) =
          u(0) + Stencil::rate * (u(-p.r) + u(p.r) + u(-1) + u(1) - 4.F * u(0));
    });
  };
}

auto adam(const Adam& p) {
  return [&p] {
    for_each_block(p.n, 512, [&p](index_t i, index_t n) {
      const auto g = adapt(p.g + i, n);
      auto m = adapt(p.m + i, n);
      auto v = adapt(p.v + i, n);
      auto w = adapt(p.w + i, n);
      xt::noalias(m) = Adam::beta1 * m + (1 - Adam::beta1) * g;
      xt::noalias(v) = Adam::beta2 * v + (1 - Adam::beta2) * g * g;
      xt::noalias(w) = w - Adam::rate * m / (xt::sqrt(v) + Adam::epsilon);
    });
  };
}

const Entries entries(Contestant::xtensor, triad, chain, bias_gelu, outer, image, stencil, adam);

}  // namespace
}  // namespace bench
