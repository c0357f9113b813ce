// A tree of 16-bit floats gives what the same tree of floats gives, rounded once at its store.
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

template <class T>
using Vector = Tensor<T, dyn>;
template <class T>
using Matrix = Tensor<T, dyn, dyn>;

/// Converts with a plain loop.
template <class To, class From, index_t... Extents>
auto converted(const Tensor<From, Extents...>& t) {
  auto result = empty<To>(t.shape());
  for (index_t i = 0; i != t.size(); ++i) result.data()[i] = static_cast<To>(t.data()[i]);
  return result;
}

/// The elements, as floats.
template <expression E>
Values floats(const E& e) {
  return values(converted<float>(eval(e)));
}

/// Values between -4 and 4, in more than one thread's share and no whole number of steps.
template <class T>
Matrix<T> wave(double phase) {
  auto result = empty<T>(131, 1031);
  for (index_t i = 0; i != result.size(); ++i) {
    result.data()[i] = 4 * std::sin(phase + 0.7 * static_cast<double>(i));
  }
  return result;
}

template <class T, class Tree>
void check_as_floats(Tree tree) {
  const auto a = wave<T>(1);
  const auto b = wave<T>(2);
  static_assert(holds<decltype(tree(a, b)), T>);
  const auto expected = converted<T>(eval(tree(converted<float>(a), converted<float>(b))));
  const bool agrees = floats(tree(a, b)) == floats(expected);
  CHECK(agrees);
}

template <class A, class B>
using sum_t = decltype(std::declval<A>() + std::declval<B>());

TEST_CASE_TEMPLATE("promotion", T, float16, bfloat16) {
  static_assert(holds<sum_t<Vector<float16>, Vector<bfloat16>>, float>);
  static_assert(holds<sum_t<Vector<T>, Vector<float>>, float>);
  static_assert(holds<sum_t<Vector<double>, Vector<T>>, double>);
  static_assert(holds<sum_t<Vector<std::uint64_t>, Vector<T>>, T>);
  static_assert(holds<sum_t<Vector<T>, Vector<bool>>, T>);
  static_assert(holds<sum_t<Vector<T>, double>, T>);
  static_assert(holds<sum_t<Vector<float16>, T>, float16>);
  static_assert(holds<sum_t<Vector<float>, T>, float>);
  static_assert(holds<sum_t<T, Vector<int>>, T>);
  const auto x = vector_of<T>({1, -2});
  static_assert(holds<decltype(where(x > 0, T(1), 2)), T>);
  static_assert(holds<decltype(where(x > 0, T(1), 2.5)), double>);
  static_assert(holds<decltype(where(x > 0, float16(1), bfloat16(1))), float>);
  static_assert(holds<decltype(argmax(x)), index_t>);
  // Neither the integers nor the scalars are rounded on their way in.
  CHECK(floats(vector_of({4099, 4097}) * x - 4098) == Values{1, Real{T(-12292)}});
  CHECK(floats(where(x > 0, x, 4099) - 4098) == Values{Real{T(-4097)}, 1});
}

TEST_CASE("elementwise operations") {
  check_as_floats<bfloat16>([](const auto& a, const auto& b) {
    return where(a < b, fma(a, b, 0.1), clamp(-a, b, 3)) / (tanh(a * 0.3) + 2);
  });
  // Lanes of bfloat16 alone may be rearranged, but not those that stand beside other inputs.
  check_as_floats<bfloat16>(
      [](const auto& a, const auto& b) { return where(a < b, a * b, 3) - b(0); });
  check_as_floats<bfloat16>([](const auto& a, const auto& b) { return a * b + arange<int>(1031); });
  check_as_floats<float16>([](const auto& a, const auto& b) {
    return let(a * b * 1e4, [&](const auto& v) { return (v + a(0)) - v(range({}, {}, -1)); }) / 1e4;
  });
  check_as_floats<float16>([](const auto& a, const auto& b) {
    return elementwise_simd([](auto x, auto y) { return x * y + 0.1; }, transpose(a),
                            transpose(b) / 3);
  });
}

