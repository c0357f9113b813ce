// Statements that are compiled both for this machine and for each CPU level.
#pragma once

#include "elementwise/problems.hpp"
#include "harness/weft.hpp"
#include "reductions/problems.hpp"

namespace bench {

inline void statement(const Triad& p) {
  assign(view(p.out, p.n), view(p.b, p.n) + 3 * view(p.c, p.n));
}

inline void statement(const BiasGelu& p) {
  assign(view(p.out, p.r, p.r), gelu(view(p.x, p.r, p.r) + view(p.bias, p.r)));
}

inline void statement(const Softmax& p) {
  assign(view(p.out, p.r, p.r), softmax(view(p.x, p.r, p.r)));
}

inline void statement(const LayerNorm& p) {
  assign(view(p.out, p.r, p.r), layer_norm(view(p.x, p.r, p.r)) * view(p.g, p.r) + view(p.b, p.r));
}

/// The statement, at the best level that the CPU has.
void dispatched(const Triad& p);
void dispatched(const BiasGelu& p);
void dispatched(const Softmax& p);
void dispatched(const LayerNorm& p);

}  // namespace bench
