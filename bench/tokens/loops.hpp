// Token sampling by `std::partial_sort` and loops, tuned by hand.
#pragma once

#include <span>

namespace bench::loops {

/// The token that `uniform` draws from the logits `z`.
int token_by_top_k_and_p(std::span<const float> z, float temperature, int k, float p,
                         double uniform);
int token_by_top_p(std::span<const float> z, float temperature, float p, double uniform);

}  // namespace bench::loops
