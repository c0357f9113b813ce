// Dispatched statements, each held against itself as compiled for this machine.
#include "dispatch/statements.hpp"

namespace bench {
namespace {

template <problem P>
Comparison compare(const char* workload) {
  return {workload, +[](const P& p) { return [&p] { dispatched(p); }; },
          +[](const P& p) { return [&p] { statement(p); }; }};
}

const Comparison comparisons[] = {
    compare<Triad>("dispatch/dispatched_triad"),
    compare<BiasGelu>("dispatch/dispatched_bias_gelu"),
    compare<Softmax>("dispatch/dispatched_softmax"),
    compare<LayerNorm>("dispatch/dispatched_layer_norm"),
};

}  // namespace
}  // namespace bench
