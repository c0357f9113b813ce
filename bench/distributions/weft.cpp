// The workloads of distributions in weft, each as the one statement that a user would write.
#include "distributions/next_token.hpp"
#include "distributions/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::Categorical;

auto kl_rows(const KlRows& problem) {
  return [p = view(problem.p, 1, problem.r), q = view(problem.q, problem.r, problem.r),
          out = view(problem.out, problem.r)] {
    assign(out, kl_divergence(Categorical(logits(p)), Categorical(logits(q))));
  };
}

auto kl_pairs(const KlPairs& problem) {
  return [p = view(problem.p, problem.n, 1, problem.k), q = view(problem.q, problem.n, problem.k),
          out = view(problem.out, problem.n, problem.n)] {
    assign(out, kl_divergence(Categorical(logits(p)), Categorical(logits(q))));
  };
}

auto next_token(const NextToken& p) {
  return [z = view(p.z, p.rows, p.k), out = view(p.out, p.rows)] {
    weft::Generator gen(NextToken::seed);
    assign(out, Categorical(logits(z / NextToken::temperature)).sample(gen));
  };
}

const Entries entries(Contestant::weft, kl_rows, kl_pairs, next_token);

}  // namespace
}  // namespace bench
