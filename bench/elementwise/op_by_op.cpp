// The elementwise workloads as an eager library runs them at its best: one pass for each operation,
// into as few preallocated temporaries as will do.
#include "elementwise/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

auto triad(const Triad& p) {
  return [b = view(p.b, p.n), c = view(p.c, p.n), out = view(p.out, p.n), t = temporary(p.n)] {
    assign(t, 3 * c);
    assign(out, b + t);
  };
}

auto chain(const Chain& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), c = view(p.c, p.n), d = view(p.d, p.n),
          out = view(p.out, p.n), s = temporary(p.n), t = temporary(p.n)] {
    assign(s, a * b);
    assign(s, s + c);
    assign(t, a - d);
    assign(s, s * t);
    assign(t, 0.5F * b);
    assign(t, t * b);
    assign(s, s + t);
    assign(out, s - c);
  };
}

auto bias_gelu(const BiasGelu& p) {
  return [x = view(p.x, p.r, p.r), bias = view(p.bias, p.r), out = view(p.out, p.r, p.r),
          t = temporary(p.r, p.r)] {
    assign(t, x + bias);
    assign(out, gelu(t));
  };
}

auto outer(const Outer& p) {
  return [row = view(p.row, p.r), col = view(p.col, p.r, 1), out = view(p.out, p.r, p.r),
          exps = temporary(p.r), sines = temporary(p.r, 1), t = temporary(p.r, p.r)] {
    assign(exps, exp(row));
    assign(sines, sin(col));
    assign(t, exps * col);
    assign(out, t + sines);
  };
}

auto image(const Image& p) {
  const auto batch = weft::shape(p.images, p.height, p.width, p.channels);
  return [pixels = view(p.pixels, batch), mean = view(p.mean, p.channels),
          spread = view(p.spread, p.channels), out = view(p.out, batch),
          t = temporary(p.images, p.height, p.width, p.channels)] {
    assign(t, pixels / 255.F);
    assign(t, t - mean);
    assign(out, t / spread);
  };
}

auto stencil(const Stencil& p) {
  return [u = view(p.u, p.r, p.r), out = view(p.out, p.r, p.r), s = temporary(p.r - 2, p.r - 2),
          t = temporary(p.r - 2, p.r - 2)] {
    const auto before = range(0, -2);
    const auto inner = range(1, -1);
    const auto after = range(2, {});
    assign(s, u(before, inner) + u(after, inner));
    assign(s, s + u(inner, before));
    assign(s, s + u(inner, after));
    assign(t, 4 * u(inner, inner));
    assign(s, s - t);
    assign(s, Stencil::rate * s);
    out(inner, inner) = u(inner, inner) + s;
  };
}

auto adam(const Adam& p) {
  return [g = view(p.g, p.n), m = view(p.m, p.n), v = view(p.v, p.n), w = view(p.w, p.n),
          s = temporary(p.n), t = temporary(p.n)] {
    assign(m, Adam::beta1 * m);
    assign(t, (1 - Adam::beta1) * g);
    assign(m, m + t);
    assign(v, Adam::beta2 * v);
    assign(t, (1 - Adam::beta2) * g);
    assign(t, t * g);
    assign(v, v + t);
    assign(s, Adam::rate * m);
    assign(t, sqrt(v));
    assign(t, t + Adam::epsilon);
    assign(s, s / t);
    assign(w, w - s);
  };
}

const Entries entries(Contestant::op_by_op, triad, chain, bias_gelu, outer, image, stencil, adam);

}  // namespace
}  // namespace bench
