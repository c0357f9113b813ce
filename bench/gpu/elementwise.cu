// The workloads without a reduction, each as the one statement that a user would write.
#include "workload.cuh"

namespace bench {
namespace {

using weft::range;

constexpr auto triad = [](auto& out, auto& b, auto& c) { out = b + 3 * c; };

constexpr auto chain = [](auto& out, auto& a, auto& b, auto& c, auto& d) {
  out = (a * b + c) * (a - d) + 0.5 * b * b - c;
};

constexpr auto bias_gelu = [](auto& out, auto& x, auto& bias) { out = gelu(x + bias); };

constexpr auto outer = [](auto& out, auto& row, auto& col) { out = exp(row) * col + sin(col); };

constexpr auto image = [](auto& out, auto& pixels, auto& mean, auto& spread) {
  out = (pixels / 255.F - mean) / spread;
};

constexpr auto stencil = [](auto& out, auto& u) {
  const auto before = range(0, -2);
  const auto inner = range(1, -1);
  const auto after = range(2, {});
  const auto centre = u(inner, inner);
  const auto around = u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
  out(inner, inner) = centre + 0.1 * (around - 4 * centre);
};

constexpr auto adam = [](auto& w, auto& m, auto& v, auto& g) {
  weft::fuse(store(m, 0.9 * m + 0.1 * g), store(v, 0.999 * v + 0.001 * g * g),
             store(w, w - 0.01 * m / (sqrt(v) + 1e-8)));
};

constexpr auto dropout = [](auto& out, auto& x) {
  weft::Generator gen(1);
  out = x * bernoulli(gen, 0.9, x.shape()) / 0.9;
};

constexpr auto product = [](auto& out, auto& a, auto& b) {
  out = qmul(quantized(a, 0.02, 120), quantized(b, 0.03, 100), 0.05, 128).codes();
};

}  // namespace

void run_elementwise(const Sizes& sizes) {
  const index_t n = sizes.n();
  const index_t rows = sizes.rows();
  const index_t r = Sizes::r;
  const index_t images = sizes.times(64);
  measure("triad", 0, triad, output(n), input(n), input(n));
  measure("chain", 0, chain, output(n), input(n), input(n), input(n), input(n));
  measure("bias_gelu", 0, bias_gelu, output(rows, r), input(rows, r), input(r));
  measure("outer", 0, outer, output(rows, r), input(r), input(rows, 1));
  measure("image", 0, image, output(images, 224, 224, 3), bytes(images, 224, 224, 3), input(3),
          input(3));
  measure("stencil", 0, stencil, output(rows, r), input(rows, r));
  measure("adam", 3 * n * index_t{sizeof(float)}, adam, input(n), output(n), output(n), input(n));
  measure("dropout", 0, dropout, output(n), input(n));
  measure("qmul", 0, product, output<std::uint8_t>(rows, r), bytes(rows, r), bytes(r));
}

}  // namespace bench
