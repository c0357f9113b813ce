// Shapes, widths and axes that do not fit a rearrangement or a scan.
#include <weft/weft.hpp>

namespace weft::test {
namespace {

void clashing_extents(const Tensor<float, 2, 3>& a, const Tensor<float, 2, 4>& b) {
#ifdef FAIL_CLASHING_EXTENTS
  // error: cannot be joined
  (void)concat(a, b);
#else
  (void)concat(a, b, axis<1>);
#endif
}

void other_ranks(const Tensor<float, 2, 3>& a, const Tensor<float, 3>& b) {
#ifdef FAIL_OTHER_RANKS
  // error: need one rank
  (void)concat(a, b);
#else
  (void)concat(a, b(newaxis));
#endif
}

void stack_of_other_shapes(const Tensor<float, 2>& a, const Tensor<float, 3>& b) {
#ifdef FAIL_STACK_OF_OTHER_SHAPES
  // error: cannot be joined
  (void)stack(a, b);
#else
  (void)stack(a, b(range(0, 2)));
#endif
}

void axis_as_integer(const Tensor<float, dyn>& a) {
#ifdef FAIL_AXIS_AS_INTEGER
  // error: and then one axis<N>
  (void)concat(a, a, 0);
#else
  (void)concat(a, a, axis<0>);
#endif
}

void too_few_widths(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_TOO_FEW_WIDTHS
  // error: one pair of widths for each axis
  (void)pad(a, {{1, 1}});
#else
  (void)pad(a, {{1, 1}, {0, 0}});
#endif
}

void roll_along_no_axis(const Tensor<float, dyn>& a) {
#ifdef FAIL_ROLL_ALONG_NO_AXIS
  // error: axis is out of range
  (void)roll(a, 1, axis<1>);
#else
  (void)roll(a, 1, axis<0>);
#endif
}

void roll_of_matrix_without_axis(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_ROLL_OF_MATRIX_WITHOUT_AXIS
  // error: name the axis
  (void)roll(a, 1);
#else
  (void)roll(a(0), 1);
#endif
}

void scan_along_no_axis(const Tensor<float, dyn>& a) {
#ifdef FAIL_SCAN_ALONG_NO_AXIS
  // error: axis is out of range
  (void)cumsum(a, axis<1>);
#else
  (void)cumsum(a);
#endif
}

void wide_windows(const Tensor<float, 3>& a) {
#ifdef FAIL_WIDE_WINDOWS
  // error: more than the extent
  (void)windows(a, dim<4>, 1);
#else
  (void)windows(a, dim<3>, 1);
#endif
}

void squeeze_of_long_axis(const Tensor<float, 1, 3>& a) {
#ifdef FAIL_SQUEEZE_OF_LONG_AXIS
  // error: only axes of extent 1
  (void)squeeze(a, axis<1>);
#else
  (void)squeeze(a, axis<0>);
#endif
}

void reshape_to_other_size(const Tensor<float, 2, 3>& a) {
#ifdef FAIL_RESHAPE_TO_OTHER_SIZE
  // error: cannot change the number of elements
  (void)reshape(a, dim<5>);
#else
  (void)reshape(a, dim<6>);
#endif
}

void diagonal_of_vector(const Tensor<float, 3>& a) {
#ifdef FAIL_DIAGONAL_OF_VECTOR
  // error: needs two axes
  (void)diagonal(a);
#else
  (void)diagonal(a(newaxis));
#endif
}

}  // namespace
}  // namespace weft::test
