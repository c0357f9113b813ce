// What only nvcc can show. tools/check_ptx.py reads the comments that start with "kernel": this
// file has just so many nests, each takes at most so many registers, and it has just so many
// 128-bit loads and stores.
#include <cmath>
#include <cstdint>
#include <string>

#include "support.hpp"

namespace weft::test {

using Vector = DeviceTensor<float, dyn>;

TEST_CASE("statements of one form share a kernel, whatever their shapes") {
  const auto x = random(1000);
  // kernel: 64 registers, 8 loads, 4 stores
  const DeviceTensor y = x.device + 3 * x.device;
  check_equal(y, eval(x.host + 3 * x.host));
  const Vector z = x.device(range({}, {}, -1)) + 2.5 * y;
  check_equal(z, eval(x.host(range({}, {}, -1)) + 2.5 * to_host(y)));
}

TEST_CASE("narrow elements are read and written 128 bits at a time") {
  // kernel: 64 registers, 2 loads, 2 stores
  check_bits([](const auto& a) { return a * 0.5; }, random<bfloat16>(1000));
  // kernel: 64 registers, 3 loads, 1 stores
  check_bits([](const auto& a) { return a * a + a; }, random<std::uint8_t>(1000));
}

TEST_CASE("a tree with reductions is one kernel") {
  // kernel: 64 registers
  check_near(1e-6, [](const auto& a) { return softmax(a); }, random(10, 100));
  // kernel: 64 registers
  check_near(1e-5, [](const auto& a) { return layer_norm(a); }, random(10, 100));
  // kernel: 64 registers
  check_near(1e-5, [](const auto& a) { return sum(a, axis<0>); }, random(10, 100));
}

TEST_CASE("long chains, costly functions, samplers and divergences fit 64 registers too") {
  const auto x = random(10, 100);
  // kernel: 64 registers
  check_bits([](const auto& a, const auto& b) { return (a * b + a) * (a - b) + 0.5 * b * b - a; },
             x, x);
  // kernel: 64 registers
  check_bits([](const auto& a, const auto& b) { return gelu(a + b); }, x, random(100));
  const auto dropout = [](const auto& a) {
    Generator gen(2);
    return a * bernoulli(gen, 0.9, a.shape()) / 0.9;
  };
  // kernel: 64 registers
  check_bits(dropout, random(1000));
  const auto kl = [](const auto& p, const auto& q) {
    return kl_divergence(Categorical(logits(p)), Categorical(logits(q)));
  };
  // kernel: 64 registers
  check_near(1e-5, kl, random(1, 100), x);
}

/// The host's pass and the GPU's both check this, so they agree on a stage's constants.
template <class Function>
void check_takes_one_constant(const Function& /*function*/) {
  using Operation = detail::ScalarFunction<Function, float, float>;
  static_assert(detail::Apply<float, Operation, detail::Input<float>>::facts.constants == 1);
}

void check_lambdas() {
  const auto x = random(100);
  const float slope = 3;
  const auto line = [slope] __host__ __device__(float v) { return slope * v; };
  // kernel: 64 registers, 1 loads, 1 stores
  check_equal(eval(elementwise(line, x.device)), eval(slope * x.host));
  const auto half = [] __host__ __device__(float v) { return v / 2; };
  check_takes_one_constant(half);
  // kernel: 64 registers, 1 loads, 1 stores
  check_equal(eval(elementwise(half, x.device + 3)), eval(elementwise(half, x.host + 3)));
  // nvcc makes this one empty on the GPU only.
  const auto twice = [=] __host__ __device__(float v) { return 2 * v; };
  check_takes_one_constant(twice);
  // kernel: 64 registers, 1 loads, 1 stores
  check_equal(eval(elementwise(twice, x.device + 3)), eval(2 * (x.host + 3)));
  // On host data, a function needs nothing of the GPU, and makes no kernel.
  const auto digits = [](float v) { return std::to_string(std::lround(v * v)).size(); };
  CHECK(max(elementwise(digits, x.host)).item() == 2);
}

TEST_CASE("a lambda runs where its operands are") { check_lambdas(); }

TEST_CASE("without a GPU, the CPU works and any use of a GPU throws" *
          doctest::test_suite("absent")) {
  REQUIRE(!cuda_available());
  const auto x = ones<float>(5);
  CHECK(sum(x).item() == 5);
  CHECK(Vector().size() == 0);
  const doctest::Contains cause("no usable GPU");
  CHECK_THROWS_WITH_AS(static_cast<void>(to_device(x)), cause, CudaError);
  CHECK_THROWS_WITH_AS(static_cast<void>(device_empty<float>(0)), cause, CudaError);
  CHECK_THROWS_WITH_AS(device_view(x.data(), 5), cause, CudaError);
  CHECK_THROWS_WITH_AS(synchronize(), cause, CudaError);
}

}  // namespace weft::test
