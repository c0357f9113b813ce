// view(m), with Kokkos's mdspan or the standard one and, where there is a CUDA Toolkit, with
// NVIDIA's.
#include <array>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <doctest/doctest.h>
#if __has_include(<cuda/std/mdspan>)
#include <cuda/std/array>
#include <cuda/std/mdspan>
#endif
#ifdef WEFT_TEST_STANDARD_MDSPAN
#include <mdspan>
#else
#include <experimental/mdspan>
#endif

#include <weft/weft.hpp>

namespace weft::test {
namespace {

#ifdef WEFT_TEST_STANDARD_MDSPAN
namespace stdex = std;
#else
namespace stdex = std::experimental;
#endif

constexpr std::size_t any = std::dynamic_extent;

std::vector<float> counting() {
  std::vector<float> values(4000);
  std::iota(values.begin(), values.end(), 0.f);
  return values;
}

/// Checks that a matrix evaluates to the elements that its own library gives.
template <class M>
void check_matrix(const M& m) {
  using Index = typename M::index_type;
  const Tensor<float, dyn, dyn> copy = view(m);
  REQUIRE(copy.shape() == shape(m.extent(0), m.extent(1)));
  int wrong = 0;
  for (Index i = 0; i != m.extent(0); ++i) {
    for (Index j = 0; j != m.extent(1); ++j) wrong += copy(i, j) == m[std::array{i, j}] ? 0 : 1;
  }
  CHECK(wrong == 0);
}

/// Row-major with the rows in reverse, so that the first element is not at the lowest address.
struct Flipped {
  template <class Extents>
  struct mapping : stdex::layout_right::mapping<Extents> {  // NOLINT(readability-identifier-naming)
    using Base = stdex::layout_right::mapping<Extents>;
    using Base::Base;
    using layout_type = Flipped;
    int operator()(int i, int j) const {
      return Base::operator()(this->extents().extent(0) - 1 - i, j);
    }
    [[nodiscard]] int stride(std::size_t axis) const { return axis == 0 ? -Base::stride(0) : 1; }
  };
};

TEST_CASE("an mdspan keeps its static extents, its constness and its address") {
  auto values = counting();
  const stdex::mdspan<float, stdex::extents<unsigned, any, 3>> m(values.data(), 5);
  const stdex::mdspan<const float, stdex::extents<unsigned, any, 3>> read_only = m;
  static_assert(std::same_as<decltype(view(m)), View<float, dyn, 3>>);
  static_assert(std::same_as<decltype(view(read_only)), View<const float, dyn, 3>>);
  CHECK(view(read_only).data() == values.data());
  view(m)(4, 2) = -1;
  CHECK(values[14] == -1);
}

TEST_CASE("every strided layout is followed") {
  using Extents = stdex::dextents<int, 2>;
  auto values = counting();
  check_matrix(stdex::mdspan(values.data(), 37, 41));
  check_matrix(stdex::mdspan<float, Extents, stdex::layout_left>(values.data(), 37, 41));
  const stdex::layout_stride::mapping spaced(Extents(37, 41), std::array{2, 80});
  check_matrix(stdex::mdspan(values.data() + 3, spaced));
  check_matrix(stdex::mdspan<float, Extents, Flipped>(values.data(), 37, 41));
}

TEST_CASE("an mdspan may have rank 0, or no elements") {
  float value = 2.5f;
  CHECK(view(stdex::mdspan<float, stdex::extents<int>>(&value)).item() == 2.5f);
  CHECK(view(stdex::mdspan<float, stdex::extents<int, any, 3>>()).shape() == shape(0, 3));
}

#if __has_include(<cuda/std/mdspan>)
TEST_CASE("cuda::std::mdspan is one too") {
  namespace nv = ::cuda::std;
  auto values = counting();
  const nv::mdspan<float, nv::extents<int, any, 41>, nv::layout_left> m(values.data(), 37);
  static_assert(std::same_as<decltype(view(m)), View<float, dyn, 41>>);
  CHECK(view(m).shape() == shape(37, 41));
  CHECK(&view(m)(20, 30) == &m[nv::array<int, 2>{20, 30}]);
}
#endif

}  // namespace
}  // namespace weft::test
