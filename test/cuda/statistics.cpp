// Special functions, and the reductions of statistics and of a user, on the GPU against the CPU.
#include <concepts>
#include <cstdint>
#include <utility>

#include "../reductions/own_reducers.hpp"
#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE_TEMPLATE("special functions have the CPU's bits", T, float, double) {
  const auto x = random_between<T>(-40, 40, 3000);
  check_bits([](const auto& a) { return lgamma(a); }, x);
  check_bits([](const auto& a) { return digamma(a); }, x);
  check_bits([](const auto& a) { return erfc(a) * silu(a) + gelu_erf(a); }, x);
  check_bits([](const auto& a) { return asinh(a) + acosh(abs(a) + 1) + atanh(a / 41) + cbrt(a); },
             x);
}

TEST_CASE("neighbours, signs and closeness on the GPU") {
  const auto x = random(1000);
  check_bits([](const auto& a) { return where(signbit(a), nextafter(+a, 0), reciprocal(a)); }, x);
  check_bits([](const auto& a) { return nextafter(cast<float16>(a), 1); }, x);
  check_bits([](const auto& a) { return isclose(a, round(a), 0.05, 0.1); }, x);
}

TEST_CASE("a user's reduction and those that pass over NaN agree with the CPU") {
  for (const auto& [rows, columns] : {std::pair(3, 0), {300, 3}, {5, 33}, {600, 70}, {1, 70001}}) {
    CAPTURE(columns);
    const auto whole = random_between<int>(-50, 50, rows, columns);
    check_bits([](const auto& a) { return reduce(PlusOne{}, -1, a, last); }, whole);
    check_bits([](const auto& a) { return reduce(Agree{}, true, a > 0, axis<0>); }, whole);
    if (columns == 0) continue;
    const auto x = random(rows, columns);
    check_bits([](const auto& a) { return nanmin(sqrt(a), last); }, x);
    check_near(1e-6, [](const auto& a) { return nanmean(sqrt(a), axis<0>); }, x);
    check_near(1e-5, [](const auto& a) { return rms_norm(a * 1e30F); }, x);
    check_near(1e-5, [](const auto& a) { return stddev(a, last, Correction{1}); }, x);
  }
  check_bits([](const auto& a) { return reduce(PlusOne{}, 255, a, last); },
             random_between<std::uint8_t>(0, 255, 500, dim<3>));
}

TEST_CASE("a tensor like another is on its side") {
  const auto x = random(40, dim<3>);
  static_assert(std::same_as<decltype(empty_like(x.device + 1)), DeviceTensor<float, dyn, 3>>);
  check_equal(full_like<int>(x.device, 7), full<int>(7, 40, dim<3>));
  check_equal(zeros_like(x.host, Cuda{}), zeros_like(x.device, Cpu{}));
}

}  // namespace
}  // namespace weft::test
