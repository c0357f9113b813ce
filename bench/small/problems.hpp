// Workloads so small that a statement's overhead is all that shows. `--size` does not change them.
#pragma once

#include "harness/problem.hpp"

namespace bench {

/// `y = a * b + c` on `Count` elements.
template <index_t Count>
struct MultiplyAdd : Problem {
  using Problem::Problem;
  index_t n = Count;
  const float* a = input(n);
  const float* b = input(n);
  const float* c = input(n);
  float* y = output(n, [this](index_t i) { return double{a[i]} * b[i] + c[i]; });
};

struct Dynamic64 : MultiplyAdd<64> {
  static constexpr auto name = "small/dynamic_64";
  using MultiplyAdd::MultiplyAdd;
};

}  // namespace bench
