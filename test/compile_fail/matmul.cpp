// Products whose static extents, axes or types do not fit.
#include <cstdint>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

using Wide = Tensor<float, 2, 3>;

[[maybe_unused]] void inner_extents(const Wide& a) {
#ifdef FAIL_INNER_EXTENTS
  // error: as many columns on the left as rows on the right
  (void)matmul(a, a);
#else
  (void)matmul(a, transpose(a));
#endif
}

[[maybe_unused]] void batches(const Tensor<float, 2, 4, 4>& a, const Tensor<float, 3, 4, 4>& b) {
#ifdef FAIL_BATCHES
  // error: matmul cannot broadcast the axes before the last two
  (void)matmul(a, b);
#else
  (void)matmul(a(all, newaxis), b);
#endif
}

[[maybe_unused]] void rank_zero(const Wide& a) {
#ifdef FAIL_RANK_ZERO
  // error: matmul needs an axis on each side
  (void)matmul(a, sum(a));
#else
  (void)matmul(a, sum(a, axis<0>));
#endif
}

[[maybe_unused]] void signs(const Tensor<std::uint64_t, dyn>& a, const Tensor<int, dyn>& b) {
#ifdef FAIL_SIGNS
  // error: uint64 and a signed integer have no common type
  (void)matmul(a, b);
#else
  (void)matmul(cast<int>(a), b);
#endif
}

[[maybe_unused]] void dot_extents(const Wide& a, const Tensor<float, 2>& v) {
#ifdef FAIL_DOT_EXTENTS
  // error: the axes that are summed must have equal extents
  (void)vecdot(a, v);
#else
  (void)vecdot(a, v, axis<0>);
#endif
}

[[maybe_unused]] void paired_axes(const Wide& a) {
#ifdef FAIL_PAIRED_AXES
  // error: tensordot needs as many axes of each operand
  (void)tensordot(a, a, axes<0, 1>, axis<0>);
#else
  (void)tensordot(a, a, axes<0, 1>, axes<0, 1>);
#endif
}

[[maybe_unused]] void too_many_axes(const Wide& a) {
#ifdef FAIL_TOO_MANY_AXES
  // error: tensordot sums over more axes than an operand has
  (void)tensordot<3>(a, a);
#else
  (void)tensordot<2>(a, a);
#endif
}

}  // namespace
}  // namespace weft::test
