// The shapes and types of gradients, and when a statement computes them.
#include <concepts>
#include <string>
#include <tuple>

#include "gradients/differences.hpp"

namespace weft::test {
namespace {

TEST_CASE("broadcasting is undone, also that of a dynamic 1, and over no elements") {
  for (const index_t rows : {0, 1, 3}) {
    for (const index_t columns : {1, 5}) {
      const auto m = signed_values(3, 5)(range(0, rows == 1 ? 3 : rows));
      const auto loss = [&](const auto& x, const auto& y) {
        return sum(sin(x * y) * m) + sum(x + m) + sum(exp(y) + m);
      };
      check_value_and_grad(loss, signed_values(rows, columns), signed_values(6 - columns));
    }
  }
}

TEST_CASE("each gradient has the type of its operand, which may be a scalar or lazy") {
  const auto halves = tensor<bfloat16>({1, 2, 3});
  const auto counts = tensor<int>({4, 5, 6});
  const auto loss = [](const auto& h, const auto& n, const auto& s, const auto& e,
                       const auto& /*unused*/) {
    return sum(h * h * n * s * e) + sum(stop_gradient(h) * eval(stop_gradient(e)));
  };
  const auto [value, dh, dn, ds, de, unused] = value_and_grad(
      Cpu{.threads = 1}, loss, halves, counts, 0.5, counts * 0.5F, ones<float>(2, 2));
  static_assert(std::same_as<decltype(dh), const Tensor<bfloat16, 3>>);
  static_assert(std::same_as<decltype(dn), const Tensor<int, 3>>);
  static_assert(std::same_as<decltype(ds), const Tensor<double>>);
  CHECK(value.item() == 126);
  check_values(cast<double>(dh), {8, 25, 54});
  check_values(cast<double>(dn), {0, 0, 0});
  check_values(ds, {220});
  check_values(de, {2, 10, 27});
  check_values(unused, {0, 0, 0, 0});
}

TEST_CASE("the uses of a let add up before they go on") {
  const auto c = signed_values(4);
  const auto twice = [](const auto& e) { return let(e, [](const auto& v) { return sin(v) * v; }); };
  CHECK_VJP(twice(twice(twice(twice(twice(twice(x)))))), signed_values(4));
  // Two of one type, with other values.
  CHECK_VJP(twice(x * c) * twice(x * eval(c + 1)), signed_values(4));
  CHECK_VJP(std::get<1>(let(exp(x), [](const auto& v) { return std::tuple{v, v * v}; })), c);
}

TEST_CASE("the slices of an array add their gradients to one array") {
  const auto loss = [](const auto& x) {
    return sum(square(x(range(1, {})) - x(range({}, -1)))) + sum(x * x) + sum(x(range({}, {}, -3)));
  };
  auto x = signed_values(70'001);
  check_value_and_grad(loss, signed_values(37));
  const auto [value, slope] = value_and_grad(loss, x);
  const auto expected = elements_of(x - slope);
  const auto [lazy] = grad(loss, x);
  CHECK(explain(store(x, x - lazy)).scratch_bytes == x.size() * 8);
  x -= lazy;
  CHECK(elements_of(x) == expected);
}

TEST_CASE("a fuse reads all the gradients as they were before its first store") {
  for (const index_t n : {3, 100'000}) {
    auto a = full<double>(2, n);
    auto b = full<double>(3, n);
    const auto [ga, gb] = grad([](const auto& x, const auto& y) { return sum(x * y); }, a, b);
    for (int step = 0; step != 4; ++step) fuse(store(a, a - ga), store(b, b - gb));
    CHECK(all_of(a == -8).item());
    CHECK(all_of(b == 8).item());
    CHECK(explain(store(a, a - ga), store(b, b - gb)).scratch_bytes == 0);
  }
}

TEST_CASE("so it does in stores of other shapes, and beside a product") {
  const auto data = signed_values(40, 30);
  const auto check_step = [](const auto& loss) {
    auto w = signed_values(30);
    auto b = signed_values();
    const auto [value, dw, db] = value_and_grad(loss, w, b);
    const auto expected = elements_of(concat(w - dw, (b - db)(newaxis)));
    const auto [gw, gb] = grad(loss, w, b);
    fuse(store(w, w - gw), store(b, b - gb));
    check_values(concat(w, b(newaxis)), expected, 1e-11);
  };
  check_step(
      [&](const auto& w, const auto& b) { return mean(square(sum(data * w, axis<-1>) + b)); });
  check_step([&](const auto& w, const auto& b) { return mean(matmul(data, w)) * 2 + sum(w) * b; });
}

TEST_CASE("gradients that share a loop share a pass, with the same bits on any threads") {
  const auto loss = [](const auto& x, const auto& g, const auto& b) {
    return sum(sin(layer_norm(x) * g + b));
  };
  auto x = signed_values(701, 130);
  auto g = signed_values(130);
  auto b = signed_values(130);
  check_value_and_grad(loss, x, g, b);
  const auto [v1, x1, g1, b1] = value_and_grad(Cpu{.threads = 1}, loss, x, g, b);
  const auto [v5, x5, g5, b5] = value_and_grad(Cpu{.threads = 5}, loss, x, g, b);
  CHECK((v1 == v5 && all_of(x1 == x5) && all_of(g1 == g5 && b1 == b5)).item());

  const auto [dx, dg, db] = grad(loss, x, g, b);
  const auto expected = std::tuple{eval(x - x1), eval(g - g1), eval(b - b1)};
  const Plan plan = explain(store(g, g - dg), store(x, x - dx), store(b, b - db));
  CHECK(plan.kernels == 3);  // One for the matrix, and one to update each vector.
  CHECK(plan.scratch_bytes < x.size() * 8);
  fuse(store(g, g - dg), store(x, x - dx), store(b, b - db));
  CHECK(allclose(x, std::get<0>(expected), 1e-10));
  CHECK(allclose(g, std::get<1>(expected), 1e-10));
  CHECK(allclose(b, std::get<2>(expected), 1e-10));
}

TEST_CASE("costly work that two loops of a shared pass read is done once") {
  const auto loss = [](const auto& p, const auto& q) {
    return sum(kl_divergence(Categorical(logits(p)), Categorical(logits(q))));
  };
  auto p = signed_values(600);
  auto q = signed_values(701, 600);
  check_value_and_grad(loss, p, q);
  const auto [dp, dq] = grad(loss, p, q);
  const Plan plan = explain(store(p, dp), store(q, dq), Cpu{.threads = 1});
  int exponentials = 0;
  for (auto at = plan.description.find("exp("); at != std::string::npos;
       at = plan.description.find("exp(", at + 1)) {
    ++exponentials;
  }
  CHECK(exponentials == 2);  // One for each operand.
  CHECK(plan.scratch_bytes < q.size() * 2);
}

TEST_CASE("bad shapes and bad data are errors, and nothing is written") {
  auto mean = ones<double>(3);
  auto spread = tensor<double>({1, -1, 1});
  CHECK_THROWS_AS(static_cast<void>(vjp([](const auto& x) { return -x; }, ones<double>(4), mean)),
                  ShapeError);
  const auto [by_mean, by_spread] = grad(
      [](const auto& m, const auto& s) { return sum(Normal(m, s).log_prob(0)); }, mean, spread);
  CHECK_THROWS_WITH_AS(fuse(store(mean, by_mean), store(spread, by_spread)),
                       doctest::Contains("Normal: stddev"), ValueError);
  check_values(concat(mean, spread), {1, 1, 1, 1, -1, 1});
}

}  // namespace
}  // namespace weft::test
