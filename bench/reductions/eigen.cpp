// The workloads with reductions in Eigen, tuned by hand: a row at a time, so that it stays in the
// cache between its passes, under OpenMP.
#include <algorithm>
#include <cmath>

#include "harness/eigen.hpp"
#include "harness/entry.hpp"
#include "reductions/problems.hpp"

namespace bench {
namespace {

auto softmax(const Softmax& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      const auto x = array(p.x + i * p.r, p.r);
      auto out = array(p.out + i * p.r, p.r);
      out = (x - x.maxCoeff()).exp();
      out *= 1 / out.sum();
    });
  };
}

auto layer_norm(const LayerNorm& p) {
  return [&p] {
    for_each_row(p.r, [&p](index_t i) {
      const auto x = array(p.x + i * p.r, p.r);
      const auto centred = x - x.mean();
      const float scale = 1 / std::sqrt(centred.square().mean() + LayerNorm::epsilon);
      array(p.out + i * p.r, p.r) = centred * scale * array(p.g, p.r) + array(p.b, p.r);
    });
  };
}

/// The squared distances from a point to the rows of `centres`. Packs run across the centres, whose
/// number is a multiple of `block`, and a block's sums stay in registers.
void measure_distances(const float* point, const Eigen::ArrayXXf& centres, Eigen::ArrayXf& out) {
  constexpr int block = 32;
  for (index_t k = 0; k < centres.rows(); k += block) {
    Eigen::Array<float, block, 1> sums = Eigen::Array<float, block, 1>::Zero();
    for (index_t d = 0; d < centres.cols(); ++d) {
      sums += (centres.col(d).segment<block>(k) - point[d]).square();
    }
    out.segment<block>(k) = sums;
  }
}

// minCoeff is vectorised only when it is not asked for the index.
auto kmeans(const Kmeans& p) {
  return [&p] {
    const Eigen::ArrayXXf centres = Eigen::ArrayXXf::Map(p.c, p.dimensions, p.centres).transpose();
    for_each_share(p.points, line, [&](index_t first, index_t count) {
      Eigen::ArrayXf distances(p.centres);
      const float* start = distances.data();
      for (index_t i = first; i < first + count; ++i) {
        measure_distances(p.x + i * p.dimensions, centres, distances);
        p.out[i] = std::find(start, start + p.centres, distances.minCoeff()) - start;
      }
    });
  };
}

auto kmeans_by_rows(const KmeansByRows& p) {
  return [&p] {
    const auto centres = Eigen::MatrixXf::Map(p.c, p.dimensions, p.centres);
    for_each_row(p.points, [&](index_t i) {
      const auto point = Eigen::VectorXf::Map(p.x + i * p.dimensions, p.dimensions);
      (centres.colwise() - point).colwise().squaredNorm().minCoeff(p.out + i);
    });
  };
}

const Entries entries(Contestant::eigen, softmax, layer_norm, kmeans, kmeans_by_rows);

}  // namespace
}  // namespace bench