TEST_CASE("a statement that outgrows the caches") {
  // One more than a whole number of steps, from an address that is not on a cache line.
  constexpr index_t n = (index_t{1} << 22) + 1;
  auto x = empty<bfloat16>(5, n);
  for (index_t i = 0; i != x.size(); ++i)
    x.data()[i] = bfloat16::from_bits(static_cast<std::uint16_t>(0x3f00 + i % 251));
  auto out = empty<bfloat16>(n + 1);
  out(range(1, {})) = (x(0) + x(1)) * x(2) - x(3) * x(4);
  int wrong = 0;
  const bfloat16* in = x.data();
  for (index_t i = 0; i != n; ++i, ++in) {
    // The products are exact, so it does not matter whether they are contracted.
    const bfloat16 expected = (in[0] + in[n]) * in[2 * n] - in[3 * n] * in[4 * n];
    wrong += out.data()[i + 1].bits == expected.bits ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("reductions") {
  check_as_floats<bfloat16>([](const auto& a, const auto& b) {
    return sum(a, axis<0>) + max(a * b, axis<0>) + min(b, axis<0>);
  });
  check_as_floats<float16>([](const auto& a, const auto& b) { return softmax(a + b); });
  check_as_floats<bfloat16>([](const auto& a, const auto& /*b*/) { return layer_norm(a); });

  const auto x = ones<float16>(100000);
  static_assert(
      holds<decltype(prod(x) + var(x) + stddev(x) + logsumexp(x) + log_softmax(x)), float16>);
  CHECK(mean(x).item() == 1);
  CHECK((sum(x) / 1000).item() == 100);
  CHECK(std::isinf(sum(x).item()));
  CHECK(argmax(vector_of<float16>({1, 3, 2})).item() == 1);
}

TEST_CASE("only a store or a cast rounds") {
  const auto x = vector_of<bfloat16>({256, 1});
  CHECK(floats((x + 1) - x) == Values{1, 1});
  CHECK(floats(eval(x + 1) - x) == Values{0, 1});
  CHECK(floats(cast<bfloat16>(x + 1) - x) == Values{0, 1});
  CHECK(values(Vector<float>(x + 1)) == Values{257, 2});
  CHECK(values(cast<int>(x + 1)) == Values{257, 2});
  CHECK(values(elementwise([](auto v) { return v; }, x + 1)) == Values{257, 2});
  CHECK(floats(elementwise([](bfloat16 v) { return v; }, x + 1) - x) == Values{0, 1});
  CHECK(floats(elementwise_simd([](auto v) { return cast<bfloat16>(v + 1) - v; }, x)) ==
        Values{0, 1});
}

TEST_CASE("scratch is float") {
  const auto row = full<float16>(20, 1, 60);
  const auto tree = exp(row) / 1e8 + zeros<float16>(50, 60);
  CHECK(explain(tree).scratch_bytes == 60 * sizeof(float));
  CHECK(eval(tree)(49, 59) == float16(std::exp(20.0) / 1e8));
  CHECK(explain(tree).lanes == explain(cast<float>(row)).lanes);
  // This slice goes to the planner, whose description has the formula.
  const auto slice = (row * 0.1)(newaxis)(range(0, 1));
  CHECK(text(explain(slice)).find("float16(float32(in0) * 0.1)") != std::string::npos);
}

TEST_CASE("assignments") {
  auto x = vector_of<bfloat16>({256, 1, -3});
  x += 1;
  CHECK(floats(x) == Values{256, 2, -2});
  masked(x, x < 0) = 1 + 0x1p-8 + 0x1p-40;
  CHECK(floats(x) == Values{256, 2, 1 + 0x1p-7});
  masked(x, x < 2) = vector_of({257.0 + 0x1p-30});
  CHECK(floats(x) == Values{256, 2, 258});

  // The second statement reads what the first has rounded.
  auto y = zeros<float>(3);
  fuse(store(x, x + 1), store(y, x + 1));
  CHECK(values(y) == Values{257, 4, 261});
  y = bfloat16(0.1);
  CHECK(y(0) == 0.10009765625F);
  CHECK(full<std::int8_t>(float16(300.5), 1)(0) == 127);
}

TEST_CASE("creation and printing") {
  CHECK(text(tensor<float16>({{1, -2.5}, {0.1, 1e5}})) ==
        "[[        1,      -2.5],\n [0.0999756,       inf]]");
  CHECK(text(vector_of<bfloat16>({1, 2}) / 3) == "[0.333984, 0.667969]");
  CHECK(floats(arange<bfloat16>(255, 260)) == Values{255, 256, 256, 258, 260});
  CHECK(floats(linspace<float16>(float16(0), 1, 3)) == Values{0, 0.5, 1});
  CHECK(floats(Tensor<float16, 2>()) == Values{0, 0});
}

TEST_CASE("gathers") {
  auto x = counting<bfloat16>(3, 70);
  const auto rows = vector_of<index_t>({2, 0});
  const auto taken = eval(take(x, rows));
  static_assert(holds<decltype(taken), bfloat16>);
  CHECK(floats(taken(0)) == floats(x(2)));
  CHECK(floats(taken(1)) == floats(x(0)));

  const auto columns = tensor<index_t>({{69}, {0}, {-2}});
  CHECK(floats(take_along(x + 1000, columns) - 1000) == Values{69, 70, 208});
  put_along(x, columns, 0.1);
  CHECK(floats(take_along(x, columns)) == repeated(0.10009765625, 3));
}

}  // namespace
}  // namespace weft::test
