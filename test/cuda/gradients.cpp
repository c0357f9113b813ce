// Gradients on the GPU, against the CPU.
#include <tuple>

#include <weft/grad.hpp>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("gradients, also by an operand whose dynamic 1 is stretched") {
  const auto by_bias = [](const auto& x, const auto& bias) {
    const auto loss = [](const auto& a, const auto& b) { return sum(gelu(a + b)); };
    return std::get<2>(value_and_grad(loss, x, bias));
  };
  check_near(1e-5, by_bias, random(37, 70), random(70));
  check_near(1e-5, by_bias, random(37, 70), random(1));
  const auto of_softmax = [](const auto& x, const auto& g) {
    return std::get<0>(vjp([](const auto& a) { return log_softmax(a); }, g, x));
  };
  check_near(1e-5, of_softmax, random(37, 70), random(37, 70));
}

TEST_CASE("gradients of a product, a gather and a slice") {
  const auto by_weights = [](const auto& x, const auto& w) {
    const auto loss = [&x](const auto& a) {
      return sum(square(matmul(x, a))(range(1, 9))) + sum(take(a, cast<int>(x(0))));
    };
    return std::get<0>(grad(loss, w));
  };
  check_near(1e-4, by_weights, random(20, 17), random(17, 18));
}

TEST_CASE("a fuse reads all the gradients as they were before its first store") {
  const auto step = [](auto& a, auto& b) {
    const auto [ga, gb] = grad([](const auto& x, const auto& y) { return sum(x * y); }, a, b);
    fuse(store(a, a - ga), store(b, b - gb));
  };
  auto first = random(500);
  auto second = random(500);
  check_effect(0, step, first, second);
}

}  // namespace
}  // namespace weft::test
