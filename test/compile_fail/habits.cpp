// What is natural in NumPy, PyTorch or Eigen, and is spelled otherwise here.
#include <cmath>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

using Matrix = Tensor<float, dyn, dyn>;

float reduction_as_number(const Matrix& a) {
#ifdef FAIL_REDUCTION_AS_NUMBER
  // error: CallItemToGetItsValue
  return sum(a);
#else
  return sum(a).item();
#endif
}

void square_brackets(const Matrix& a) {
#ifdef FAIL_SQUARE_BRACKETS
  // error: round brackets
  (void)a[0];
#else
  (void)a(0);
#endif
}

void assigned_in_square_brackets(Tensor<float, dyn>& v) {
#ifdef FAIL_ASSIGNED_IN_SQUARE_BRACKETS
  // error: round brackets
  // max-lines: 20
  v[0] = 1;
#else
  v(0) = 1;
#endif
}

void assignment_in_fuse(Matrix& a, Matrix& b) {
#ifdef FAIL_ASSIGNMENT_IN_FUSE
  // error: store\(a, e\) for a = e
  // max-lines: 20
  fuse(a = b * 2, b += a);
#else
  fuse(store(a, b * 2), store(b, b + a));
#endif
}

void standard_function_of_a_pack(const Matrix& a) {
#ifdef FAIL_STANDARD_FUNCTION_OF_A_PACK
  // error: without std::
  // max-lines: 20
  (void)eval(elementwise_simd([](auto v) { return v * std::exp(v); }, a));
#else
  (void)eval(elementwise_simd([](auto v) { return v * exp(v); }, a));
#endif
}

float loop_over_a_tree(const Matrix& a) {
  float total = 0;
#ifdef FAIL_LOOP_OVER_A_TREE
  // error: deleted
  // quotes: eval\(e\) has
  for (const float x : a + 1) total += x;
#else
  for (const float x : eval(a + 1)) total += x;
#endif
  return total;
}

void mask_as_subscript(Matrix& a) {
#ifdef FAIL_MASK_AS_SUBSCRIPT
  // error: masked\(\) for a mask
  a(a < 0) = 0;
#else
  masked(a, a < 0) = 0;
#endif
}

void constructed_from_extents() {
#ifdef FAIL_CONSTRUCTED_FROM_EXTENTS
  // error: zeros<T>\(2, 3\)
  const Matrix a(2, 3);
#else
  const Matrix a = zeros<float>(2, 3);
#endif
}

void constructed_from_elements() {
#ifdef FAIL_CONSTRUCTED_FROM_ELEMENTS
  // error: tensor<T>\(\{
  const Tensor<float, 2> a{0.5F, 2};
#else
  const Tensor<float, 2> a = tensor<float>({0.5F, 2});
#endif
}

void integer_axis_of_softmax(const Matrix& a) {
#ifdef FAIL_INTEGER_AXIS_OF_SOFTMAX
  // error: as axis<0> or axis<-1>
  (void)softmax(a, -1);
#else
  (void)softmax(a, axis<-1>);
#endif
}

void integer_axis_of_take(const Matrix& a, const Tensor<int, dyn>& indices) {
#ifdef FAIL_INTEGER_AXIS_OF_TAKE
  // error: as axis<0> or axis<-1>
  (void)take(a, indices, 1);
#else
  (void)take(a, indices, axis<1>);
#endif
}

void unmarked_categorical(const Matrix& a) {
#ifdef FAIL_UNMARKED_CATEGORICAL
  // error: probs\(p\) or logits\(z\)
  (void)Categorical(a).entropy();
#else
  (void)Categorical(probs(a)).entropy();
#endif
}

void unmarked_bernoulli() {
#ifdef FAIL_UNMARKED_BERNOULLI
  // error: probs\(p\) or logits\(z\)
  (void)Bernoulli(0.5).entropy();
#else
  (void)Bernoulli(probs(0.5)).entropy();
#endif
}

// A lazy number is no `float`, so a user's overloads for both stay apart.
static_assert(!std::is_convertible_v<decltype(sum(Matrix{})), float>);

}  // namespace
}  // namespace weft::test
