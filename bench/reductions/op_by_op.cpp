// The workloads with reductions as an eager library runs them at its best: one pass for each
// operation, into as few preallocated temporaries as will do.
#include "harness/weft.hpp"
#include "reductions/problems.hpp"

namespace bench {
namespace {

using weft::keepdims;
constexpr auto last = weft::axis<-1>;

auto softmax(const Softmax& p) {
  return [x = view(p.x, p.r, p.r), out = view(p.out, p.r, p.r), t = temporary(p.r, p.r),
          per_row = temporary(p.r, 1)] {
    assign(per_row, max(x, last, keepdims));
    assign(t, x - per_row);
    assign(t, exp(t));
    assign(per_row, sum(t, last, keepdims));
    assign(out, t / per_row);
  };
}

auto layer_norm(const LayerNorm& p) {
  return
      [x = view(p.x, p.r, p.r), g = view(p.g, p.r), b = view(p.b, p.r), out = view(p.out, p.r, p.r),
       t = temporary(p.r, p.r), squares = temporary(p.r, p.r), per_row = temporary(p.r, 1)] {
        assign(per_row, mean(x, last, keepdims));
        assign(t, x - per_row);
        assign(squares, square(t));
        assign(per_row, mean(squares, last, keepdims));
        assign(per_row, per_row + LayerNorm::epsilon);
        assign(per_row, rsqrt(per_row));
        assign(t, t * per_row);
        assign(t, t * g);
        assign(out, t + b);
      };
}

auto kmeans(const Kmeans& p) {
  return [x = view(p.x, p.points, 1, p.dimensions), c = view(p.c, p.centres, p.dimensions),
          out = view(p.out, p.points), t = temporary(p.points, p.centres, p.dimensions),
          distances = temporary(p.points, p.centres)] {
    assign(t, x - c);
    assign(t, square(t));
    assign(distances, sum(t, last));
    assign(out, argmin(distances, last));
  };
}

const Entries entries(Contestant::op_by_op, softmax, layer_norm, kmeans);

}  // namespace
}  // namespace bench
