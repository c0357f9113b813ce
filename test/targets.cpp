// What must not depend on the instruction set. The digests are those of AVX2 with FMA; other suites
// check that its results are right.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/digest.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

constexpr index_t n = 20'011;

template <expression E>
std::string digest_of(const E& e) {
  const auto result = eval(e);
  Digest digest;
  for (index_t i = 0; i != result.size(); ++i) digest.add(result.data()[i]);
  return digest.text();
}

/// Any bits at all, and so subnormal values and NaNs too. The standard fixes the engine's numbers.
template <element T>
Tensor<T, dyn> any_bits(std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  auto result = empty<T>(n);
  for (index_t i = 0; i != n; ++i) {
    result.data()[i] = std::bit_cast<T>(static_cast<detail::unsigned_t<sizeof(T)>>(engine()));
  }
  return result;
}

TEST_CASE("explain names the instruction set, and has the lanes of its widest register") {
  const Plan plan = explain(zeros<float>(n) * 2);
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
  CHECK(text(plan).find("portable, AVX-512") != std::string::npos);
  CHECK(plan.lanes == 16);
#elif defined(__AVX2__)
  CHECK(text(plan).find("AVX2") != std::string::npos);
  CHECK(plan.lanes == 8);
#elif defined(__aarch64__)
  CHECK(text(plan).find("portable, NEON") != std::string::npos);
  CHECK(plan.lanes == 4);
#else
  CHECK(plan.lanes == 4);
#endif
}

TEST_CASE("a product is rounded before it is added") {
  const auto x = eval(ones<float>(n) + 0x1p-12F);
  CHECK(values(x * x - (1 + 0x1p-11F)) == repeated(0, n));
  CHECK(values(fma(x, x, -(1 + 0x1p-11F))) == repeated(0x1p-24F, n));
}

TEST_CASE("char has the sign that the target gives it") {
  auto letters = empty<char>(n);
  std::fill_n(letters.data(), n, static_cast<char>(200));
  CHECK(values(letters * 1.0F) == repeated(static_cast<char>(200), n));
}

TEST_CASE("arithmetic and conversions have the same bits on every target") {
  const auto x = any_bits<float>(1);
  const auto y = any_bits<float>(2);
  const auto words = any_bits<std::int64_t>(3);
  const auto shorts = any_bits<std::int16_t>(4);
  CHECK(digest_of(x * y + sqrt(abs(x)) / y) == "c53f6f55a7a25ff3");
  CHECK(digest_of(where(x < y, floor(x), maximum(round(y), x))) == "9a5eb1812e30480d");
  CHECK(digest_of(cast<std::int64_t>(cast<double>(words) * x)) == "4f5ee4f45eb0f39e");
  CHECK(digest_of(cast<float>(words)) == "41889d7c62c8936c");
  CHECK(digest_of(any_bits<float16>(5) * any_bits<float16>(6)) == "8a8cf07da83b8646");
  CHECK(digest_of(any_bits<bfloat16>(5) * any_bits<bfloat16>(6)) == "f2715fa792a6bc43");
  CHECK(digest_of(quantize<std::int8_t>(shorts, 200.0F, 3).codes()) == "2d46c20d16e71c37");
}

TEST_CASE("a seed has the same values on every target") {
  Generator generator(7);
  CHECK(digest_of(uniform(generator, shape(n))) == "df282e4303962857");
  CHECK(digest_of(uniform(generator, shape(n))(range(3, {}))) == "6ba86cbd7c4146d9");
  CHECK(digest_of(uniform(generator, shape(n))(range({}, {}, -3))) == "6491e58a7aee4e0f");
  CHECK(digest_of(randint(generator, -5, 1'000'003, shape(n))) == "5d8e40d41e6fa1f9");
  CHECK(digest_of(bernoulli(generator, 0.3, shape(n))) == "a4cf604f3e807bf");
  if constexpr (detail::has_fma) {
    CHECK(digest_of(normal(generator, shape(n))) == "a4a173fa306850fb");
    CHECK(digest_of(normal<double>(generator, shape(n))) == "54d7df0d27204fb6");
    CHECK(digest_of(gumbel(generator, shape(n))) == "5804b150fe75cace");
  }
}

TEST_CASE("so has a seed of the samplers that retry") {
  Generator generator(8);
  const auto power = cast<double>(1 << randint<int>(generator, 0, 31, shape(n)));
  const auto size = eval(power * (uniform<double>(generator, shape(n)) + 0x1p-10));
  const auto p = eval(uniform<double>(generator, shape(n)));
  CHECK(digest_of(poisson(generator, size, shape(n))) == "c29894b05674c45d");
  CHECK(digest_of(poisson(generator, 7.5, shape(n))) == "5dbce70612c8a515");
  CHECK(digest_of(binomial(generator, floor(size), p, shape(n))) == "3ff4444b34031f30");
  if constexpr (detail::has_fma) {
    CHECK(digest_of(gamma(generator, size, shape(n))) == "42a0ee41a72fcffd");
    CHECK(digest_of(gamma<double>(generator, p, shape(n))) == "ef448426e306881");
    CHECK(digest_of(beta(generator, p, size, shape(n))) == "f8a12ebaac239231");
    CHECK(digest_of(beta<double>(generator, size, p, shape(n))) == "4c08feba90498400");
  }
}

}  // namespace
}  // namespace weft::test
