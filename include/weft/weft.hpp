// Everything but the headers for other tools' data, such as <weft/npy.hpp>.
#pragma once

// Each header comes after those that it includes, which keeps the "included from" lines of a
// compile error few.
// clang-format off
#include <weft/kernels/config.hpp>
#include <weft/subscripts.hpp>
#include <weft/expression.hpp>
#include <weft/apply.hpp>
#include <weft/assignment.hpp>
#include <weft/view.hpp>
#include <weft/mdspan.hpp>
#include <weft/eigen.hpp>
#include <weft/tensor.hpp>
#include <weft/ref.hpp>
#include <weft/axes.hpp>
#include <weft/rearrange.hpp>
#include <weft/reshape.hpp>
#include <weft/joining.hpp>
#include <weft/evaluation.hpp>
#include <weft/operators.hpp>
#include <weft/in_place.hpp>
#include <weft/functions.hpp>
#include <weft/elementwise.hpp>
#include <weft/creation.hpp>
#include <weft/triangles.hpp>
#include <weft/reductions.hpp>
#include <weft/nan_reductions.hpp>
#include <weft/reduce.hpp>
#include <weft/normalization.hpp>
#include <weft/scans.hpp>
#include <weft/gather.hpp>
#include <weft/scatter.hpp>
#include <weft/sorting.hpp>
#include <weft/selection.hpp>
#include <weft/matmul.hpp>
#include <weft/generator.hpp>
#include <weft/checked_parameters.hpp>
#include <weft/sampling.hpp>
#include <weft/rejection_sampling.hpp>
#include <weft/weights.hpp>
#include <weft/multinomial.hpp>
#include <weft/truncation.hpp>
#include <weft/distributions.hpp>
#include <weft/gamma_family.hpp>
#include <weft/divergences.hpp>
#include <weft/permutation.hpp>
#include <weft/quantized.hpp>
#include <weft/quantization.hpp>
// clang-format on
