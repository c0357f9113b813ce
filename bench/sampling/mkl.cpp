// The sampling workloads by MKL's vector statistics, with its quickest exact methods. Draws that
// are not the result are made a block at a time, and used while they are in L1.
#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <mkl_service.h>
#include <mkl_vsl.h>
#include <omp.h>

#include "harness/eigen.hpp"
#include "harness/entry.hpp"
#include "harness/parallel.hpp"
#include "sampling/draws.hpp"
#include "sampling/problems.hpp"

namespace bench {
namespace {

constexpr index_t draw_block = 4096;

void require_success(int status) {
  if (status != VSL_STATUS_OK)
    throw std::runtime_error("MKL gave status " + std::to_string(status));
}

/// A stream for each thread, far apart in one sequence. ARS5 is the quickest of MKL's generators of
/// good quality.
class MklStreams {
 public:
  MklStreams() {
    for (std::int64_t thread = 0; thread != omp_get_max_threads(); ++thread) {
      VSLStreamStatePtr stream = nullptr;
      require_success(vslNewStream(&stream, VSL_BRNG_ARS5, 42));
      streams_.emplace_back(stream, [](VSLStreamStatePtr own) { vslDeleteStream(&own); });
      require_success(vslSkipAheadStream(stream, thread << 50));
    }
  }

  /// That of the calling thread.
  [[nodiscard]] VSLStreamStatePtr own() const {
    return streams_[static_cast<std::size_t>(omp_get_thread_num())].get();
  }

 private:
  std::vector<std::shared_ptr<void>> streams_;
};

/// The call that has each thread `draw(stream, count, out)` its share of the array.
template <class T, std::invocable<VSLStreamStatePtr, int, T*> Draw>
auto filling(const RandomArray<T>& p, Draw draw) {
  return [n = p.n, out = p.out, streams = MklStreams(), draw] {
    for_each_share(n, line, [&](index_t first, index_t count) {
      draw(streams.own(), static_cast<int>(count), out + first);
    });
  };
}

auto mkl_normal(const NormalDraws& p) {
  return filling(p, [](VSLStreamStatePtr stream, int count, float* out) {
    vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream, count, out, 0, 1);
  });
}

auto mkl_gamma(const GammaDraws& p) {
  return filling(p, [](VSLStreamStatePtr stream, int count, float* out) {
    vsRngGamma(VSL_RNG_METHOD_GAMMA_GNORM, stream, count, out, GammaLaw::concentration, 0, 1);
  });
}

/// Its other method, POISNORM, is an approximation.
template <bool IsLarge>
auto mkl_poisson(const PoissonDraws<IsLarge>& p) {
  return filling(p, [](VSLStreamStatePtr stream, int count, int* out) {
    viRngPoisson(VSL_RNG_METHOD_POISSON_PTPE, stream, count, out, PoissonLaw<IsLarge>::rate);
  });
}

template <bool IsLarge>
auto mkl_binomial(const BinomialDraws<IsLarge>& p) {
  return filling(p, [](VSLStreamStatePtr stream, int count, int* out) {
    using Law = BinomialLaw<IsLarge>;
    viRngBinomial(VSL_RNG_METHOD_BINOMIAL_BTPE, stream, count, out, Law::trials, Law::chance);
  });
}

/// Comparing its words with a threshold is quicker than `viRngBernoulli`.
auto mkl_dropout(const Dropout& p) {
  return [n = p.n, x = p.x, out = p.out, streams = MklStreams()] {
    for_each_block(n, draw_block, [&](index_t first, index_t count) {
      constexpr auto threshold = static_cast<std::uint32_t>(Dropout::keep_rate * 0x1p32);
      constexpr auto scale = static_cast<float>(1 / Dropout::keep_rate);
      alignas(64) std::array<std::uint32_t, draw_block> words;
      viRngUniformBits32(VSL_RNG_METHOD_UNIFORMBITS32_STD, streams.own(), static_cast<int>(count),
                         words.data());
#pragma omp simd
      for (index_t i = 0; i < count; ++i) {
        out[first + i] =
            x[first + i] * (words[static_cast<std::size_t>(i)] < threshold ? scale : 0);
      }
    });
  };
}

/// Eigen computes the payoff, since it uses the widest vectors on any processor.
auto mkl_monte_carlo(const MonteCarlo& p) {
  return [n = p.n, out = p.out, streams = MklStreams(),
          totals = std::make_shared<std::vector<double>>(omp_get_max_threads())] {
    for_each_share(n, draw_block, [&](index_t first, index_t count) {
      alignas(64) std::array<float, draw_block> z;
      double total = 0;
      for (index_t done = first; done < first + count; done += draw_block) {
        const index_t size = std::min(draw_block, first + count - done);
        vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, streams.own(), static_cast<int>(size), z.data(),
                      static_cast<float>(MonteCarlo::drift),
                      static_cast<float>(MonteCarlo::volatility));
        total += (Eigen::ArrayXf::MapAligned(z.data(), size).exp() - 1).max(0.F).sum();
      }
      (*totals)[static_cast<std::size_t>(omp_get_thread_num())] = total;
    });
    *out = static_cast<float>(std::reduce(totals->begin(), totals->end()) / static_cast<double>(n));
  };
}

/// Its version, and the processors that the code which it has chosen is for.
std::string description() {
  // The threads are the harness's, so MKL need not load an OpenMP of its own.
  mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL);
  MKLVersion version{};
  mkl_get_version(&version);
  return std::to_string(version.MajorVersion) + '.' + std::to_string(version.UpdateVersion) +
         ", code for " + version.Processor;
}

const bool is_described = library_facts().emplace("mkl", description()).second;

const Entries entries(Contestant::mkl, mkl_dropout, mkl_monte_carlo, mkl_normal, mkl_gamma,
                      mkl_poisson<false>, mkl_poisson<true>, mkl_binomial<false>,
                      mkl_binomial<true>);

}  // namespace
}  // namespace bench
