// Matrix products, by cuBLAS and by weft's own kernel. Whole numbers add up exactly in any order.
#include <array>
#include <cstdint>

#include "support.hpp"

namespace weft::test {
namespace {

template <element T = float, class... Extents>
auto whole_numbers(Extents... extents) {
  const auto digits = random<std::int32_t>(extents...);
  auto values = empty<T>(extents...);
  std::copy_n(digits.host.data(), digits.host.size(), values.data());
  return Both(std::move(values));
}

constexpr auto multiplied = [](const auto& a, const auto& b) { return matmul(a, b); };

template <class A, class B>
bool runs_by(const A& a, const B& b, const char* method) {
  return explain(matmul(a, b)).description.find(method) != std::string::npos;
}

template <element T>
void check_product_layouts(index_t m, index_t k, index_t n) {
  const auto a = whole_numbers<T>(m, k);
  const auto b = whole_numbers<T>(k, n);
  const auto turned_a = whole_numbers<T>(k, m);
  const auto turned_b = whole_numbers<T>(n + 2, k + 3);
  const auto part = [=](const auto& x) { return transpose(x(range(1, n + 1), range(2, k + 2))); };
  check_bits(multiplied, a, b);
  check_bits([](const auto& x, const auto& y) { return matmul(transpose(x), y); }, turned_a, b);
  check_bits([&](const auto& x, const auto& y) { return matmul(x, part(y)); }, a, turned_b);
  check_bits([&](const auto& x, const auto& y) { return matmul(transpose(x), part(y)); }, turned_a,
             turned_b);
  check_bits([](const auto& x, const auto& y) { return matmul(flip(x), flip(y)); }, a, b);
}

}  // namespace

TEST_CASE("matmul in each layout and type") {
  const std::array<std::array<index_t, 3>, 6> sizes{
      {{3, 5, 2}, {17, 270, 19}, {1, 70, 90}, {90, 70, 1}, {70, 1, 90}, {4, 0, 5}}};
  for (const auto& size : sizes) {
    check_product_layouts<float>(size[0], size[1], size[2]);
    check_product_layouts<double>(size[0], size[1], size[2]);
    check_product_layouts<std::int32_t>(size[0], size[1], size[2]);
  }
}

TEST_CASE("matmul of batches") {
  for (const index_t n : {3, 17}) {
    const auto a = whole_numbers(2, 3, n, n + 1);
    check_bits(multiplied, a, whole_numbers(2, 3, n + 1, n));
    check_bits(multiplied, a, whole_numbers(1, 1, n + 1, n));
    check_bits(multiplied, a, whole_numbers(2, 1, n + 1, n));
    check_bits(multiplied, whole_numbers(1, 3, n, n), a);
    check_bits(multiplied, whole_numbers(5, 1, n, n), whole_numbers(1, 5, n, n));
    check_bits([](const auto& x) { return matmul(flip(x, axis<1>), matrix_transpose(x)); }, a);
  }
}

TEST_CASE("matmul by squares, with ragged edges") {
  check_bits(multiplied, whole_numbers<std::int32_t>(519, 2), whole_numbers<std::int32_t>(2, 514));
}

TEST_CASE("matmul fuses, and overwrites its operand") {
  auto a = whole_numbers(20, 20);
  check_effect(0, [](auto& x) { x = matmul(x, x); }, a);
  check_bits(multiplied, whole_numbers(dim<4>, dim<4>), whole_numbers(dim<4>, dim<4>));
  check_bits([](const auto& x, const auto& y) { return matmul(x, y) + 1; },
             whole_numbers(70, dim<3>), whole_numbers(dim<3>, dim<2>));
}

TEST_CASE("matmul keeps all the digits of a float") {
  // TF32 would drop the last bit.
  const auto a = repeating<float>({1 + 0x1p-20F, 0, 0, 0, 0, 0, 0, 0}, 512, 8);
  const auto b = repeating<float>({1}, 8, 512);
  check_equal(eval(matmul(a.device, b.device)), repeating<float>({1 + 0x1p-20F}, 512, 512).host);
}

#if __has_include(<cublas_v2.h>)
TEST_CASE("explain says whether cuBLAS multiplies") {
  const auto a = whole_numbers(20, 20);
  const auto small = whole_numbers(4, 4);
  CHECK(runs_by(a.device, transpose(a.device), "by cuBLAS"));
  CHECK(runs_by(a.device, flip(a.device), "by weft's kernel"));
  CHECK(runs_by(small.device, small.device, "by weft's kernel"));
}
#endif

TEST_CASE("matmul is ordered among streams, and can be captured") {
  const auto a = whole_numbers(20, 20);
  const auto expected = eval(matmul(-a.host, a.host));
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto negated = eval(-a.device);
  auto result = eval(matmul(negated, a.device), Cuda{.stream = stream});
  check_equal(result, expected);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  assign(result, matmul(a.device, a.device), Cuda{.stream = stream});
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  check_equal(result, expected);
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  REQUIRE(cudaGraphLaunch(executable, stream) == cudaSuccess);
  synchronize();
  check_equal(result, eval(matmul(a.host, a.host)));
  CHECK(cudaGraphExecDestroy(executable) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

}  // namespace weft::test
