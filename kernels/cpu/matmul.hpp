// Matrix products on the CPU: which code computes them, and how threads share them.
#pragma once

#include <cstdint>

#include <weft/kernels/ir/matmul.hpp>

namespace weft::detail::products {

/// weft's own code for a block whose `k` is not 0, as the user's compiler has made it.
using OwnKernel = void (*)(const Block& block);

/// The code that computes a batch. Each of the first five is a reason for weft's own.
enum class Method : std::uint8_t {
  no_terms,
  small,
  narrow,
  unsuited,
  no_blas,
  blas,
  blas_on_copies
};

/// How a batch runs.
struct Course {
  Method method;
  int threads;
  index_t scratch_bytes;
};

/// That for up to `most_threads`, where 0 is the default. It may load the BLAS.
Course course_of(const Batch& batch, int most_threads);

/// Computes the products. If it throws, it has written nothing.
void multiply(const Batch& batch, OwnKernel kernel, int most_threads);

}  // namespace weft::detail::products
