// Sums along other axes, each held against the sum over the last axis of a square as large.
#include <cmath>
#include <cstddef>
#include <vector>

#include "harness/weft.hpp"

namespace bench {
namespace {

/// The `Width` of a square.
constexpr index_t square = 0;

enum class Over { axis0, last_axis, everything };

/// The sums of a matrix. All extents are dynamic.
template <index_t Width, Over Axes>
struct Sums : Problem {
  using Problem::Problem;
  index_t width = Width == square ? side() : Width;
  index_t rows = length() / width;
  index_t count = Axes == Over::axis0 ? width : Axes == Over::last_axis ? rows : 1;
  const float* x = input(rows * width);
  // The terms cancel, so the error goes with the usual size of a sum and not with its own.
  float* out = output(
      count, [totals = plain_sums()](index_t i) { return totals[static_cast<std::size_t>(i)]; },
      {.absolute = 1e-5 * std::sqrt(rows * width / count)});

  std::vector<double> plain_sums() const {
    std::vector<double> totals(static_cast<std::size_t>(count));
    for (index_t i = 0; i < rows * width; ++i) {
      const index_t total = Axes == Over::last_axis ? i / width : i % count;
      totals[static_cast<std::size_t>(total)] += x[i];
    }
    return totals;
  }
};

template <index_t Width>
auto last_axis(const Sums<Width, Over::last_axis>& p) {
  return [x = view(p.x, p.rows, p.width), out = view(p.out, p.count)] {
    assign(out, sum(x, weft::axis<-1>));
  };
}

template <index_t Width>
auto axis0(const Sums<Width, Over::axis0>& p) {
  return [x = view(p.x, p.rows, p.width), out = view(p.out, p.count)] {
    assign(out, sum(x, weft::axis<0>));
  };
}

auto everything(const Sums<square, Over::everything>& p) {
  return [x = view(p.x, p.rows, p.width), out = p.out] { *out = sum(x).item(); };
}

const Comparison comparisons[] = {
    {"sums/axis0", axis0<square>, last_axis<square>},
    {"sums/everything", everything, last_axis<square>},
    {"sums/last_axis_of_3", last_axis<3>, last_axis<square>},
    {"sums/axis0_of_2_columns", axis0<2>, last_axis<square>},
};

}  // namespace
}  // namespace bench
