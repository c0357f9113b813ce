// weft_add_dispatched compiles this file for each CPU level.
#include "dispatch/statements.hpp"

namespace bench {

void dispatched(const Triad& p) { statement(p); }
void dispatched(const BiasGelu& p) { statement(p); }
void dispatched(const Softmax& p) { statement(p); }
void dispatched(const LayerNorm& p) { statement(p); }

}  // namespace bench
