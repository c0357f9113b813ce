// The product alone, by one call of OpenBLAS on its own threads.
#include <cblas.h>
#include <omp.h>

#include "arrays/problems.hpp"
#include "harness/entry.hpp"

namespace bench {
namespace {

auto product_alone(const Product<false>& p) {
  return [&p, n = static_cast<int>(p.n)] {
    openblas_set_num_threads(omp_get_max_threads());
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, p.a, n, p.b, n, 0, p.out, n);
  };
}

const Entries entries(Contestant::baseline, product_alone);

}  // namespace
}  // namespace bench
