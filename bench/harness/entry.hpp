// How contestants enter for workloads. A contestant's form of a workload is a function that takes
// the problem, does the set-up that is not timed, and returns the call that is.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/heap.hpp"
#include "harness/problem.hpp"

namespace bench {

/// `loop` is a plain loop; `baseline` is what a `Comparison` holds weft against; `limit` is the
/// machine's bandwidth.
enum class Contestant {
  weft,
  op_by_op,
  eigen,
  xtensor,
  mkl,
  numpy,
  torch,
  torch_compile,
  jax,
  loop,
  baseline,
  limit
};

inline constexpr std::array<std::string_view, 12> contestant_names{
    "weft",  "op_by_op",      "eigen", "xtensor", "mkl",      "numpy",
    "torch", "torch_compile", "jax",   "loop",    "baseline", "limit"};

constexpr std::string_view name_of(Contestant contestant) {
  return contestant_names[static_cast<std::size_t>(contestant)];
}

/// Whether a contestant is another library.
constexpr bool is_peer(Contestant who) {
  return who >= Contestant::eigen && who <= Contestant::jax;
}

/// A contestant that is ready to be timed.
struct Runner {
  /// Makes this many calls. The loop is inside, as an indirect call would outweigh the smallest.
  std::function<void(index_t)> repeat;
  /// The heap that the set-up took, for temporaries.
  index_t set_up_bytes = 0;
  /// For a contestant that allocates its results: makes one call from a fresh state, copies its
  /// results into the problem, and returns its extra memory.
  std::function<index_t()> fetch_results = nullptr;
  /// For one in another process: waits until its threads have stopped spinning.
  std::function<void()> rest = nullptr;
};

/// The failure of a contestant in another process. It costs that contestant its place only.
struct PeerError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Makes a problem. Entries with the same maker share its data.
using ProblemMaker = std::unique_ptr<Problem> (*)(Size);

/// One contestant's form of one workload, which is named `group/workload`.
struct Entry {
  std::string workload;
  Contestant contestant;
  ProblemMaker make_problem;
  std::function<Runner(const Problem&)> set_up;

  [[nodiscard]] std::string group() const { return workload.substr(0, workload.find('/')); }
  [[nodiscard]] std::string own_name() const { return workload.substr(workload.find('/') + 1); }
};

/// The sixteen workloads that the main targets and all the Python peers are for.
inline constexpr std::array<std::string_view, 16> headline_workloads{
    "triad",   "chain",       "bias_gelu",  "outer",  "image",   "stencil",
    "adam",    "softmax",     "layer_norm", "kmeans", "kl_rows", "kl_pairs",
    "dropout", "monte_carlo", "next_token", "qmul"};

/// The sixteen everyday workloads. The name of a variant starts with that of its workload.
inline constexpr std::array<std::string_view, 16> everyday_workloads{
    "lennard_jones",    "rotate",      "lattice_boltzmann", "colour_matrix",
    "complex_product",  "mean_pool",   "tiny_kmeans",       "group_norm",
    "standardise",      "by_row",      "short_softmax",     "one_row",
    "two_exponentials", "oscillators", "interpolate",       "nine_point"};

/// The other workloads that NumPy and eager PyTorch take part in.
inline constexpr std::array<std::string_view, 12> library_workloads{
    "cumsum_last",  "cumsum_first", "sort",    "argsort",   "topk",  "scatter_few",
    "scatter_many", "top_k_p_one",  "top_k_p", "top_p_one", "top_p", "permutation"};

/// Those that only fill an array from one distribution. They take part in these too.
inline constexpr std::array<std::string_view, 6> sampler_workloads{
    "normal", "gamma", "poisson_small", "poisson_large", "binomial_small", "binomial_large"};

/// A value with its gradients, in which PyTorch and JAX take part.
inline constexpr std::array<std::string_view, 5> gradient_workloads{
    "grad_bias_gelu", "grad_layer_norm", "grad_kl_rows", "grad_regression", "grad_mixture"};

/// `workload` is named without its group.
inline bool is_headline(std::string_view workload) {
  return std::ranges::count(headline_workloads, workload) != 0;
}

/// Every entry of the program.
inline std::vector<Entry>& all_entries() {
  static std::vector<Entry> entries;
  return entries;
}

/// What the optional libraries of the program say of themselves, by their names.
inline std::map<std::string, std::string>& library_facts() {
  static std::map<std::string, std::string> facts;
  return facts;
}

template <problem P>
std::unique_ptr<Problem> make_problem(Size size) {
  return std::make_unique<P>(size);
}

template <std::invocable Call>
Runner runner_of(Call call, index_t set_up_bytes) {
  std::function<index_t()> fetch_results;
  if constexpr (requires { call.fetch_results(); }) {
    fetch_results = [call] { return call.fetch_results(); };
  }
  auto repeat = [call = std::move(call)](index_t calls) {
    for (index_t i = 0; i < calls; ++i) {
      call();
      // Keeps the compiler from merging the calls.
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
  };
  return {std::move(repeat), set_up_bytes, std::move(fetch_results)};
}

template <problem P, std::invocable Call>
void enter(const std::string& workload, Contestant contestant, Call (*form)(const P&)) {
  const auto set_up = [form](const Problem& data) {
    const HeapMeter meter;
    Call call = form(static_cast<const P&>(data));
    return runner_of(std::move(call), meter.peak());
  };
  all_entries().push_back({workload, contestant, make_problem<P>, set_up});
}

/// Enters one contestant's forms, each for the workload that its problem's `name` gives.
struct Entries {
  template <problem... P, std::invocable... Call>
  explicit Entries(Contestant contestant, Call (*... forms)(const P&)) {
    (enter(P::name, contestant, forms), ...);
  }
};

/// Enters a workload in which weft is held against a baseline, which may have a problem of its own.
struct Comparison {
  template <problem P, std::invocable Call, problem BaselineP, std::invocable BaselineCall>
  Comparison(const char* workload, Call (*form)(const P&),
             BaselineCall (*baseline)(const BaselineP&)) {
    enter(workload, Contestant::weft, form);
    enter(workload, Contestant::baseline, baseline);
  }
};

}  // namespace bench
