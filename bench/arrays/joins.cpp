// Rolls, concatenations and paddings under arithmetic, each held against the same on slices.
#include <limits>

#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::axis;

struct Grids : Problem {
  using Problem::Problem;
  index_t n = squared(2048, 128);
  const float* u = input(n * n);
  const float* w = input(n * n);

  [[nodiscard]] double at(index_t row, index_t column) const {
    return u[(row + n) % n * n + (column + n) % n];
  }
  [[nodiscard]] bool is_inside(index_t i) const {
    return i / n != 0 && i / n != n - 1 && i % n != 0 && i % n != n - 1;
  }
};

/// A five-point step. Slices leave the border alone.
template <bool IsPeriodic>
struct Diffusion : Grids {
  using Grids::Grids;
  float* out = output(n * n, [this](index_t i) {
    const index_t y = i / n;
    const index_t x = i % n;
    if (!IsPeriodic && !is_inside(i)) return std::numeric_limits<double>::quiet_NaN();
    return u[i] + 0.1 * (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1) - 4 * at(y, x));
  });
};

auto by_rolls(const Diffusion<true>& p) {
  return [u = view(p.u, p.n, p.n), out = view(p.out, p.n, p.n)] {
    assign(out, u + 0.1 * (roll(u, 1, axis<0>) + roll(u, -1, axis<0>) + roll(u, 1, axis<1>) +
                           roll(u, -1, axis<1>) - 4 * u));
  };
}

auto by_shifted_slices(const Diffusion<false>& p) {
  return [u = view(p.u, p.n, p.n), out = view(p.out, p.n, p.n)] {
    const auto before = range(0, -2);
    const auto inner = range(1, -1);
    const auto after = range(2, {});
    out(inner, inner) =
        u(inner, inner) + 0.1 * (u(before, inner) + u(after, inner) + u(inner, before) +
                                 u(inner, after) - 4 * u(inner, inner));
  };
}

/// Twice `u` with its halves exchanged, and `w`.
struct Halves : Grids {
  using Grids::Grids;
  float* out = output(n * n, [this](index_t i) { return 2 * at(i / n, i % n + n / 2) + w[i]; });
};

auto by_concat(const Halves& p) {
  return [u = view(p.u, p.n, p.n), w = view(p.w, p.n, p.n), out = view(p.out, p.n, p.n),
          half = p.n / 2] {
    assign(out, 2 * concat(u(all, range(half, {})), u(all, range(0, half)), axis<1>) + w);
  };
}

auto by_halves(const Halves& p) {
  return [u = view(p.u, p.n, p.n), w = view(p.w, p.n, p.n), out = view(p.out, p.n, p.n),
          half = p.n / 2] {
    const auto left = range(0, half);
    const auto right = range(half, {});
    out(all, left) = 2 * u(all, right) + w(all, left);
    out(all, right) = 2 * u(all, left) + w(all, right);
  };
}

/// Twice the inside of `u` in a border of zeros, and `w`.
struct Bordered : Grids {
  using Grids::Grids;
  float* out = output(n * n, [this](index_t i) { return (is_inside(i) ? 2.0 * u[i] : 0) + w[i]; });
};

auto by_pad(const Bordered& p) {
  return [u = view(p.u, p.n, p.n), w = view(p.w, p.n, p.n), out = view(p.out, p.n, p.n)] {
    assign(out, 2 * pad(u(range(1, -1), range(1, -1)), {{1, 1}, {1, 1}}) + w);
  };
}

auto by_border(const Bordered& p) {
  return [u = view(p.u, p.n, p.n), w = view(p.w, p.n, p.n), out = view(p.out, p.n, p.n),
          ends = range({}, {}, p.n - 1)] {
    const auto inner = range(1, -1);
    out(inner, inner) = 2 * u(inner, inner) + w(inner, inner);
    out(ends) = w(ends);
    out(inner, ends) = w(inner, ends);
  };
}

const Comparison rolled("arrays/roll", by_rolls, by_shifted_slices);
const Comparison concatenated("arrays/concat", by_concat, by_halves);
const Comparison padded("arrays/pad", by_pad, by_border);

}  // namespace
}  // namespace bench
