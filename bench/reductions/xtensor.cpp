// The workloads with reductions in xtensor with xsimd, with the same cuts and threads as Eigen.
// Each reduction is evaluated at once: a lazy one would be repeated for every element that reads
// it.
#include <algorithm>
#include <cmath>

#include <xtensor/xmanipulation.hpp>

#include "harness/entry.hpp"
#include "harness/xtensor.hpp"
#include "reductions/problems.hpp"

namespace bench {
namespace {

constexpr auto at_once = xt::evaluation_strategy::immediate;

auto softmax(const Softmax& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      const auto x = adapt(p.x + i * p.r, p.r);
      auto out = adapt(p.out + i * p.r, p.r);
      const float largest = xt::amax(x, at_once)();
      xt::noalias(out) = xt::exp(x - largest);
      const float scale = 1 / xt::sum<float>(out, at_once)();
      xt::noalias(out) = out * scale;
    });
  };
}

auto layer_norm(const LayerNorm& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      const auto x = adapt(p.x + i * p.r, p.r);
      auto out = adapt(p.out + i * p.r, p.r);
      const auto count = static_cast<float>(p.r);
      const float mean = xt::sum<float>(x, at_once)() / count;
      xt::noalias(out) = (x - mean) * (x - mean);
      const float variance = xt::sum<float>(out, at_once)() / count;
      const float scale = 1 / std::sqrt(variance + LayerNorm::epsilon);
      xt::noalias(out) = (x - mean) * scale * adapt(p.g, p.r) + adapt(p.b, p.r);
    });
  };
}

// xtensor's reductions are scalar, so the sum is written as updates across the centres.
auto kmeans(const Kmeans& p) {
  return [&p] {
    const xt::xtensor<float, 2> centres = xt::transpose(adapt(p.c, p.centres, p.dimensions));
    for_each_share(p.points, line, [&](index_t first, index_t count) {
      auto distances = xt::xtensor<float, 1>::from_shape({static_cast<std::size_t>(p.centres)});
      for (index_t i = first; i < first + count; ++i) {
        distances.fill(0);
        for (index_t d = 0; d < p.dimensions; ++d) {
          const auto c = adapt(centres.data() + d * p.centres, p.centres);
          const float x = p.x[i * p.dimensions + d];
          xt::noalias(distances) = distances + (c - x) * (c - x);
        }
        p.out[i] = std::ranges::min_element(distances) - distances.begin();
      }
    });
  };
}

const Entries entries(Contestant::xtensor, softmax, layer_norm, kmeans);

}  // namespace
}  // namespace bench
