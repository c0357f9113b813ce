// The figures and the text of a plan.
#include <cstdint>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

bool mentions(const Plan& plan, const char* words) {
  return text(plan).find(words) != std::string::npos;
}

TEST_CASE("a chain is one kernel without scratch") {
  const auto x = zeros<float>(50, 60);
  const Plan plan = explain(exp(x * 2.5f) - x);
  CHECK(plan.kernels == 1);
  CHECK(plan.scratch_bytes == 0);
  CHECK(plan.threads == 1);
  CHECK(text(plan).starts_with("1 kernel, 0 bytes of scratch, "));
  CHECK(mentions(plan, WEFT_NEST ? "route: nest" : "exp(in0 * 2.5)"));
  CHECK(mentions(plan, "loop (3000)"));
  CHECK_FALSE(mentions(plan, "hoisted"));
}

TEST_CASE("a hoisted operand takes a kernel, and scratch of its own size") {
  const Plan plan = explain(exp(zeros<float>(1, 60) * 2.5f) - zeros<float>(50, 60));
  CHECK(plan.kernels == 2);
  CHECK(plan.scratch_bytes == 60 * sizeof(float));
  CHECK(mentions(plan, "hoisted"));
}

TEST_CASE("lanes follow the widest type") {
  const auto bytes = zeros<std::uint8_t>(100);
  const int byte_lanes = explain(bytes + bytes).lanes;
  CHECK(byte_lanes >= 16);
  CHECK(explain(bytes * 0.5f).lanes == byte_lanes / 4);
  CHECK(explain(elementwise([](std::uint8_t x) { return x; }, bytes)).lanes == 1);
}

TEST_CASE("only an overlap at different indices takes scratch") {
  auto t = zeros<int>(40, 40);
  const auto scratch_for = [](const auto& dst, const auto& a, const auto& b) {
    return explain(store(dst, a + b)).scratch_bytes / index_t{sizeof(int)};
  };
  const auto top = t(range(0, 20));
  const auto evens = t(all, range(0, {}, 2));
  const auto left = t(all, range(0, 20));
  CHECK(scratch_for(top, top, top) == 0);
  CHECK(scratch_for(top, top, t(range(20, 40))) == 0);
  CHECK(scratch_for(evens, evens, t(all, range(1, {}, 2))) == 0);
  CHECK(scratch_for(left, left, t(all, range(20, 40))) == 0);
  CHECK(scratch_for(top, top, t(range(3, 4))) == 40);
  CHECK(scratch_for(top, t(range(1, 21)), t(range(2, 22))) == 800);
}

TEST_CASE("explain neither computes nor allocates the result") {
  const auto huge = broadcast_to(vector_of({1}), shape(1 << 30, 1 << 30));
  CHECK(explain(huge + huge).kernels == 1);
  CHECK(explain(zeros<int>(0) + 1).kernels == 0);
  auto t = vector_of({1});
  CHECK(explain(store(t, t + 1), Cpu{.threads = 1}).kernels == 1);
  CHECK(t(0) == 1);
}

}  // namespace
}  // namespace weft::test
