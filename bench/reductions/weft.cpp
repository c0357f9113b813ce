// The workloads with reductions in weft, each as the one statement that a user would write.
#include "harness/weft.hpp"
#include "reductions/problems.hpp"

namespace bench {
namespace {

using weft::keepdims;
constexpr auto last = weft::axis<-1>;

auto softmax(const Softmax& p) {
  return [x = view(p.x, p.r, p.r), out = view(p.out, p.r, p.r)] {
    assign(out, weft::softmax(x, last));
  };
}

auto softmax_by_hand(const Softmax& p) {
  return [x = view(p.x, p.r, p.r), out = view(p.out, p.r, p.r)] {
    const auto e = exp(x - max(x, last, keepdims));
    assign(out, e / sum(e, last, keepdims));
  };
}

auto layer_norm(const LayerNorm& p) {
  return [x = view(p.x, p.r, p.r), g = view(p.g, p.r), b = view(p.b, p.r),
          out = view(p.out, p.r, p.r)] { assign(out, weft::layer_norm(x) * g + b); };
}

auto kmeans(const Kmeans& p) {
  return [x = view(p.x, p.points, 1, p.dimensions), c = view(p.c, p.centres, p.dimensions),
          out = view(p.out, p.points)] { assign(out, argmin(sum(square(x - c), last), last)); };
}

auto kmeans_by_rows(const KmeansByRows& p) { return kmeans(p); }

const Entries entries(Contestant::weft, softmax, layer_norm, kmeans, kmeans_by_rows);
const Comparison comparison("reductions/softmax_by_hand", softmax_by_hand, softmax);

}  // namespace
}  // namespace bench
