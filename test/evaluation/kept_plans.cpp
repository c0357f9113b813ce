// A statement that is repeated runs by a kept plan, whatever has changed that the plan can ignore.
#include <array>
#include <numeric>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <weft/engine/cpu/kept_plans.hpp>

#include "counted.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

/// Enough for a plan to be made, kept and used again.
constexpr int repeats = 5;

template <class D, class E>
bool runs_by_kept_plan(const D& dst, const E& e) {
  const auto statement = detail::assignment_of(detail::node_of(dst), detail::node_of(e));
  return detail::run_by_kept_plan({&statement, 1}, {});
}

TEST_CASE("a plan serves other arrays and scalars, and a stale one makes room") {
  const auto is_kept = [](index_t rows, int k) {
    // Filled by loops, since any other statement would keep a plan too.
    std::vector<int> xs(static_cast<std::size_t>(2 * rows));
    std::vector<int> ys(xs.size());
    std::iota(xs.begin(), xs.end(), 0);
    const auto x = view(xs.data(), rows, 2);
    const auto y = view(ys.data(), rows, 2);
    const bool has_run = runs_by_kept_plan(y, x * k + x(0));
    CHECK(y(-1, -1) == (has_run ? (2 * rows - 1) * k + 1 : 0));
    return has_run;
  };
  std::thread([&] {
    constexpr index_t end = 2 + detail::most_kept_plans;
    for (index_t rows = 2; rows != end; ++rows) {
      CHECK_FALSE(is_kept(rows, 1));
      for (int k = 2; k != repeats; ++k) CHECK(is_kept(rows, k));
    }
    // A loop over more shapes than that keeps the plans that it has.
    for (int turn = 0; turn != 12; ++turn) {
      for (index_t rows = 2; rows != end + 20; ++rows) CHECK(is_kept(rows, 7) == (rows < end));
    }
    for (int call = 0; call != detail::calls_until_stale; ++call) CHECK(is_kept(end - 1, 7));
    CHECK_FALSE(is_kept(end, 7));
    CHECK(is_kept(end, 7));

    CHECK(is_kept(end - 1, 7));
    const detail::NewCode as_if_a_plugin_were_loaded;
    CHECK_FALSE(is_kept(end - 1, 7));
    CHECK(is_kept(end - 1, 7));
  }).join();
}

TEST_CASE("arrays that move, and overlap in another way each time") {
  constexpr index_t rows = 3;
  constexpr index_t columns = 40;
  std::mt19937 random(1);
  const auto place = [&] {
    constexpr std::array<index_t, 5> starts{0, 1, columns, rows * columns - 1, rows * columns};
    return starts[random() % starts.size()];
  };
  for (int trial = 0; trial != 300; ++trial) {
    const std::array starts{place(), place(), place()};
    for (index_t shift = 0; shift != repeats; ++shift) {
      auto memory = counting<int>(2 * rows * columns + repeats);
      auto expected = memory;
      const index_t y = starts[0] + shift;
      const index_t a = starts[1] + shift;
      const index_t b = starts[2] + shift / 3 * shift;
      for (index_t i = 0; i != rows * columns; ++i) {
        expected(y + i) = memory(a + i) * 2 - memory(b + columns - 1 - i % columns);
      }
      assign(view(memory.data() + y, rows, columns),
             view(memory.data() + a, rows, columns) * 2 -
                 view(memory.data() + b, columns)(range({}, {}, -1)));
      REQUIRE(values(memory) == values(expected));
    }
  }
}

TEST_CASE("stages that equal scalars merge are apart again when the scalars differ") {
  const auto x = counting<int>(2, 50);
  for (int round = 0; round != repeats; ++round) {
    for (const int other : {3 + round, 11}) {
      const int k = 3 + round;
      const auto y = eval(x % k - x % other + x(0));
      for (int i = 0; i != 100; ++i) REQUIRE(y.data()[i] == i % k - i % other + i % 50);
    }
  }
}

TEST_CASE("a fuse and its reductions take the arrays and the scalars of each call") {
  // The last block of rows is shorter than the others.
  constexpr index_t rows = 301;
  constexpr index_t columns = 200;
  std::vector<Tensor<float, dyn, dyn>> alive;
  for (int round = 0; round != repeats; ++round) {
    const auto k = static_cast<float>(round + 2);
    auto a = ones<float>(rows, columns);
    auto b = ones<float>(rows, columns);
    fuse(store(a, a * k), store(b, b + a * (k + 10)));
    CHECK(values(a) == repeated(k, rows * columns));
    CHECK(values(b) == repeated(1 + k * (k + 10), rows * columns));
    assign(b, a * (k + 20) - sum(a * (k + 30), axis<1>, keepdims));
    CHECK(values(b) == repeated(k * (k + 20) - columns * k * (k + 30), rows * columns));
    alive.push_back(std::move(a));
    alive.push_back(std::move(b));
  }
}

TEST_CASE("slices of a lazy expression, and shared nodes, are told apart") {
  const auto x = counting<int>(6, 4);
  CallCounter calls;
  for (int round = 0; round != repeats; ++round) {
    for (int row = 0; row != 3; ++row) {
      const auto y = eval(let(calls(x + round), [&](const auto& v) { return v(row) + v(5); }));
      CHECK(y(1) == 10 * (4 * row + 22 + 2 * round));
      CHECK(calls.take() <= x.size());
    }
  }
}

TEST_CASE("checks of data, and the strides of a gather, belong to the call that is running") {
  for (int round = 0; round != 3 * repeats; ++round) {
    const auto table = eval(counting<int>(5, 4) + round);
    auto y = zeros<int>(2, 4);
    const int index = round % 3 == 2 ? 100 + round : round % 5;
    const auto e = take(table, vector_of({4, index}), axis<0>);
    if (index < 5) {
      assign(y, e);
      CHECK(y(1, 3) == 4 * index + 3 + round);
    } else {
      CHECK_THROWS_WITH_AS(assign(y, e), doctest::Contains(text(index).c_str()), IndexError);
      CHECK(values(y) == repeated(0, 8));
    }
  }
}

TEST_CASE("each draw of a repeated statement has its own values") {
  Generator repeating(5);
  Generator reference(5);
  for (int round = 0; round != repeats; ++round) {
    const auto drawn = values(normal(repeating, 0.F, 1.F, shape(3, 50)));
    const auto e = normal(reference, 0.F, 1.F, shape(3, 50));
    // A new thread has no plans.
    std::thread([&] { CHECK(values(e) == drawn); }).join();
  }
}

int sum_of_corner(int k) { return eval(counting<int>(2, 2) * k + vector_of({1, 2}))(1, 1); }

TEST_CASE("a user's function, and a destructor at the end of a thread, may evaluate") {
  const auto x = counting<int>(3, 2);
  for (int round = 0; round != repeats; ++round) {
    const auto y = eval(elementwise([round](int k) { return sum_of_corner(k + round); }, x) + x(0));
    CHECK(y(2, 1) == 3 * (5 + round) + 3);
  }

  struct Last {
    int* result;
    ~Last() { *result = sum_of_corner(10); }  // NOLINT(bugprone-exception-escape)
  };
  int result = 0;
  std::thread([&] {
    thread_local const Last last{&result};
    for (int round = 0; round != repeats; ++round) CHECK(sum_of_corner(round) == 3 * round + 2);
  }).join();
  CHECK(result == 32);
}

}  // namespace
}  // namespace weft::test
