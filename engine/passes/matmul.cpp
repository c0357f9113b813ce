#include <weft/engine/parts/account.hpp>
#include <weft/engine/passes/matmul.hpp>

namespace weft::detail::products {
namespace {

const char* method_text(Method method, const Block& block) {
  switch (method) {
    case Method::no_terms:
      return "all zeros";
    case Method::small:
      return "by weft's kernel, since it is small";
    case Method::narrow:
      return "by weft's kernel, since it has few columns";
    case Method::unsuited:
      return "by weft's kernel, for its type, extents or strides";
    case Method::no_blas:
      return "by weft's kernel, since no library for this CPU is available";
    case Method::blas_on_copies:
      return "by CBLAS gemm, on copies of blocks";
    case Method::blas:
      break;
  }
  return block.is_vector ? "by CBLAS gemv" : "by CBLAS gemm";
}

}  // namespace

Plan describe_batch(const Batch& batch, int lanes, const Cpu& executor) {
  check_thread_count(executor.threads);
  const Course course = course_of(batch, executor.threads);
  return parts::plan_of_pass(batch.text() + ", " + method_text(course.method, batch.first), lanes,
                             course.threads, course.scratch_bytes);
}

}  // namespace weft::detail::products
