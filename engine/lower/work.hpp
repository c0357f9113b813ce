// The kinds of work that a stage can do. Each names its kernels for the CPU here, and
// engine/cuda/planned/kernel_of.hpp gives it those for the GPU.
#pragma once

#include <weft/engine/lower/flat_node.hpp>
#include <weft/kernels/cpu/fold_kernel.hpp>
#include <weft/kernels/cpu/line_kernel.hpp>
#include <weft/kernels/cpu/map_kernel.hpp>

namespace weft::detail {

/// What a leaf does, or a node that only passes on the values of a child.
struct NoWork {};

inline namespace WEFT_PACK_NAMESPACE {

/// Evaluates `Formula` at each index.
template <class Formula>
struct MapWork {
  static constexpr StageType kernels() { return {.kernel = &map_kernel<Formula>}; }
};

/// Folds elements with `Reducer`. Over no elements, its result is a constant.
template <class Reducer>
struct FoldWork {
  using EmptyResult = Constant<typename Reducer::result_t>;
  static constexpr StageType kernels() {
    return {.fold = &fold_kernel<Reducer>, .constant_kernel = &map_kernel<EmptyResult>};
  }
};

/// Applies `Operation` to each whole line of the last axis.
template <line_operation Operation>
struct LineWork {
  static constexpr StageType kernels() {
    return {.kernel = &line_kernel<Operation>, .maps_lines = true};
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
