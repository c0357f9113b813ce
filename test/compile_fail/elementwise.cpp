// Operations on types that they have no meaning for.
#include <cstdint>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

void max_of_two(const Tensor<float, dyn>& a) {
#ifdef FAIL_MAX_OF_TWO
  // error: use maximum
  (void)max(a, a);
#else
  (void)maximum(a, a);
#endif
}

void pack_as_condition(const Tensor<float, dyn>& a) {
#ifdef FAIL_PACK_AS_CONDITION
  // error: where\(\)
  (void)eval(elementwise_simd([](auto x) { return x < 0 ? -x : x; }, a));
#else
  (void)eval(elementwise_simd([](auto x) { return where(x < 0, -x, x); }, a));
#endif
}

void max_with_scalar(const Tensor<float, dyn>& a) {
#ifdef FAIL_MAX_WITH_SCALAR
  // error: use maximum
  (void)weft::max(a, 0);
#else
  (void)weft::maximum(a, 0);
#endif
}

void min_of_two(const Tensor<float, dyn>& a) {
#ifdef FAIL_MIN_OF_TWO
  // error: use minimum
  (void)min(a, a);
#else
  (void)minimum(a, a);
#endif
}

void uint64_with_signed(const Tensor<std::uint64_t, dyn>& a, const Tensor<std::int8_t, dyn>& b) {
#ifdef FAIL_UINT64_WITH_SIGNED
  // error: uint64 and a signed integer
  (void)eval(a + b);
#else
  (void)eval(a < b);
#endif
}

void bool_with_bool(const Tensor<bool, dyn>& a) {
#ifdef FAIL_BOOL_WITH_BOOL
  // error: no arithmetic on bool
  (void)eval(a + a);
#else
  (void)eval(cast<int>(a) + a);
#endif
}

void bits_of_floats(const Tensor<float, dyn>& a) {
#ifdef FAIL_BITS_OF_FLOATS
  // error: need integers or bool
  (void)eval(a & a);
#else
  (void)eval((a > 0) & (a < 1));
#endif
}

void function_of_other_arity(const Tensor<float, dyn>& a) {
#ifdef FAIL_FUNCTION_OF_OTHER_ARITY
  // error: one element of each operand
  (void)elementwise([](float x) { return x; }, a, a);
#else
  (void)elementwise([](float x) { return x; }, a);
#endif
}

void function_without_result(const Tensor<float, dyn>& a) {
#ifdef FAIL_FUNCTION_WITHOUT_RESULT
  // error: must return
  (void)elementwise([](float) {}, a);
#else
  (void)elementwise([](float x) { return x; }, a);
#endif
}

}  // namespace
}  // namespace weft::test
