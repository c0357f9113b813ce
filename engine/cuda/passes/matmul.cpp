#include <algorithm>
#include <limits>

#include <weft/engine/cuda/passes/cublas.cuh>
#include <weft/engine/cuda/passes/matmul.cuh>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/engine/parts/account.hpp>

namespace weft::detail::cuda {
namespace {

using products::Batch;

/// Whether the products are large enough for cuBLAS, and it takes them as they lie. It gets a call
/// for each block, so those must be few or large.
bool goes_to_cublas(const Batch& batch) {
  const products::Block& block = batch.first;
  const double work = block.volume() * static_cast<double>(block.count);
  return block.volume() >= 16 * 16 * 16 && (batch.blocks() <= 4 || work >= 0x1p24) &&
         suits_blas(block) && blas_layout(block.a, block.m, block.k) &&
         blas_layout(block.b, block.k, block.n) && block.a.next >= 0 && block.b.next >= 0 &&
         block.count <= std::numeric_limits<int>::max() && has_cublas();
}

/// Whether there are enough squares to keep a GPU busy.
bool takes_squares(const Batch& batch) {
  const products::Block& block = batch.first;
  return std::min(block.m, block.n) >= index_t{4} * matmul_square &&
         batch.blocks() * block.count * block.c_next >= 4 * few_blocks * block_size;
}

MatmulArguments matmul_arguments(const Batch& batch) {
  const products::Block& block = batch.first;
  const index_t side = takes_squares(batch) ? matmul_square : 1;
  MatmulArguments arguments{.first = block,
                            .down = Divider(ceil_div(block.m, side)),
                            .across = Divider(ceil_div(block.n, side)),
                            .axes = {{Divider(block.count), block.a.next, block.b.next}},
                            .rank = 1};
  for (const products::BatchAxis& axis : std::span(batch.axes).first(batch.rank))
    arguments.axes[arguments.rank++] = {Divider(axis.extent), axis.a, axis.b};
  arguments.tasks =
      batch.blocks() * block.count * arguments.down.divisor() * arguments.across.divisor();
  return arguments;
}

}  // namespace

void multiply(const Batch& batch, const MatmulKernels& kernels, const Cuda& executor) {
  const products::Block& block = batch.first;
  Submission submission(stream_of(executor));
  submission.use(block.c, true);
  if (block.k == 0) {
    submission.clear(block.c, batch.blocks() * block.count * block.c_next * block.type.bytes);
    submission.finish();
    return;
  }
  submission.use(block.a.data, false);
  submission.use(block.b.data, false);
  if (goes_to_cublas(batch)) {
    queue_by_cublas(batch, stream_of(executor), submission.scratch(cublas_workspace_bytes));
  } else {
    const MatmulArguments arguments = matmul_arguments(batch);
    submission.launch(takes_squares(batch) ? kernels.for_squares : kernels.for_elements,
                      {std::min(ceil_div(arguments.tasks, block_size), most_blocks)}, &arguments);
  }
  submission.finish();
}

Plan describe_products(const Batch& batch) {
  const auto threads = static_cast<int>(std::min<index_t>(matmul_arguments(batch).tasks, 1 << 30));
  if (!goes_to_cublas(batch)) {
    const char* const method = batch.first.k == 0 ? ", all zeros" : ", by weft's kernel";
    return parts::plan_of_pass(batch.text() + method, 1, threads);
  }
  Plan plan = parts::plan_of_pass(batch.text() + ", by cuBLAS", 1, threads, cublas_workspace_bytes);
  plan.kernels = static_cast<int>(std::min<index_t>(batch.blocks(), 1 << 30));
  return plan;
}

}  // namespace weft::detail::cuda
