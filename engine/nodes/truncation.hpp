// The passes that truncate rows of logits.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/engine/nodes/computed.hpp>
#include <weft/kernels/ops/truncation.hpp>

namespace weft::detail {

/// Gives the logits that `Count` cutoffs keep, and -inf for the others. Its further operands are
/// the arrays of the cutoffs.
template <int Count>
struct Truncate {
  static constexpr std::size_t slot = max_rank - 1;
  static constexpr const char* name = "truncate";
  Cutoffs cutoffs;
};

/// Gives a category of each such row. A uniform number for each comes before the arrays.
struct DrawTruncated {
  static constexpr std::size_t slot = max_rank - 1;
  static constexpr const char* name = "draw_truncated";
  static constexpr bool is_summary = true;
  Cutoffs cutoffs;
};

/// Either of them.
template <class P>
concept truncating_pass = line_pass<P> && std::same_as<decltype(P::cutoffs), Cutoffs>;

/// What a kernel is handed for such a pass.
template <int Count, tree_node Logits, tree_node... Arrays>
auto truncation_of(const Truncate<Count>& pass, const Logits& result, const Logits& logits,
                   const Arrays&... arrays) {
  return Truncation<typename Logits::value_type>{.cutoffs = pass.cutoffs,
                                                 .arrays = {arrays.data...},
                                                 .logits = logits.data,
                                                 .rows = logits.shape.size() / logits.shape[-1],
                                                 .length = logits.shape[-1],
                                                 .kept = result.data};
}

template <tree_node Result, tree_node Logits, tree_node Uniforms, tree_node... Arrays>
auto truncation_of(const DrawTruncated& pass, const Result& result, const Logits& logits,
                   const Uniforms& uniforms, const Arrays&... arrays) {
  return Truncation<typename Logits::value_type>{.cutoffs = pass.cutoffs,
                                                 .arrays = {arrays.data...},
                                                 .logits = logits.data,
                                                 .rows = result.shape.size(),
                                                 .length = logits.shape[-1],
                                                 .uniforms = uniforms.data,
                                                 .drawn = result.data};
}

}  // namespace weft::detail
