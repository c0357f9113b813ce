// What only the emulator can show: that it finds faults, and what weft asks of the runtime.
#include <algorithm>
#include <cstdint>
#include <new>
#include <random>

#include "../support.hpp"

namespace weft::test {
namespace {

using detail::cuda::Divider;
using detail::cuda::Grid;
using detail::cuda::SmallDivider;

constexpr auto soft = [](const auto& a) { return softmax(a, last); };

TEST_CASE("the runner catches a removed barrier") {
  const auto x = random(2, 4096);
  // Softmax would not do: it comes out the same with a wrong maximum.
  const auto lowered = [](const auto& a) {
    return a - max(a, last, keepdims) * min(a, last, keepdims);
  };
  const auto expected = eval(lowered(x.host));
  const auto is_right = [&] { return allclose(to_host(lowered(x.device)), expected, 0, 0); };
  REQUIRE(is_right());
  // The warps' maxima are written before the first, and read before the second.
  for (const int barrier : {0, 1}) {
    CAPTURE(barrier);
    emulator().runner.removed_barrier = barrier;
    CHECK(!is_right());
  }
  emulator().runner = {};
}

TEST_CASE("the runner catches a barrier or a shuffle that only some threads reach") {
  const auto runs = [](void (*body)(const void*, const FiberThread&)) {
    return run_grid({body, 0}, nullptr, Grid{}, {});
  };
  CHECK(runs([](const void*, const FiberThread& thread) { thread.barrier(); }));
  CHECK(!runs([](const void*, const FiberThread& thread) {
    if (thread.id() < 64) thread.barrier();
  }));
  CHECK(!runs([](const void*, const FiberThread& thread) {
    if (thread.id() != 5) static_cast<void>(thread.shuffle(0, 1));
  }));
}

TEST_CASE("statements do not wait, launch what explain says, and free what they take") {
  const auto x = random(1, 140001);
  synchronize();
  const Emulator before = emulator();
  {
    const auto y = eval(soft(x.device));
    CHECK(emulator().waits == before.waits);
    CHECK(emulator().launches - before.launches == explain(soft(x.device)).kernels);
  }
  synchronize();
  CHECK(emulator().allocations == before.allocations);
}

TEST_CASE("the pool keeps its free memory, however much is in use") {
  constexpr index_t gibibyte = index_t{1} << 30U;
  const auto held = device_empty<std::uint8_t>(gibibyte);
  static_cast<void>(device_empty<std::uint8_t>(gibibyte / 8));
  const std::uint64_t reserved = emulator().pool.reserved;
  REQUIRE(reserved > emulator().pool.used);
  synchronize();
  CHECK(emulator().pool.reserved == reserved);
}

/// Adds an integer that need not fit the pack.
struct PlusAmount {
  int amount;
  constexpr auto operator()(auto v) const { return v + amount; }
};

struct PlusThreeHundred {
  constexpr auto operator()(auto v) const { return v + 300; }
};

TEST_CASE("a scalar that does not fit is refused where no operand is stored") {
  auto out = repeating<std::uint8_t>({7}, 5);
  const auto count = arange<std::uint8_t>(5);
  const auto add = [&](int amount) {
    return [&, amount](auto& to) { assign(to, elementwise_simd(PlusAmount{amount}, count)); };
  };
  check_failure(add(256), out);
  check_failure(add(-1), out);
  check_failure([&](auto& to) { assign(to, to + elementwise_simd(PlusThreeHundred{}, count)); },
                out);
  check_effect(0, add(200), out);
}

TEST_CASE("a lack of scratch leaves the destination as it was") {
  auto x = random(1, 140001);
  emulator().allocations_left = 0;
  CHECK_THROWS_AS(x.device = soft(x.device), std::bad_alloc);
  emulator().allocations_left = -1;
  check_equal(x.device, x.host);
}

TEST_CASE(
    "a stream of another GPU is refused, and what was allocated on it is freed in its order") {
  const auto x = random(1, 100);
  Cuda executor;
  REQUIRE(cudaStreamCreateWithFlags(&executor.stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto pending = eval(soft(x.device), executor);
  const index_t before = emulator().allocations;
  emulator().foreign_stream = executor.stream;
  CHECK_THROWS_AS(static_cast<void>(eval(soft(x.device), executor)), CudaError);
  emulator().foreign_stream = nullptr;
  synchronize();
  CHECK(emulator().allocations == before);
  CHECK(emulator().early_frees == 0);
  cudaStreamDestroy(executor.stream);
}

TEST_CASE("a view of memory that the GPU cannot reach is refused") {
  const float host = 0;
  CHECK_THROWS_WITH_AS(device_view(&host, 1), doctest::Contains("to_device"), ValueError);
  const auto x = random(3);
  emulator().has_access = false;
  CHECK_THROWS_WITH_AS(device_view(x.device.data(), 3), doctest::Contains("is on device"),
                       ValueError);
  emulator().has_access = true;
}

TEST_CASE("a tensor forgets the streams that have finished reading it") {
  const auto x = random(1);
  const index_t before = emulator().events;
  for (int i = 0; i != 100; ++i) {
    Cuda executor;
    REQUIRE(cudaStreamCreateWithFlags(&executor.stream, cudaStreamNonBlocking) == cudaSuccess);
    static_cast<void>(to_host(x.device, executor));
    cudaStreamDestroy(executor.stream);
  }
  CHECK(emulator().events - before < 20);
}

TEST_CASE("division by multiplying is exact on both sides of 2^31") {
  std::mt19937_64 engine(1);
  const auto any_size = [&] { return static_cast<index_t>(engine() >> (1 + engine() % 63)); };
  int wrong = 0;
  for (int trial = 0; trial != 20000; ++trial) {
    const index_t divisor = std::max<index_t>(any_size(), 1);
    const index_t multiple = std::max(any_size() / divisor * divisor, divisor);
    for (const index_t n : {any_size(), multiple, multiple - 1, index_t{INT32_MAX}, INT64_MAX}) {
      wrong += Divider(divisor).quotient(n) != n / divisor ? 1 : 0;
      if (n > INT32_MAX || divisor > INT32_MAX) continue;
      wrong += SmallDivider(static_cast<int>(divisor)).quotient(static_cast<int>(n)) != n / divisor
                   ? 1
                   : 0;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace weft::test
