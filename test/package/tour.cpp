// A statement or two from each topic of the manual, for a user's warnings to look at. Each costs
// compile time at every level of optimisation, so the topics' own suites have the rest.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <source_location>
#include <sstream>
#include <string>
#include <vector>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

namespace {

using weft::all;
using weft::axis;
using weft::dyn;
using weft::range;
using Matrix = weft::Tensor<float, dyn, dyn>;

int failures = 0;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "wrong result at line " << where.line() << '\n';
  ++failures;
}

bool near(double a, double b) { return std::abs(a - b) <= 1e-4 * (1 + std::abs(b)); }

void tensors() {
  const std::vector<std::uint8_t> bytes{0, 51, 102, 153, 204, 255};
  const auto pixels = weft::view(bytes, 2, weft::dim<3>);
  const weft::Tensor shifted = pixels / 255.f - weft::tensor<float>({0, 1, 2});
  expect(near(shifted(1, -1), -1));
  expect(transpose(pixels)(range({}, {}, -1), all)(0, 1) == 255);

  std::ostringstream text;
  text << pixels << pixels.shape();
  expect(text.str().ends_with("(2, 3)"));

  // The exception crosses from the library to this file, whatever each of them hides.
  try {
    (void)(weft::zeros<float>(2) + weft::zeros<float>(3));
    expect(false);
  } catch (const weft::ShapeError& error) {
    expect(std::string(error.what()).find("cannot broadcast") != std::string::npos);
  }
}

void evaluation(const Matrix& x) {
  Matrix m = x;
  Matrix v = x;
  fuse(store(m, m + x), store(v, let(m, [](const auto& t) { return t * t; })));
  masked(v, x > 1) = 0;
  expect(m(0, 1) == 2 && v(0, 1) == 4 && v(0, 2) == 0);
  expect(explain(m + x).kernels == 1);
}

void elementwise(const Matrix& x) {
  const auto halved = weft::elementwise([](float t) { return t / 2; }, x);
  expect(near(eval(tanh(halved) + sqrt(x))(0, 4), std::tanh(2) + 2));
  expect(eval(weft::arange<std::int16_t>(40) % 7)(20) == 6);
  expect(static_cast<float>(eval(weft::cast<weft::float16>(x))(0, 3)) == 3);
}

void reductions(const Matrix& x) {
  expect(near(eval(softmax(x, axis<-1>))(1, -1), 1 - std::exp(-1)));
  const auto best = eval(argmax(x, axis<-1>));
  expect(best(1) == 39);
  expect(eval(take(x, best, axis<1>))(1, 0) == 79);
}

/// These reach the optional libraries.
void sorts_and_products(const Matrix& x) {
  const auto falling = eval(weft::arange<float>(1000, 0, -1));
  expect(eval(weft::sort(falling))(0) == 1);
  expect(eval(matmul(weft::ones<float>(500, 2).view(), x))(499, 39) == 39 + 79);
}

void sampling(const Matrix& x) {
  weft::Generator gen(42);
  expect(std::abs(mean(normal(gen, weft::shape(10'000))).item()) < 0.05f);
  // The first weight is 0.
  expect(eval(multinomial(gen, x, 1, weft::with_replacement))(0, 0) != 0);
  const weft::Normal p(x, 1);
  expect(near(eval(kl_divergence(p, weft::Normal(0.f, 1.f)))(0, 2), 2));
}

void quantized(const Matrix& x) {
  expect(eval(weft::quantize<std::int8_t>(x, 0.5f, -3).codes())(0, 5) == 7);
}

void rearranged_and_truncated(const Matrix& x) {
  expect(eval(cumsum(roll(x, 1, axis<1>), axis<1>))(0, 1) == 39);
  weft::Generator gen(42);
  expect(eval(weft::Categorical(logits(keep_top_p(keep_top_k(x, 5), 0.1))).sample(gen))(1) == 39);
  for (const float draw : eval(weft::gamma(gen, 2.5, weft::shape(100)))) expect(draw > 0);
}

void files(const Matrix& x) {
  weft::save_npy("tour.npy", x);
  expect(weft::load_npy<double, dyn, 40>("tour.npy")(1, 2) == 42);
}

}  // namespace

int main() try {
  const Matrix x = reshape(eval(weft::arange<float>(80)), 2, -1);
  tensors();
  evaluation(x);
  elementwise(x);
  reductions(x);
  sorts_and_products(x);
  sampling(x);
  quantized(x);
  rearranged_and_truncated(x);
  files(x);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
