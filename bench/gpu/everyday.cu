// The everyday workloads that make sense at a GPU's scale: short axes, short rows and columns.
#include "workload.cuh"

namespace bench {
namespace {

constexpr auto first = weft::axis<0>;

constexpr auto unit_vectors = [](auto& out, auto& p) {
  out = p / sqrt(sum(p * p, weft::axis<-1>, weft::keepdims));
};

constexpr auto by_row = [](auto& out, auto& x, auto& col) { out = (x - col) * col; };

constexpr auto two_exps = [](auto& out, auto& a, auto& b) { out = exp(a) + exp(b); };

constexpr auto transposed = [](auto& out, auto& a, auto& b) { out = a + transpose(b); };

constexpr auto short_rows = [](auto& out, auto& x) { out = softmax(x); };

constexpr auto column_mean = [](auto& out, auto& x) { out = mean(x, first); };

constexpr auto standardise = [](auto& out, auto& x) {
  out = (x - mean(x, first)) / stddev(x, first);
};

constexpr auto group_norm = [](auto& out, auto& x) {
  constexpr auto group = weft::axes<-2, -1>;
  out = (x - mean(x, group, weft::keepdims)) / sqrt(var(x, group, weft::keepdims) + 1e-5);
};

}  // namespace

void run_everyday(const Sizes& sizes) {
  const index_t n = sizes.times(index_t{1} << 22U);
  const index_t rows = sizes.times(1024);
  const index_t r = Sizes::r;
  const index_t points = sizes.times(1 << 20);
  const index_t lines = sizes.times(1 << 15);
  const index_t images = sizes.times(64);
  const Operand vectors(weft::Tensor<float, weft::dyn, 3>(input(points, 3).host));
  measure("unit_vectors", 0, unit_vectors, output(points, weft::dim<3>), vectors);
  measure("by_row", 0, by_row, output(rows, r), input(rows, r), input(rows, 1));
  measure("two_exps", 0, two_exps, output(n), input(n), input(n));
  measure("transposed", 0, transposed, output(rows, r), input(rows, r), input(r, rows));
  measure("softmax_128", 0, short_rows, output(lines, 128), input(lines, 128));
  measure("softmax_197", 0, short_rows, output(lines, 197), input(lines, 197));
  measure("column_mean", 0, column_mean, output(r), input(rows, r));
  measure("standardise", 0, standardise, output(lines, 128), input(lines, 128));
  measure("group_norm", 0, group_norm, output(images, 32, 8, 196), input(images, 32, 8, 196));
}

}  // namespace bench
