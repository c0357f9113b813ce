// The elementwise workloads in weft, each as the one statement that a user would write.
#include "elementwise/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

auto triad(const Triad& p) {
  return
      [b = view(p.b, p.n), c = view(p.c, p.n), out = view(p.out, p.n)] { assign(out, b + 3 * c); };
}

auto chain(const Chain& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), c = view(p.c, p.n), d = view(p.d, p.n),
          out = view(p.out, p.n)] { assign(out, (a * b + c) * (a - d) + 0.5 * b * b - c); };
}

auto bias_gelu(const BiasGelu& p) {
  return [x = view(p.x, p.r, p.r), bias = view(p.bias, p.r), out = view(p.out, p.r, p.r)] {
    assign(out, gelu(x + bias));
  };
}

auto outer(const Outer& p) {
  return [row = view(p.row, p.r), col = view(p.col, p.r, 1), out = view(p.out, p.r, p.r)] {
    assign(out, exp(row) * col + sin(col));
  };
}

auto image(const Image& p) {
  const auto batch = weft::shape(p.images, p.height, p.width, p.channels);
  return [pixels = view(p.pixels, batch), mean = view(p.mean, p.channels),
          spread = view(p.spread, p.channels),
          out = view(p.out, batch)] { assign(out, (pixels / 255.F - mean) / spread); };
}

auto stencil(const Stencil& p) {
  return [u = view(p.u, p.r, p.r), out = view(p.out, p.r, p.r)] {
    const auto before = range(0, -2);
    const auto inner = range(1, -1);
    const auto after = range(2, {});
    const auto centre = u(inner, inner);
    const auto around = u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
    out(inner, inner) = centre + Stencil::rate * (around - 4 * centre);
  };
}

auto adam(const Adam& p) {
  return [g = view(p.g, p.n), m = view(p.m, p.n), v = view(p.v, p.n), w = view(p.w, p.n)] {
    weft::fuse(store(m, Adam::beta1 * m + (1 - Adam::beta1) * g),
               store(v, Adam::beta2 * v + (1 - Adam::beta2) * g * g),
               store(w, w - Adam::rate * m / (sqrt(v) + Adam::epsilon)));
  };
}

const Entries entries(Contestant::weft, triad, chain, bias_gelu, outer, image, stencil, adam);

}  // namespace
}  // namespace bench
