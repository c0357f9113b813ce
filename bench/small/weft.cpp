// The small workloads in weft, and the hand loop that static views are held against.
#include "harness/weft.hpp"
#include "small/problems.hpp"

namespace bench {
namespace {

auto dynamic_64(const Dynamic64& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), c = view(p.c, p.n), y = view(p.y, p.n)] {
    assign(y, a * b + c);
  };
}

auto static_4x4(const MultiplyAdd<16>& p) {
  const weft::Shape<4, 4> shape;
  return [a = view(p.a, shape), b = view(p.b, shape), c = view(p.c, shape), y = view(p.y, shape)] {
    assign(y, a * b + c);
  };
}

// Without `__restrict` the compiler would leave so short a loop scalar.
void multiply_add_16(const float* a, const float* b, const float* c, float* __restrict y) {
  for (int i = 0; i < 16; ++i) y[i] = a[i] * b[i] + c[i];
}

auto hand_loop(const MultiplyAdd<16>& p) {
  return [a = p.a, b = p.b, c = p.c, y = p.y] { multiply_add_16(a, b, c, y); };
}

const Entries entries(Contestant::weft, dynamic_64);
const Comparison comparison("small/static_4x4", static_4x4, hand_loop);

}  // namespace
}  // namespace bench
