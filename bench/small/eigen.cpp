// The small workloads in Eigen.
#include "harness/eigen.hpp"
#include "harness/entry.hpp"
#include "small/problems.hpp"

namespace bench {
namespace {

auto dynamic_64(const Dynamic64& p) {
  return [&p] { array(p.y, p.n) = array(p.a, p.n) * array(p.b, p.n) + array(p.c, p.n); };
}

const Entries entries(Contestant::eigen, dynamic_64);

}  // namespace
}  // namespace bench
