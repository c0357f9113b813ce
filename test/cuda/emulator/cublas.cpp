// The part of cuBLAS that weft calls, as a plain column-major loop in a kernel of the emulator. It
// refuses what cuBLAS refuses, and also a call that could use TF32 or share a workspace.
#if __has_include(<cublas_v2.h>)

#include <algorithm>

#include <cublas_v2.h>

#include "emulator.hpp"

// The library's own names.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasMath_t mode = CUBLAS_TF32_TENSOR_OP_MATH;
  void* workspace = nullptr;
};

namespace {

template <class T>
struct ColumnMajor {
  T* data;
  cublasOperation_t form;
  long long leading;
  long long stride;

  [[nodiscard]] bool holds(int rows, int columns) const {
    return leading >= std::max(1, form == CUBLAS_OP_N ? rows : columns);
  }

  [[nodiscard]] T& at(int matrix, int i, int j) const {
    return data[matrix * stride + (form == CUBLAS_OP_N ? i + j * leading : j + i * leading)];
  }
};

template <class T>
struct PlainGemm {
  using Arguments = PlainGemm;
  static constexpr int most_threads = 32;
  int m, n, k, count;
  T alpha, beta;
  ColumnMajor<const T> a, b;
  ColumnMajor<T> c;

  static void run(const PlainGemm& call, const weft::test::FiberThread& thread) {
    for (int matrix = thread.id(); matrix < call.count; matrix += most_threads) {
      for (int i = 0; i != call.m * call.n; ++i) call.write(matrix, i % call.m, i / call.m);
    }
  }

  void write(int matrix, int i, int j) const {
    T total = 0;
    for (int term = 0; term != k; ++term) total += a.at(matrix, i, term) * b.at(matrix, term, j);
    T& result = c.at(matrix, i, j);
    result = alpha * total + (beta == 0 ? 0 : beta * result);
  }

  cublasStatus_t queue_on(const cublasContext& context) {
    if (std::min({m, n, k, count}) < 0 || !a.holds(m, k) || !b.holds(k, n) || !c.holds(m, n))
      return CUBLAS_STATUS_INVALID_VALUE;
    if (context.mode != CUBLAS_DEFAULT_MATH || context.workspace == nullptr)
      return CUBLAS_STATUS_NOT_SUPPORTED;
    void* arguments[]{this};
    const cudaError_t status = cudaLaunchKernel(weft::detail::cuda::entry_point<PlainGemm>(), 1,
                                                most_threads, arguments, 0, context.stream);
    return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
  }
};

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  handle->workspace = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t /*bytes*/) {
  handle->workspace = workspace;
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(readability-non-const-parameter): `c` is written through a `ColumnMajor`.
cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t a_form,
                                         cublasOperation_t b_form, int m, int n, int k,
                                         const float* alpha, const float* a, int lda,
                                         long long a_stride, const float* b, int ldb,
                                         long long b_stride, const float* beta, float* c, int ldc,
                                         long long c_stride, int count) {
  return PlainGemm<float>{m,
                          n,
                          k,
                          count,
                          *alpha,
                          *beta,
                          {a, a_form, lda, a_stride},
                          {b, b_form, ldb, b_stride},
                          {c, CUBLAS_OP_N, ldc, c_stride}}
      .queue_on(*handle);
}

cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t handle, cublasOperation_t a_form,
                                         cublasOperation_t b_form, int m, int n, int k,
                                         const double* alpha, const double* a, int lda,
                                         long long a_stride, const double* b, int ldb,
                                         long long b_stride, const double* beta, double* c, int ldc,
                                         long long c_stride, int count) {
  return PlainGemm<double>{m,
                           n,
                           k,
                           count,
                           *alpha,
                           *beta,
                           {a, a_form, lda, a_stride},
                           {b, b_form, ldb, b_stride},
                           {c, CUBLAS_OP_N, ldc, c_stride}}
      .queue_on(*handle);
}
// NOLINTEND(readability-non-const-parameter)

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

#endif
