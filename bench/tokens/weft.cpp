// Token sampling in weft, the data of those workloads, and the entries of their loops.
#include <cstdlib>

#include <weft/npy.hpp>

#include "harness/parallel.hpp"
#include "harness/weft.hpp"
#include "tokens/loops.hpp"
#include "tokens/problems.hpp"

namespace bench {

void fill_logits(float* z, index_t rows, index_t vocabulary) {
  const char* const path = std::getenv("WEFT_BENCH_LOGITS");  // NOLINT(concurrency-mt-unsafe)
  if (path == nullptr) return;
  assign(weft::view(z, rows, vocabulary),
         weft::load_npy<float, weft::dyn, weft::dyn>(path)(weft::range(-rows, {})));
}

std::vector<double> uniforms_of(std::uint64_t seed, index_t rows) {
  weft::Generator gen(seed);
  const weft::Tensor values = weft::uniform<double>(gen, weft::shape(rows));
  return {values.data(), values.data() + rows};
}

namespace {

template <index_t Rows, index_t K>
auto tokens(const Tokens<Rows, K>& problem) {
  using P = Tokens<Rows, K>;
  return [z = view(problem.z, Rows, P::vocabulary), out = view(problem.out, Rows)] {
    weft::Generator gen(P::seed);
    if constexpr (K == 0) {
      assign(out, weft::Categorical(logits(keep_top_p(z / P::temperature, P::p))).sample(gen));
    } else {
      const auto kept = keep_top_p(keep_top_k(z / P::temperature, K), P::p);
      assign(out, weft::Categorical(logits(kept)).sample(gen));
    }
  };
}

const Entries entries(Contestant::weft, tokens<1, 50>, tokens<64, 50>, tokens<1, 0>, tokens<64, 0>);

/// Threads share the rows.
template <index_t Rows, index_t K>
auto by_loops(const Tokens<Rows, K>& problem) {
  using P = Tokens<Rows, K>;
  const auto one_row = [&problem](index_t row) {
    const std::span z(problem.z + row * P::vocabulary, P::vocabulary);
    const double uniform = problem.uniforms[static_cast<std::size_t>(row)];
    problem.out[row] = K == 0 ? loops::token_by_top_p(z, P::temperature, P::p, uniform)
                              : loops::token_by_top_k_and_p(z, P::temperature, K, P::p, uniform);
  };
  return [one_row] { Rows == 1 ? one_row(0) : for_each_row(Rows, one_row); };
}

const Entries rivals(Contestant::loop, by_loops<1, 50>, by_loops<64, 50>, by_loops<1, 0>,
                     by_loops<64, 0>);

}  // namespace
}  // namespace bench
