// The workloads with reductions, each as the one statement that a user would write.
#include "workload.cuh"

namespace bench {
namespace {

constexpr auto last = weft::axis<-1>;

constexpr auto soft = [](auto& out, auto& x) { out = softmax(x, last); };

constexpr auto norm = [](auto& out, auto& x, auto& g, auto& b) { out = layer_norm(x) * g + b; };

constexpr auto kmeans = [](auto& out, auto& x, auto& c) {
  out = argmin(sum(square(x - c), last), last);
};

}  // namespace

void run_reductions(const Sizes& sizes) {
  const index_t rows = sizes.rows();
  const index_t r = Sizes::r;
  const index_t points = sizes.times(16384);
  const auto monte_carlo = [paths = weft::shape(sizes.n())](auto& out) {
    weft::Generator gen(1);
    out = mean(maximum(exp(0.03 + 0.2 * normal(gen, paths)) - 1, 0));
  };
  measure("softmax", 0, soft, output(rows, r), input(rows, r));
  measure("layer_norm", 0, norm, output(rows, r), input(rows, r), input(r), input(r));
  measure("kmeans", 0, kmeans, output<index_t>(points), input(points, 1, 32), input(64, 32));
  measure("monte_carlo", 0, monte_carlo, output());
}

}  // namespace bench
