// The sampling workloads as an eager library runs them at its best: one pass for each operation,
// into as few preallocated temporaries as will do.
#include "harness/weft.hpp"
#include "sampling/problems.hpp"

namespace bench {
namespace {

auto dropout(const Dropout& p) {
  return [x = view(p.x, p.n), out = view(p.out, p.n), mask = weft::empty<bool>(p.n).view(),
          t = temporary(p.n)] {
    weft::Generator gen = fresh_generator;
    assign(mask, bernoulli(gen, Dropout::keep_rate, x.shape()));
    assign(t, x * mask);
    assign(out, t / Dropout::keep_rate);
  };
}

auto monte_carlo(const MonteCarlo& p) {
  return [out = p.out, t = temporary(p.n)] {
    weft::Generator gen = fresh_generator;
    assign(t, normal(gen, t.shape()));
    assign(t, MonteCarlo::volatility * t);
    assign(t, MonteCarlo::drift + t);
    assign(t, exp(t));
    assign(t, t - 1);
    assign(t, maximum(t, 0));
    *out = mean(t).item();
  };
}

const Entries entries(Contestant::op_by_op, dropout, monte_carlo);

}  // namespace
}  // namespace bench
