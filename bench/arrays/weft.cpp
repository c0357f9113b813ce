// Scans, sorts, scatters and products in weft.
#include "arrays/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::axis, weft::dim;

template <int Axis>
auto running_sum(const RunningSum<Axis>& p) {
  return [x = view(p.x, p.n, p.n), out = view(p.out, p.n, p.n)] {
    assign(out, cumsum(x, axis<Axis>));
  };
}

auto sorted(const Sort& p) {
  return [x = view(p.x, p.n), out = view(p.out, p.n)] { assign(out, sort(x)); };
}

auto sorted_positions(const Argsort& p) {
  return [x = view(p.x, p.n), out = view(p.out, p.n)] { assign(out, argsort(x)); };
}

auto largest(const TopK& p) {
  return [x = view(p.x, p.rows, TopK::columns), out = view(p.out, p.rows, TopK::k)] {
    const auto [values, indices] = topk(x, TopK::k);
    assign(out, indices);
  };
}

template <index_t Bins>
auto scattered(const ScatterAdd<Bins>& p) {
  return [indices = view(p.indices, p.n), values = view(p.values, p.n), out = view(p.out, p.bins)] {
    scatter_add(out, indices, values);
  };
}

auto product_4x4(const Product4x4& p) {
  return [a = view(p.a, dim<4>, dim<4>), b = view(p.b, dim<4>, dim<4>),
          out = view(p.out, dim<4>, dim<4>)] { assign(out, matmul(a, b)); };
}

auto layer(const Product<true>& p) {
  return [a = view(p.a, p.n, p.n), b = view(p.b, p.n, p.n), bias = view(p.bias, p.n),
          out = view(p.out, p.n, p.n)] { assign(out, gelu(matmul(a, b) + bias)); };
}

const Entries entries(Contestant::weft, running_sum<1>, running_sum<0>, sorted, sorted_positions,
                      largest, scattered<64>, scattered<1 << 20>, product_4x4, layer);

}  // namespace
}  // namespace bench
