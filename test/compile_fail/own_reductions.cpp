// Functions that `reduce` cannot take, and options in the wrong order.
#include <weft/weft.hpp>

namespace weft::test {
namespace {

void capture(const Tensor<int, 2, 3>& x, int modulus) {
#ifdef FAIL_CAPTURE
  // error: captures nothing
  // max-lines: 20
  (void)reduce([modulus](auto a, auto b) { return (a + b) % modulus; }, 0, x).item();
#else
  (void)(reduce([](auto a, auto b) { return a + b; }, 0, x) % modulus);
#endif
}

void not_generic(const Tensor<int, 2, 3>& x) {
#ifdef FAIL_NOT_GENERIC
  // error: two packs
  (void)reduce([](int a, int b) { return a | b; }, 0, x);
#else
  (void)reduce([](auto a, auto b) { return a | b; }, 0, x);
#endif
}

void other_type(const Tensor<int, 2, 3>& x) {
#ifdef FAIL_OTHER_TYPE
  // error: must return the type that it is given
  (void)reduce([](auto a, auto b) { return hypot(a, b); }, 0, x);
#else
  (void)reduce([](auto a, auto b) { return hypot(a, b); }, 0, cast<double>(x));
#endif
}

void correction_first(const Tensor<int, 2, 3>& x) {
#ifdef FAIL_CORRECTION_FIRST
  // error: Correction comes last
  (void)var(x, Correction{1}, axis<0>);
#else
  (void)var(x, axis<0>, Correction{1});
#endif
}

}  // namespace
}  // namespace weft::test
