// The workloads of distributions as an eager library runs them at its best: one pass for each
// operation, into preallocated temporaries, and with no guards for zeros.
#include "distributions/next_token.hpp"
#include "distributions/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::axis, weft::dyn, weft::keepdims, weft::newaxis;
using Matrix = weft::View<float, dyn, dyn>;

/// The steps of a softmax, with their temporaries.
struct Softmax {
  Matrix shifted;
  Matrix weights;
  Matrix summary;

  Softmax(index_t rows, index_t k)
      : shifted(temporary(rows, k)), weights(temporary(rows, k)), summary(temporary(rows, 1)) {}

  template <weft::expression Logits>
  void exponentiate(const Logits& z) const {
    assign(summary, max(z, axis<-1>, keepdims));
    assign(shifted, z - summary);
    assign(weights, exp(shifted));
    assign(summary, sum(weights, axis<-1>, keepdims));
  }

  /// These follow `exponentiate`, in this order if both are wanted.
  void normalise_weights() const { assign(weights, weights / summary); }
  void normalise_logits() const {
    assign(summary, log(summary));
    assign(shifted, shifted - summary);
  }
};

/// Each of `n` rows of `p` against each of `m` rows of `q`.
auto all_pairs(const float* p, index_t n, const float* q, index_t m, index_t k, float* out) {
  return [p = view(p, n, k), q = view(q, m, k), out = view(out, n, m), first = Softmax(n, k),
          second = Softmax(m, k), terms = temporary(n, m, k)] {
    first.exponentiate(p);
    first.normalise_weights();
    first.normalise_logits();
    second.exponentiate(q);
    second.normalise_logits();
    assign(terms, first.shifted(all, newaxis) - second.shifted);
    assign(terms, first.weights(all, newaxis) * terms);
    assign(out, sum(terms, axis<-1>));
  };
}

auto kl_rows(const KlRows& p) { return all_pairs(p.p, 1, p.q, p.r, p.r, p.out); }

auto kl_pairs(const KlPairs& p) { return all_pairs(p.p, p.n, p.q, p.n, p.k, p.out); }

auto next_token(const NextToken& p) {
  return [z = view(p.z, p.rows, p.k), out = view(p.out, p.rows, 1), steps = Softmax(p.rows, p.k)] {
    weft::Generator gen(NextToken::seed);
    assign(steps.shifted, z / NextToken::temperature);
    steps.exponentiate(steps.shifted);
    steps.normalise_weights();
    assign(out, multinomial(gen, steps.weights, 1, weft::with_replacement));
  };
}

const Entries entries(Contestant::op_by_op, kl_rows, kl_pairs, next_token);

}  // namespace
}  // namespace bench
