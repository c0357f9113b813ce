// Costly work is done once: under a broadcast, and in `let`.
#include <doctest/doctest.h>

#include "counted.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("nothing runs until an expression is evaluated, and then each element once") {
  CallCounter calls;
  for (const index_t n : {0, 1, 33, 1000, 100'003}) {
    const auto e = calls(counting<int>(n)) + 1;
    CHECK(explain(e).scratch_bytes == 0);
    CHECK(calls.take() == 0);
    CHECK(eval(e, Cpu{.threads = 3}).size() == n);
    CHECK(calls.take() == n);
  }
}

TEST_CASE("a costly operand under a broadcast is computed once for each of its own elements") {
  CallCounter calls;
  for (const index_t n : {3, 512}) {
    const auto row = counting<int>(1, n);
    const auto column = counting<int>(n + 1, 1);
    CHECK(values(calls(row) * column) == values(row * column * 10));
    CHECK(calls.take() == n);
    CHECK(values(calls(column) * row) == values(row * column * 10));
    CHECK(calls.take() == n + 1);
    CHECK(values(calls(calls(row)) * column) == values(row * column * 100));
    CHECK(calls.take() == 2 * n);
  }
}

TEST_CASE("however the broadcast is written") {
  CallCounter calls;
  const auto row = vector_of({1, 2, 3});
  const Values expected{10, 20, 30, 10, 20, 30};
  auto out = zeros<int>(2, 3);
  assign(out, calls(row));
  CHECK(values(out) == expected);
  CHECK(calls.take() == 3);
  CHECK(values(broadcast_to(calls(row), shape(2, 3))) == expected);
  CHECK(calls.take() == 3);
  CHECK(values(calls(broadcast_to(row, shape(2, 3)))) == expected);
  CHECK(calls.take() == 3);
  CHECK(values(out * calls(tensor<int>(1))) == Values{100, 200, 300, 100, 200, 300});
  CHECK(calls.take() == 1);
}

TEST_CASE("only what is read is computed") {
  CallCounter calls;
  const auto e = calls(counting<int>(100, 100));
  CHECK(values(e(2, range(1, 6, 2))) == Values{2010, 2030, 2050});
  CHECK(calls.take() == 3);
  CHECK(e(-1, -1).item() == 99'990);
  CHECK(calls.take() == 1);
  CHECK(eval(calls(counting<int>(1, 4)) * zeros<int>(0, 4)).shape() == shape(0, 4));
  CHECK(calls.take() == 0);
  CHECK(text(e).ends_with("99990]]"));
  CHECK(calls.take() == 36);
}

TEST_CASE("let computes its value once, in the loop that reads it") {
  CallCounter calls;
  for (const index_t n : {3, 1000}) {
    const auto x = counting<int>(n);
    const auto e = let(calls(x), [](const auto& v) { return v * v + v; });
    CHECK(explain(e).kernels == 1);
    CHECK(explain(e).scratch_bytes == 0);
    CHECK(values(e) == values(x * x * 100 + x * 10));
    CHECK(calls.take() == n);
  }
}

TEST_CASE("let read through different slices") {
  CallCounter calls;
  const auto x = vector_of({1, 2, 4, 8});
  const auto steps = let(calls(x), [](const auto& v) { return v(range(1, {})) - v(range(0, -1)); });
  CHECK(values(steps) == Values{10, 20, 40});
  CHECK(calls.take() == 4);
  CHECK(values(let(calls(x), [](const auto& v) { return v(range(0, 2), newaxis) - v; })) ==
        Values{0, -10, -30, -70, 10, 0, -20, -60});
  CHECK(calls.take() == 4);
  CHECK(values(let(calls(counting<int>(2, 2)), [](const auto& v) { return v - transpose(v); })) ==
        Values{0, -10, 10, 0});
  CHECK(calls.take() == 4);
}

TEST_CASE("let of a node that the library reuses, beside another slice of that node") {
  CallCounter calls;
  // Such a node is what `Categorical::probs` and `choose_qparams` give.
  const auto x = vector_of({1, 2, 4, 8});
  const auto e = detail::reusable(calls(x + x - x + x - x));
  static_assert(sizeof(x + x - x + x - x) > detail::most_copied_bytes, "it is held once");
  const auto later = let(e, [](const auto& v) { return v(range(1, {})); });
  CHECK(values(e(range(0, -1)) - later) == Values{-10, -20, -40});
  CHECK(calls.take() == 4);
  CHECK(values(later - e(range(0, -1))) == Values{10, 20, 40});
}

TEST_CASE("nested lets") {
  CallCounter calls;
  const auto e = let(calls(vector_of({1, 2, 3})), [&](const auto& v) {
    return let(calls(v + v), [&](const auto& w) { return w(range({}, {}, -1)) - w + v; });
  });
  CHECK(values(e) == Values{410, 20, -370});
  CHECK(calls.take() == 6);
}

TEST_CASE("one let that two costly stages read") {
  CallCounter calls;
  const auto e = let(calls(vector_of({1, 2})),
                     [&](const auto& v) { return calls(v)(all, newaxis) - calls(v + v); });
  CHECK(values(e) == Values{-100, -300, 0, -200});
  CHECK(calls.take() == 6);
}

TEST_CASE("let holds an expression, not its values") {
  auto x = vector_of({1, 2});
  const auto lazy = let(x + 1, [](const auto& v) { return v + v; });
  const auto stored = let(x, [](const auto& v) { return v + v; });
  x = lazy;
  CHECK(values(x) == Values{4, 6});
  CHECK(values(lazy) == Values{10, 14});
  CHECK(values(stored) == Values{8, 12});
}

TEST_CASE("checking indices before a large store repeats no costly work") {
  CallCounter calls;
  const auto table = eval(arange<int>(30));
  const auto few = ones<int>(1000);
  auto wide = zeros<int>(100, 1000);
  assign(wide, take(table, calls(few)));
  CHECK(calls.take() == 1000);
  CHECK(wide(99, 999) == 10);

  const auto many = ones<int>(100, 1000);
  assign(wide, let(calls(many), [&](const auto& v) { return take(table, v) + v; }));
  CHECK(calls.take() == 100000);
  CHECK(wide(99, 999) == 20);
}

TEST_CASE("a let that two stores read in one loop is computed once") {
  CallCounter calls;
  const auto x = eval(arange<int>(3000));
  auto a = zeros<int>(3000);
  auto b = zeros<int>(3000);
  let(calls(x), [&](const auto& v) { fuse(store(a, v + 1), store(b, v + v)); });
  CHECK(calls.take() == 3000);
  CHECK(a(2999) == 29991);
  CHECK(b(2999) == 59980);
}

}  // namespace
}  // namespace weft::test
