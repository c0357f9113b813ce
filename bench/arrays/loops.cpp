// Scans, sorts and scatters as plain loops and standard algorithms, on one thread; and Eigen's
// product.
#include <algorithm>
#include <numeric>
#include <vector>

#include "arrays/problems.hpp"
#include "harness/eigen.hpp"
#include "harness/entry.hpp"

namespace bench {
namespace {

auto along_rows(const RunningSum<1>& p) {
  return [&p] {
    for (index_t i = 0; i < p.n; ++i)
      std::partial_sum(p.x + i * p.n, p.x + (i + 1) * p.n, p.out + i * p.n);
  };
}

auto down_columns(const RunningSum<0>& p) {
  return [x = p.x, out = p.out, n = p.n] {
    std::copy_n(x, n, out);
    for (index_t i = 1; i < n; ++i) {
#pragma omp simd
      for (index_t j = 0; j < n; ++j) out[i * n + j] = out[(i - 1) * n + j] + x[i * n + j];
    }
  };
}

auto largest_partly(const TopK& p) {
  return [&p] {
    std::vector<int> order(TopK::columns);
    for (index_t i = 0; i < p.rows; ++i) {
      const float* const row = p.x + i * TopK::columns;
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + TopK::k, order.end(),
                        [row](int a, int b) { return row[a] > row[b]; });
      std::copy_n(order.begin(), TopK::k, p.out + i * TopK::k);
    }
  };
}

template <index_t Bins>
auto added_in_turn(const ScatterAdd<Bins>& p) {
  return [indices = p.indices, values = p.values, out = p.out, n = p.n] {
    for (index_t i = 0; i < n; ++i) out[indices[i]] += values[i];
  };
}

const Entries loops(Contestant::loop, along_rows, down_columns, largest_partly, added_in_turn<64>,
                    added_in_turn<1 << 20>);

auto product_4x4(const Product4x4& p) {
  using Matrix = Eigen::Matrix<float, 4, 4, Eigen::RowMajor>;
  return [a = p.a, b = p.b, out = p.out] {
    Eigen::Map<Matrix> result(out);
    result.noalias() = Eigen::Map<const Matrix>(a) * Eigen::Map<const Matrix>(b);
  };
}

const Entries products(Contestant::eigen, product_4x4);

}  // namespace
}  // namespace bench
