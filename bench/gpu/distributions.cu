// The workloads of distributions, with their checks of data on.
#include "workload.cuh"

namespace bench {
namespace {

using weft::Categorical;

constexpr auto kl = [](auto& out, auto& p, auto& q) {
  out = kl_divergence(Categorical(logits(p)), Categorical(logits(q)));
};

constexpr auto next_token = [](auto& out, auto& z) {
  weft::Generator gen(1);
  out = Categorical(logits(z / 0.8)).sample(gen);
};

}  // namespace

void run_distributions(const Sizes& sizes) {
  const index_t rows = sizes.rows();
  const index_t r = Sizes::r;
  const index_t firsts = sizes.times(256);
  const index_t prompts = sizes.times(64);
  // Both have three axes, so that they share a kernel.
  measure("kl_rows", 0, kl, output(1, rows), input(1, 1, r), input(rows, r));
  measure("kl_pairs", 0, kl, output(firsts, 256), input(firsts, 1, 1024), input(256, 1024));
  measure("next_token", 0, next_token, output<index_t>(prompts), input(prompts, 50257));
}

}  // namespace bench
