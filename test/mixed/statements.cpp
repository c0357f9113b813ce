// The same statements in each file, whose number is WEFT_TEST_FILE.
#include <cstdint>
#include <sstream>
#include <string>

#include <weft/npy.hpp>

#include "statements.hpp"

namespace weft::test {

/// Gives the number of the file that it was compiled in. It has the same name in all of them, as
/// weft's own operations do, and only the type of its pack differs.
struct FileNumber {  // NOLINT(misc-use-internal-linkage)
  template <class Pack>
  auto operator()(Pack x) const {
    return x * 0 + WEFT_TEST_FILE;
  }
};

template <>
Runners run_statements<WEFT_TEST_FILE>(Tensor<float, dyn>& out, const View<const float, dyn>& x) {
  const auto number = elementwise_simd(FileNumber{}, x);
  Runners runners;
  const auto note = [&](const char* way) {
    runners[way] = out(-1);
    out = 0;
  };
  runners["eval"] = eval(number)(0);
  runners["constructor"] = Tensor<float, dyn>(number)(0);
  runners["item"] = max(number).item();
  out = number;
  note("=");
  out(all) = number;
  note("= on a slice");
  assign(out, number);
  note("assign");
  out += number;
  note("+=");
  masked(out, true) = number;
  note("masked");
  fuse(store(out, x), store(out, number));
  note("fuse");
  put_along(out, arange<index_t>(out.size()), number);
  note("put_along");
  std::ostringstream text;
  text << number(0);
  runners["<<"] = std::stof(text.str());
  return runners;
}

template <>
Plan plan_in_file<WEFT_TEST_FILE>(const View<const float, dyn>& x) {
  return explain(x * x + x);
}

#ifdef WEFT_TEST_SYMBOLS
/// The other ways to reach a kernel, and the other kinds of kernel. Only check_symbols.py reads
/// this.
// NOLINTNEXTLINE(misc-use-internal-linkage): an internal one would be left out of the object.
bool reach_other_kernels(Tensor<float, dyn>& out, const View<const float, dyn>& x) {
  Generator generator(1);
  Tensor<float, dyn> copy = out;
  copy = out;
  out(all) = copy(all);
  const Tensor<float, 4> small;
  Tensor<float, 4, 4> square_matrix;
  const auto halves = eval(cast<float16>(pow(sin(x), log(x)) + small(0)) + cast<bfloat16>(x));
  out = normal(generator, x, x, x.shape()) + softmax(x) + ones<float>(1) + tensor<float>(1);
  out = take(x, multinomial(generator, x, x.size(), with_replacement) +
                    multinomial(generator, x, x.size(), without_replacement));
  out = gamma(generator, x, x.shape()) + beta<double>(generator, x, 1, x.shape()) +
        poisson(generator, x, x.shape()) + binomial(generator, 9, x, x.shape());
  out = dequantize(eval(quantize<std::int8_t>(x, x, 0)));
  out = layer_norm(x) + stddev(cast<double>(x)) + prod(x) + mean(cast<index_t>(x)) +
        kl_divergence(Categorical(logits(x)), Categorical(probs(x))) + Normal(x, x).entropy();
  out = roll(x, 1) + cumsum(x) + sort(x) + median(x) + pad(x, {{0, 0}}) + reshape(x + 1, -1) +
        matmul(x(all, newaxis) * x, x) + searchsorted(x, x) + nansum(x) + topk(x, 1).values;
  out = keep_top_k(x, 1) + Categorical(logits(keep_top_p(x * 2, x(0)))).sample(generator);
  out = Beta(x, x).entropy() + kl_divergence(Poisson(x), Poisson(x)) + Dirichlet(x).log_prob(x) +
        take(x, permutation(generator, x.size()));
  assign(square_matrix, matmul(square_matrix, square_matrix));
  scatter_add(out, argsort(x), cummax(x(newaxis) * 2)(0));
  out = unique(extract(x > 0, x)) + bincount(nonzero(x), 1) + zeros_like(x) + lgamma(x);
  save_npy("unused.npy", halves);
  return allclose(eval(small * small), explain(store(out, x)).lanes) && sum(x * x).item() > 0;
}
#endif

}  // namespace weft::test
