// What evaluation allocates, and what happens when it cannot.
#include <new>

#include <doctest/doctest.h>

#include "heap.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

constexpr index_t side = 1024;
constexpr std::size_t operand_bytes = side * side * sizeof(int);
/// Room for the tiles of two threads.
constexpr std::size_t little = operand_bytes / 16;
constexpr Cpu two_threads{.threads = 2};

TEST_CASE("building a tree allocates nothing, and nor does a small statement") {
  auto a = ones<int>(8, 8);
  const HeapWatch heap;
  a += a;
  a = transpose(a) + a(range(0, 1));
  CHECK(heap.bytes() == 0);
  CHECK(a(7, 7) == 4);
}

TEST_CASE("no statement allocates anything near the size of an operand") {
  auto a = ones<int>(side, side);
  auto b = ones<int>(side, side);
  const auto row = b(range(0, 1));
  const auto bytes_for = [](const auto&... stores) {
    const HeapWatch heap;
    fuse(two_threads, stores...);
    return heap.bytes();
  };
  CHECK(bytes_for(store(a, a + b % 7)) < little);
  CHECK(bytes_for(store(a, a + row % 7)) < little);
  CHECK(bytes_for(store(a, a + transpose(b))) < little);
  CHECK(bytes_for(store(a, a + a(range(0, 1)))) < little);
  CHECK(bytes_for(store(masked(a, b), 3)) < little);
  CHECK(bytes_for(store(b, let(a + b, [](auto v) { return v + v; })), store(a, a + b)) < little);
  CHECK(a(-1, -1) == 11);
}

TEST_CASE("eval allocates its result, which lives as long as something reads it") {
  const auto a = ones<int>(side, side);
  const HeapWatch heap;
  std::ptrdiff_t while_read = 0;
  {
    const auto e = let(eval(a + a, two_threads) + a, [](auto v) { return v + v; });
    while_read = heap.live_blocks();
  }
  const std::ptrdiff_t afterwards = heap.live_blocks();
  CHECK(heap.bytes() >= operand_bytes);
  CHECK(heap.bytes() < 2 * operand_bytes);
  CHECK(while_read > 0);
  CHECK(afterwards == 0);
}

TEST_CASE("memory that cannot be had is bad_alloc, and the destination stays as it was") {
  auto a = counting<int>(side, side);
  auto small = ones<int>(1, 2);
  {
    const HeapWatch heap(little);
    CHECK_THROWS_AS(empty<int>(side, side), std::bad_alloc);
    CHECK_THROWS_AS(small = a + a, std::bad_alloc);
    CHECK_THROWS_AS(a += transpose(a), std::bad_alloc);
  }
  CHECK(values(small) == Values{1, 1});
  CHECK(values(a) == values(counting<int>(side, side)));
}

}  // namespace
}  // namespace weft::test
