// The workloads of gradients in weft. The baseline of each is its value alone.
#include <algorithm>
#include <memory>
#include <tuple>

#include <malloc.h>

#include <weft/grad.hpp>

#include "gradients/problems.hpp"
#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::axis;
using weft::Categorical;

/// While it lasts, large blocks that are freed stay in the heap, as those of the Python peers do.
struct KeptHeap {
  KeptHeap() { mallopt(M_MMAP_MAX, 0); }
  KeptHeap(const KeptHeap&) = delete;
  KeptHeap& operator=(const KeptHeap&) = delete;
  ~KeptHeap() { mallopt(M_MMAP_MAX, 65536); }
};

/// `value_and_grad` of a function, into new tensors.
template <class Function, weft::expression... Operands>
struct ValueAndGrad {
  const GradientProblem* problem;
  Function function;
  std::tuple<Operands...> operands;
  std::shared_ptr<KeptHeap> heap = std::make_shared<KeptHeap>();

  auto operator()() const {
    return std::apply([&](const auto&... each) { return weft::value_and_grad(function, each...); },
                      operands);
  }

  /// Makes one call, copies its results to the problem, and gives the heap that it took beside
  /// them.
  [[nodiscard]] index_t fetch_results() const {
    const HeapMeter meter;
    const auto results = (*this)();
    index_t bytes = meter.peak();
    auto output = problem->outputs.begin();
    const auto fetch = [&](const auto& result) {
      std::ranges::copy(result, *output++);
      bytes -= result.size() * index_t{sizeof(float)};
    };
    std::apply([&](const auto&... result) { (fetch(result), ...); }, results);
    return bytes;
  }
};

template <class Function, weft::expression... Operands>
auto both(const GradientProblem& problem, const Function& function, Operands... operands) {
  return ValueAndGrad<Function, Operands...>{&problem, function, {operands...}};
}

auto bias_gelu(const GeluGradient& p) {
  const auto loss = [](const auto& x, const auto& bias) { return sum(gelu(x + bias)); };
  return both(p, loss, view(p.x, p.r, p.r), view(p.bias, p.r));
}

auto layer_norm(const NormGradient& p) {
  const auto loss = [y = view(p.y, p.r, p.r)](const auto& x, const auto& g, const auto& b) {
    return mean(square(weft::layer_norm(x) * g + b - y));
  };
  return both(p, loss, view(p.x, p.r, p.r), view(p.g, p.r), view(p.b, p.r));
}

auto kl_rows(const KlGradient& problem) {
  const auto loss = [](const auto& p, const auto& q) {
    return sum(kl_divergence(Categorical(logits(p)), Categorical(logits(q))));
  };
  return both(problem, loss, view(problem.p, weft::dim<1>, problem.r),
              view(problem.q, problem.r, problem.r));
}

auto regression(const RegressionGradient& p) {
  const auto loss = [x = view(p.x, p.n, p.d), labels = view(p.labels, p.n)](const auto& w,
                                                                            const auto& b) {
    return -mean(Categorical(logits(matmul(x, w) + b)).log_prob(labels));
  };
  return both(p, loss, view(p.w, p.d, p.k), view(p.b, p.k));
}

auto mixture(const MixtureGradient& p) {
  const auto loss = [x = view(p.x, p.n, p.d)](const auto& means, const auto& log_spreads,
                                              const auto& z) {
    const auto terms = weft::Normal(means, exp(log_spreads)).log_prob(x(all, weft::newaxis));
    return mean(logsumexp(log_softmax(z) + sum(terms, axis<-1>), axis<-1>));
  };
  return both(p, loss, view(p.means, p.k, p.d), view(p.log_spreads, p.k, p.d), view(p.logits, p.k));
}

/// The value alone. The gradients that are checked beside it are those of `both`.
template <class Both>
struct Value {
  Both both;

  void operator()() const {
    *both.problem->outputs[0] = std::apply(both.function, both.operands).item();
  }

  [[nodiscard]] index_t fetch_results() const {
    static_cast<void>(both.fetch_results());
    const HeapMeter meter;
    (*this)();
    return meter.peak();
  }
};

template <problem P, auto Form>
auto value_alone(const P& p) {
  return Value<decltype(Form(p))>{Form(p)};
}

const Entries entries(Contestant::weft, bias_gelu, layer_norm, kl_rows, regression, mixture);
const Entries baselines(Contestant::baseline, value_alone<GeluGradient, bias_gelu>,
                        value_alone<NormGradient, layer_norm>, value_alone<KlGradient, kl_rows>,
                        value_alone<RegressionGradient, regression>,
                        value_alone<MixtureGradient, mixture>);

}  // namespace
}  // namespace bench
