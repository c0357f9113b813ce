// Truncated logits and the draws from them on the GPU, against the CPU.
#include <concepts>
#include <limits>

#include "../distributions/truncation_reference.hpp"
#include "support.hpp"

namespace weft::test::truncation {
namespace {

template <expression E>
auto token_of(const E& z) {
  Generator gen(3);
  return Categorical(logits(z)).sample(gen);
}

template <std::floating_point T>
void check_truncations(Pattern pattern, index_t length) {
  CAPTURE(static_cast<int>(pattern));
  CAPTURE(length);
  const Both z(logits_of<T>(pattern, 3, length));
  const Both k(tensor<index_t>({1, 50, length}));
  check_bits([](const auto& a, const auto& n) { return keep_top_p(keep_top_k(a, n), 0.9); }, z, k);
  check_bits([](const auto& a) { return keep_top_k(keep_min_p(a, 0.05), 9); }, z);
  check_bits(
      [](const auto& a, const auto& n) { return token_of(keep_top_p(keep_top_k(a, n), 0.9)); }, z,
      k);
}

TEST_CASE("a warp, some warps and the largest block keep and draw what the CPU does") {
  for (const Pattern pattern : patterns) {
    for (const index_t length : {1, 100, 1300}) check_truncations<float>(pattern, length);
  }
  check_truncations<float>(Pattern::normal, 9001);
  check_truncations<double>(Pattern::normal, 300);
  check_truncations<double>(Pattern::ties, 300);
}

TEST_CASE("a truncated row that is no distribution is refused on the GPU") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), infinity}) {
    auto values = logits_of<float>(Pattern::normal, 3, 200);
    values(1, 77) = bad;
    values(2) = -infinity;
    Both z(std::move(values));
    Both tokens(zeros<index_t>(3));
    check_bits([](const auto& a) { return keep_top_p(keep_top_k(a, 5), 0.9); }, z);
    check_failure([](auto& out, auto& a) { out = token_of(keep_top_p(a * 2, 0.9)); }, tokens, z);
  }
}

}  // namespace
}  // namespace weft::test::truncation
