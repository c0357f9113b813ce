// Mistakes with scatters, selection and searching.
#include <tuple>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

void values_that_clash(Tensor<float, 2, 3>& x) {
#ifdef FAIL_VALUES_THAT_CLASH
  // error: cannot broadcast the values
  scatter_add(x, Tensor<int, 4>(), Tensor<float, 2, 3>());
#else
  scatter_add(x, Tensor<int, 4>(), Tensor<float, 4, 3>());
#endif
}

void floating_indices(Tensor<float, 3>& x) {
#ifdef FAIL_FLOATING_INDICES
  // error: indices must be integers
  scatter_max(x, x, 1);
#else
  scatter_max(x, Tensor<int, 3>(), 1);
#endif
}

void adding_bool(Tensor<bool, 3>& x) {
#ifdef FAIL_ADDING_BOOL
  // error: use scatter_max
  scatter_add(x, 0, true);
#else
  scatter_max(x, 0, true);
#endif
}

void read_only(const Tensor<float, 3>& x) {
#ifdef FAIL_READ_ONLY
  // error: read-only
  scatter_add(x, 0, 1);
#else
  scatter_add(eval(x), 0, 1);
#endif
}

void weights_that_clash(const Tensor<int, 3>& x) {
#ifdef FAIL_WEIGHTS_THAT_CLASH
  // error: cannot broadcast the values
  (void)bincount(x, 5, Tensor<float, 5>());
#else
  (void)bincount(x, 5, x);
#endif
}

void too_many_indices(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_TOO_MANY_INDICES
  // error: one for each axis
  (void)take(x, std::tuple{0, 0, 0});
#else
  (void)take(x, std::tuple{0, 0});
#endif
}

void indices_that_clash(const Tensor<int, 2, 3>& x) {
#ifdef FAIL_INDICES_THAT_CLASH
  // error: cannot broadcast these indices
  (void)take(x, std::tuple{x, Tensor<int, 2>()});
#else
  (void)take(x, std::tuple{x, Tensor<int, 3>()});
#endif
}

void mask_that_clashes(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_MASK_THAT_CLASHES
  // error: cannot broadcast the mask
  (void)extract(Tensor<bool, 2>(), x);
#else
  (void)extract(Tensor<bool, 3>(), x);
#endif
}

void sorted_table(const Tensor<float, 2, 3>& x) {
#ifdef FAIL_SORTED_TABLE
  // error: of rank 1
  (void)searchsorted(x, 1);
#else
  (void)searchsorted(x(0), 1);
#endif
}

}  // namespace
}  // namespace weft::test
