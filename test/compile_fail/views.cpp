// Views that would dangle or write to constants, and slices that do not fit the rank.
#include <span>
#include <utility>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

void temporary_container(std::vector<float>& values) {
#ifdef FAIL_TEMPORARY_CONTAINER
  // error: temporary container
  (void)view(std::vector<float>(values));
#else
  (void)view(std::span(values));
#endif
}

void temporary_container_with_extents(std::vector<float>& values) {
#ifdef FAIL_TEMPORARY_CONTAINER_WITH_EXTENTS
  // error: temporary container
  (void)view(std::move(values), 2, 3);
#else
  (void)view(values, 2, 3);
#endif
}

void pointer_without_extents(const float* data) {
#ifdef FAIL_POINTER_WITHOUT_EXTENTS
  // error: pointer needs extents
  (void)view(data);
#else
  (void)view(data, 3);
#endif
}

void too_few_strides(const float* data) {
#ifdef FAIL_TOO_FEW_STRIDES
  // error: one stride for each axis
  (void)strided_view(data, shape(2, 3), {1});
#else
  (void)strided_view(data, shape(2, 3), {3, 1});
#endif
}

void const_data(std::vector<float>& values) {
#ifdef FAIL_CONST_DATA
  // error: read-only
  assign(view(std::as_const(values)), 1);
#else
  assign(view(values), 1);
#endif
}

void slice_of_const_tensor(Tensor<float, dyn>& a) {
#ifdef FAIL_SLICE_OF_CONST_TENSOR
  // error: read-only
  std::as_const(a)(range(0, 2)) = 1;
#else
  a(range(0, 2)) = 1;
#endif
}

void element_of_const_tensor(Tensor<float, dyn>& a) {
#ifdef FAIL_ELEMENT_OF_CONST_TENSOR
  // error: read-only|const value
  std::as_const(a)(0) = 1;
#else
  a(0) = 1;
#endif
}

float too_many_subscripts(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_TOO_MANY_SUBSCRIPTS
  // error: too many subscripts
  return a(0, 0, 0);
#else
  return a(0, 0, newaxis)(0);
#endif
}

void two_ellipses(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_TWO_ELLIPSES
  // error: one ellipsis
  (void)a(ellipsis, 0, ellipsis);
#else
  (void)a(ellipsis, 0);
#endif
}

void floating_subscript(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_FLOATING_SUBSCRIPT
  // error: a subscript is an integer
  (void)a(0.5);
#else
  (void)a(0);
#endif
}

void repeated_axis(const Tensor<float, dyn, dyn>& a) {
#ifdef FAIL_REPEATED_AXIS
  // error: every axis once
  (void)permute<0, 0>(a);
#else
  (void)permute<1, 0>(a);
#endif
}

struct ColumnMajor {
  std::array<float, 6> elements{};
  std::array<index_t, 2> steps{1, 2};

  [[nodiscard]] const float* data() const { return elements.data(); }
  [[nodiscard]] index_t size() const { return std::ssize(elements); }
  [[nodiscard]] std::array<index_t, 2> strides() const { return steps; }
};

void container_with_strides(const ColumnMajor& m) {
#ifdef FAIL_CONTAINER_WITH_STRIDES
  // error: may be column-major
  (void)view(m, 2, 3);
#else
  (void)strided_view(m.data(), shape(2, 3), m.strides());
#endif
}

}  // namespace
}  // namespace weft::test
