// Subtrees of one type, which may or may not be the same; and statements that read what they write.
#include <limits>
#include <utility>

#include "evaluation/counted.hpp"
#include "nest/support.hpp"

namespace weft::test {
namespace {

TEST_CASE("subtrees of one type keep their own values") {
  const auto costly = [](const auto& a, const auto& b, const auto& c) {
    return exp(a) * exp(b) + exp(c) / exp(a);
  };
  const auto cheap = [](const auto& a, const auto& b, const auto& c) {
    return ((a * a + 2) * b - 3) * c + a;
  };
  for (const index_t n : lengths) {
    const auto a = guarded(shape(n));
    const auto b = guarded(shape(n));
    for (const auto* second : {&a, &b}) {
      for (const auto* third : {&a, &b}) {
        check_nest(costly, a, *second, *third);
        check_nest(cheap, a, *second, *third);
      }
    }
  }
}

TEST_CASE("each store of a fuse sees the ones before, and a let does not") {
  for (const index_t n : lengths) {
    auto x = counting<int>(n);
    auto y = counting<int>(n);
    let(x + 1, [&](const auto& next) {
      const auto first = store(x, next * 2);
      const auto second = store(y, y + x * next);
      CHECK(explain(first, second).route == Route::nest);
      fuse(first, second);
    });
    index_t wrong = 0;
    for (int i = 0; i != n; ++i) wrong += x(i) == 2 * (i + 1) && y(i) == i + x(i) * (i + 1) ? 0 : 1;
    CHECK(wrong == 0);
  }
}

TEST_CASE("a row is reduced before it is overwritten") {
  const auto centred = [](const auto& x) { return x - mean(x, last, keepdims); };
  for (const index_t n : lengths) {
    const auto x = guarded(shape(3, n));
    const plain::Grid expected = centred(plain::Grid(x.array));
    CHECK(explain(store(x.view, centred(x.view))).route == Route::nest);
    assign(x.view, centred(x.view));
    check_close(x.array, expected);
  }
}

TEST_CASE("a user's function sees each element once") {
  CallCounter calls;
  for (const index_t n : lengths) {
    auto x = counting<int>(n);
    auto rows = counting<int>(2, n);
    const auto broadcast = rows + calls(x);
    // Its sum is infinite, and so is taken again.
    const auto total = sum(cast<float>(calls(x) + 1) * std::numeric_limits<float>::infinity());
    CHECK(explain(total).route == Route::nest);
    CHECK(eval(broadcast)(1, -1) == 2 * n - 1 + 10 * (n - 1));
    CHECK(calls.take() == n);
    CHECK(total.item() == std::numeric_limits<float>::infinity());
    CHECK(calls.take() == n);
  }
}

TEST_CASE("a let is computed once, also under subtrees of one type") {
  CallCounter calls;
  const auto x = counting<int>(4, 100);
  const auto y = counting<int>(4, 100);
  const auto sums = let(calls(x), [&](const auto& v) { return v * x + v * y; });
  CHECK(eval(sums)(3, 99) == 20 * 399 * 399);
  CHECK(calls.take() == 400);
  const auto peaks =
      let(calls(x), [&](const auto& v) { return max(max(v + x, last)) + max(max(v + y, last)); });
  CHECK(explain(peaks).route == Route::nest);
  CHECK(peaks.item() == 22 * 399);
  CHECK(calls.take() == 400);
}

TEST_CASE("a let may reorder short axes") {
  const auto m = tensor<int>({{1, 2, 3}, {4, 5, 6}});
  CHECK(values(let(transpose(m * 2), [](const auto& v) { return v + 1; })) ==
        Values{3, 9, 5, 11, 7, 13});
}

TEST_CASE("a large tree outlives its operands, and building on it leaves it whole") {
  const auto twice = [](const auto& e) { return e + e; };
  const auto large = twice(twice(twice(twice(counting<int>(3) + counting<int>(3)))));
  auto named = large * 1;
  const auto total = sum(abs(-named));
  CHECK(total.item() == 96);
  CHECK(values(named) == Values{0, 32, 64});
  CHECK(max(-std::move(named)).item() == 0);
  CHECK(values(large) == Values{0, 32, 64});
}

TEST_CASE("an operand that is moved from may be the other operand too") {
  auto v = let(counting<int>(3) + 1, [](const auto& each) { return each; });
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK(values(std::move(v) * v) == Values{1, 4, 9});
}

}  // namespace
}  // namespace weft::test
