// Sorting and selection on the GPU, against the CPU.
#include <cstddef>
#include <cstdint>

#include "../sorting/reference.hpp"
#include "support.hpp"

#ifdef __CUDACC__
#include <weft/cub.cuh>
#else
#include "emulator/line_sort.hpp"
#endif

namespace weft::test::sorting {
namespace {

#ifdef __CUDACC__
constexpr detail::cuda::LineSort other_line_sort = &detail::cuda::sort_by_cub;
#else
constexpr detail::cuda::LineSort other_line_sort = &sort_line_plainly;
#endif

/// Chooses what sorts long lines, for as long as it lives.
class ChosenLineSort {
 public:
  explicit ChosenLineSort(detail::cuda::LineSort chosen)
      : earlier_(detail::cuda::exchange_line_sort(chosen)) {}
  ChosenLineSort(const ChosenLineSort&) = delete;
  ChosenLineSort& operator=(const ChosenLineSort&) = delete;
  ~ChosenLineSort() { detail::cuda::exchange_line_sort(earlier_); }

 private:
  detail::cuda::LineSort earlier_;
};

template <element T>
void check_on_device(Pattern pattern, index_t outer, index_t length, index_t inner) {
  CAPTURE(length);
  Both x(lines_of<T>(pattern, outer, length, inner));
  check_bits([](const auto& a) { return argsort(a, axis<1>); }, x);
  check_bits([](const auto& a) { return quantile(a, 0.3, axis<1>); }, x);
  const index_t k = length < 5000 ? length / 3 : 3000;
  const auto top = topk(x.device, k, axis<1>);
  const auto expected = topk(x.host, k, axis<1>);
  CHECK(same_bits(to_host(top.values), expected.values));
  CHECK(same_bits(to_host(top.indices), expected.indices));
  x.device = sort(x.device, axis<1>, descending);
  CHECK(same_bits(to_host(x.device), eval(sort(x.host, axis<1>, descending))));
}

TEST_CASE("sorts of short lines, of one tile and of several") {
  check_on_device<float>(Pattern::random, 700, 3, 1);
  check_on_device<float>(Pattern::special, 2, 33, 19);
  check_on_device<float>(Pattern::random, 1, 2048, 1);
  check_on_device<float>(Pattern::special, 1, 2049, 2);
  check_on_device<float>(Pattern::random, 1, 9001, 1);
  check_on_device<double>(Pattern::random, 5, 1, 1);
  check_on_device<double>(Pattern::any_bits, 1, 4500, 1);
  check_on_device<std::int8_t>(Pattern::any_bits, 2, 2500, 1);
  check_on_device<std::int64_t>(Pattern::special, 3, 100, 2);
  check_on_device<float>(Pattern::random, 3, 0, 2);
}

TEST_CASE("sorts of lazy and strided operands on the GPU") {
  const auto x = random<float>(40, 50);
  check_bits([](const auto& a) { return sort(floor(a), axis<0>) + 1; }, x);
  check_bits([](const auto& a) { return argsort(transpose(a), descending); }, x);
  check_bits([](const auto& a) { return median(transpose(a)); }, x);
}

TEST_CASE("explain counts a launch for each doubling past a tile") {
  const ChosenLineSort own(nullptr);
  CHECK(explain(sort(device_empty<float>(2048))).kernels == 3);
  CHECK(explain(sort(device_empty<float>(8192))).kernels == 5);
}

TEST_CASE("another library sorts long lines") {
  static int lines = 0;
  const ChosenLineSort chosen([](void* room, std::size_t& bytes, auto... others) {
    lines += room == nullptr ? 0 : 1;
    return other_line_sort(room, bytes, others...);
  });
  Both x(lines_of<float>(Pattern::special, 1, 70001, 1));
  CHECK(same_bits(to_host(sort(x.device, axis<1>)), eval(sort(x.host, axis<1>))));
  const Both y(lines_of<std::int64_t>(Pattern::close, 1, 70001, 1));
  check_bits([](const auto& a) { return argsort(a, axis<1>); }, y);
  CHECK(lines == 2);
}

}  // namespace
}  // namespace weft::test::sorting
