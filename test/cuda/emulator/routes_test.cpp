// What a nest's guard decides, and what the planner's kernel takes over from it.
#include <array>
#include <cstdint>
#include <numeric>
#include <string>

#include "../support.hpp"

namespace weft::test {
namespace {

/// Counts its calls in memory that the emulated GPU can reach.
struct Counted {
  int* calls;

  float operator()(float x) const {
    ++*calls;
    return x + 1;
  }
};

/// Checks that `tree(f(x), y)` has the CPU's values, and calls `f` once for each element of `x`.
template <class Tree, class X, class Y>
void check_called_once(const Tree& tree, const X& x, const Y& y) {
  int calls = 0;
  const auto result = to_host(eval(tree(elementwise(Counted{&calls}, x.device), y.device)));
  CHECK(calls == x.host.size());
  check_values(values_of(result), values_of(eval(tree(x.host + 1, y.host))), 1e-5);
}

TEST_CASE("a user's function sees each element once, and no padding") {
  const auto whole = random(7, 133);
  const auto product = [](const auto& f, const auto& y) { return f * y; };
  check_called_once(product, whole, whole);
  check_called_once(product, random(133), whole);
  check_called_once(product, random(1, 133), whole);
  check_called_once([](const auto& f, const auto& y) { return softmax(f) * y; }, whole, whole);
  check_called_once([](const auto& f, const auto& y) { return f * sum(y, last); }, random(7),
                    whole);
}

TEST_CASE("an overlap takes a detour through scratch, unless the operand is small") {
  auto x = random(40, 40);
  const auto inner = range(1, -1);
  CHECK(explain(store(x.device, x.device + transpose(x.device))).route == Route::nest);
  CHECK(explain(store(x.device, x.device - x.device(range(0, 1), all))).route == Route::planner);
  check_effect(0, [&](auto& a) { a(inner, inner) = a(range(2, {}), inner) + a(inner, inner); }, x);
}

TEST_CASE("overlapping windows are not transposed beside an operand that is") {
  const auto line = random(200);
  const auto other = random(70, 40);
  const auto on_host = strided_view(line.host.data(), shape(40, 70), {1, 1});
  const auto on_device = device_strided_view(line.device.data(), shape(40, 70), {1, 1});
  const auto tree = on_device + transpose(other.device);
  CHECK(explain(tree).description.find("transposed") != std::string::npos);
  check_equal(eval(tree), eval(on_host + transpose(other.host)));
}

TEST_CASE("a large destination is written only after its checks") {
  auto table = random(50, 300);
  auto rows = random_between<index_t>(0, 50, 300);
  auto out = random(300, 300);
  const auto take_rows = [](auto& to, auto& from, auto& at) { assign(to, take(from, at)); };
  CHECK(explain(store(out.device, take(table.device, rows.device))).scratch_bytes < 4096);
  check_effect(0, take_rows, out, table, rows);

  auto p = random_between(0, 1, 300, 300);
  const auto draw = [](auto& to, auto& chances) {
    Generator gen(2);
    assign(to, bernoulli(gen, chances));
  };
  check_effect(0, draw, out, p);
  p.host(-1, -1) = 2;
  p.device = to_device(p.host);
  check_failure(draw, out, p);
}

TEST_CASE("a check in a fuse sees the earlier stores") {
  auto at = repeating<index_t>({0, 1, 2}, 300);
  auto table = random(3);
  auto out = random(300);
  const auto step = [](auto& i, auto& from, auto& to) {
    fuse(store(i, i + 1), store(to, take(from, i)));
  };
  const std::string expected = failure_of([&] { step(at.host, table.host, out.host); });
  CHECK(!expected.empty());
  CHECK(failure_of([&] { step(at.device, table.device, out.device); }) == expected);
  check_equal(out.device, out.host);
}

TEST_CASE("a value that a fuse shares is read when the stores' order says") {
  for (const int columns : {64, 1000, 140000}) {
    auto y = repeating({1.F}, 2, dim<1>);
    auto z = repeating({0.F}, 2, dim<1>);
    auto x = repeating({1.F}, 2, columns);
    const auto by_let = [](auto& a, auto& b, auto& rows) {
      let(a * 2,
          [&](const auto& g) { fuse(store(a, a + g), store(b, sum(rows * g, last, keepdims))); });
    };
    check_effect(0, by_let, y, z, x);
    const auto by_type = [](auto& a, auto& b, auto& rows) {
      fuse(store(a, a + 1), store(b, exp2(a) + sum(rows * exp2(a), last, keepdims)));
    };
    check_effect(0, by_type, y, z, x);
  }
  auto a = random(300);
  auto b = random(300);
  auto c = random(300);
  const auto two_lets = [](auto& p, auto& q, auto& r) {
    const auto itself = [](const auto& v) { return v; };
    const auto shared = exp(p);
    fuse(store(p, let(shared * q + shared, itself)), store(r, let(shared * r + shared, itself)));
  };
  check_effect(0, two_lets, a, b, c);
}

TEST_CASE("a short sum has one value where it is broadcast and where it is not") {
  const auto zeros = repeating({0.F}, 100);
  for (int trial = 0; trial != 10; ++trial) {
    const auto x = random(1, dim<8>);
    const auto total = sum(x.device, last);
    check_equal(eval(zeros.device + total - max(total)), zeros.host);
  }
}

/// Its data is more than CUDA passes to a kernel.
struct Lookup {
  std::array<float, 10000> table;

  float operator()(std::int32_t i) const { return table[static_cast<std::size_t>(i)]; }
};

TEST_CASE("a plan may be larger than any kernel's argument") {
  Lookup lookup{};
  std::iota(lookup.table.begin(), lookup.table.end(), 0.5F);
  const auto at = random_between<std::int32_t>(0, 10000, 3000);
  check_equal(eval(elementwise(lookup, at.device)), eval(cast<float>(at.host) + 0.5));
}

}  // namespace
}  // namespace weft::test
