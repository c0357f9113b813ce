// Axes that do not exist, and more of the largest elements than there are.
#include <weft/weft.hpp>

namespace weft::test {
namespace {

void sort_axis(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_SORT_AXIS
  // error: axis is out of range
  (void)eval(sort(x, axis<2>, descending));
#else
  (void)sort(x, axis<1>, descending);
#endif
}

void topk_axis(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_TOPK_AXIS
  // error: axis is out of range
  (void)topk(x, 1, axis<-3>).values;
#else
  (void)topk(x, 1, axis<-2>).values;
#endif
}

void topk_count(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_TOPK_COUNT
  // error: k is more than the extent
  (void)topk(x, dim<4>);
#else
  (void)topk(x, dim<3>);
#endif
}

void median_axis(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_MEDIAN_AXIS
  // error: a reduction takes axis
  (void)median(x, 1);
#else
  (void)median(x, axis<1>);
#endif
}

}  // namespace
}  // namespace weft::test
