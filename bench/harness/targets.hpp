// What weft's speed and memory are meant to be, beside what a run measured.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "harness/scores.hpp"

namespace bench {

struct Target {
  std::string measure;
  std::string workload;
  std::string against;
  double value;
  double bound;
  /// Whether the value must be at least the bound, and not at most.
  bool is_floor = false;

  [[nodiscard]] bool is_met() const { return is_floor ? value >= bound : value <= bound; }
};

/// Collects the targets at one thread count.
class TargetList {
 public:
  TargetList(const Scores& scores, int threads) : scores_(&scores), threads_(threads) {}

  /// Those for which the run has a figure.
  [[nodiscard]] std::vector<Target> measured() const {
    std::vector<Target> found = targets_;
    std::erase_if(found, [](const Target& target) { return std::isnan(target.value); });
    return found;
  }

  [[nodiscard]] Row row(std::string_view workload, Size size = Size::large) const {
    return scores_->at(workload, size, threads_);
  }

  /// At this size a peer's threads can cost more than they gain, so it may keep to one.
  [[nodiscard]] Row row_in_l2(std::string_view workload) const {
    Row best = row(workload, Size::l2);
    const Row alone = scores_->at(workload, Size::l2, 1);
    for (const auto& [who, score] : alone.scores) {
      if (is_peer(who) && score.seconds < best[who].seconds) best.scores[who] = score;
    }
    return best;
  }

  /// weft's time over a rival's.
  void time(const char* measure, const Row& row, Contestant rival, double most) {
    const double ratio = row[Contestant::weft].seconds / row[rival].seconds;
    targets_.push_back({measure, row.workload, std::string(name_of(rival)), ratio, most});
  }

  /// The geometric mean of a rival's time over weft's, on those of the sixteen that both ran.
  void mean(const char* against, const std::function<Contestant(const Row&)>& rival, double least) {
    double logs = 0;
    int count = 0;
    for (const std::string_view workload : headline_workloads) {
      const Row one = row(workload);
      const double ratio = one[rival(one)].seconds / one[Contestant::weft].seconds;
      if (std::isnan(ratio)) continue;
      logs += std::log(ratio);
      ++count;
    }
    targets_.push_back({"mean speed-up", std::to_string(count) + " of 16", against,
                        count > 1 ? std::exp(logs / count) : missing, least, true});
  }

  /// weft's time over the plain loop's, which may keep to one thread: on each everyday workload,
  /// and as a geometric mean in which the variants of a workload count as one.
  void everyday(double most, double most_on_average) {
    std::map<std::string_view, std::vector<double>> logs;
    for (Row one : scores_->rows) {
      if (one.group != "everyday" || one.threads != threads_) continue;
      const Score alone = scores_->at(one.workload, one.size, 1)[Contestant::loop];
      if (alone.seconds < one[Contestant::loop].seconds) one.scores[Contestant::loop] = alone;
      time("time, everyday", one, Contestant::loop, most);
      for (const std::string_view family : everyday_workloads) {
        if (one.workload.starts_with(family))
          logs[family].push_back(std::log(targets_.back().value));
      }
    }
    double total = 0;
    for (const auto& [family, values] : logs) {
      total += std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    }
    const auto count = static_cast<double>(logs.size());
    targets_.push_back({"time, everyday mean", std::to_string(logs.size()) + " of 16", "loop",
                        count > 1 ? std::exp(total / count) : missing, most_on_average});
  }

  void bandwidth(const char* workload, double least) {
    const double share = scores_->share_of_limit(row(workload));
    targets_.push_back({"bandwidth", workload, "limit", share, least, true});
  }

  void no_allocation(const Row& row) {
    targets_.push_back({"extra bytes", row.workload, "", row[Contestant::weft].extra_bytes, 0});
  }

 private:
  const Scores* scores_;
  int threads_;
  std::vector<Target> targets_;
};

inline void add_peer_targets(TargetList& list) {
  list.mean("fastest", &Row::fastest_peer, 2);
  list.mean("eigen", [](const Row&) { return Contestant::eigen; }, 1.3);
  list.mean("torch", [](const Row&) { return Contestant::torch; }, 8);
  for (const std::string_view workload : headline_workloads) {
    const Row row = list.row(workload);
    // 5% is for noise. The peers' kl_pairs has no guards for zeros.
    list.time("time, fastest peer", row, row.fastest_peer(), workload == "kl_pairs" ? 1.25 : 1.05);
  }
  for (const std::string_view workload : headline_workloads) {
    list.time("time in L2", list.row_in_l2(workload), Contestant::eigen, 1.2);
  }
}

inline void add_streaming_targets(TargetList& list) {
  constexpr Contestant baseline = Contestant::baseline;
  list.bandwidth("triad", 0.9);
  for (const char* workload : {"chain", "stencil", "adam"}) list.bandwidth(workload, 0.8);
  list.time("time, spelled out", list.row("softmax_by_hand"), baseline, 1.2);
  for (const char* workload : {"column", "inner2_row", "inner3_row", "inner5_row", "inner2_column",
                               "inner3_column", "inner5_column", "axis0"}) {
    list.time("time, layout", list.row(workload), baseline, 1.3);
  }
  list.time("time, layout", list.row("transposed"), baseline, 2.5);
}

/// Against the fastest of the other libraries and the plain loop. 5% is for noise where it is a
/// tie.
inline void add_array_targets(TargetList& list) {
  const auto against_fastest = [&list](const char* workload, double most) {
    const Row row = list.row(workload);
    const Contestant peer = row.fastest_peer();
    const bool is_peer_faster = row[peer].seconds < row[Contestant::loop].seconds ||
                                std::isnan(row[Contestant::loop].seconds);
    list.time("time, arrays", row, is_peer_faster ? peer : Contestant::loop, most);
  };
  for (const char* workload : {"roll", "concat", "pad"})
    list.time("time, arrays", list.row(workload), Contestant::baseline, 1.2);
  against_fastest("cumsum_last", 1 / 1.5);
  for (const char* workload : {"cumsum_first", "sort", "argsort", "scatter_few", "scatter_many"})
    against_fastest(workload, 1.05);
  against_fastest("topk", 0.5);
  for (const char* workload : {"top_k_p_one", "top_k_p", "top_p_one", "top_p"})
    against_fastest(workload, 1 / 3.0);
  list.time("time, arrays", list.row("matmul_gelu"), Contestant::baseline, 1.1);
}

/// Level with MKL, but for 5% of noise, and three times as fast as the others.
inline void add_sampler_targets(TargetList& list) {
  for (const std::string_view workload : sampler_workloads) {
    const Row row = list.row(workload);
    list.time("time, samplers", row, Contestant::mkl, 1.05);
    list.time("time, samplers", row, Contestant::numpy, 1 / 3.0);
    list.time("time, samplers", row, Contestant::torch, 1 / 3.0);
  }
}

/// A value and its gradients, against the value alone and against the fastest peer.
inline void add_gradient_targets(TargetList& list) {
  for (const std::string_view workload : gradient_workloads) {
    const Row row = list.row(workload);
    list.time("time, gradients", row, Contestant::baseline, 3);
    list.time("time, gradients", row, row.fastest_peer(), 1 / 1.5);
  }
}

/// Iterators are level with pointers, and one binary with a native build, but for 5%.
inline void add_embedding_targets(TargetList& list) {
  for (const char* workload : {"for_vector", "for_matrix", "accumulate", "transform"})
    list.time("time, iterators", list.row(workload), Contestant::baseline, 1.05);
  for (const char* workload : {"dispatched_triad", "dispatched_bias_gelu", "dispatched_softmax",
                               "dispatched_layer_norm"}) {
    list.time("time, dispatched", list.row(workload), Contestant::baseline, 1.05);
  }
}

/// The small workloads run at one size only, whichever comes first.
inline void add_small_targets(TargetList& list) {
  for (const Size size : {Size::large, Size::l2, Size::huge}) {
    list.time("time, small", list.row("static_4x4", size), Contestant::baseline, 1.1);
    list.time("time, small", list.row("dynamic_64", size), Contestant::eigen, 5);
    list.time("time, small", list.row("matmul_4x4", size), Contestant::eigen, 1.2);
    list.no_allocation(list.row("static_4x4", size));
    list.no_allocation(list.row("dynamic_64", size));
  }
}

/// So do the contended ones, whose baseline is one thread.
inline void add_contended_targets(TargetList& list) {
  for (const Size size : {Size::large, Size::l2, Size::huge}) {
    for (const char* workload : {"alone", "busy_process", "busy_machine", "pinned", "own_threads",
                                 "openmp_region", "forked_child"}) {
      list.time("time, contended", list.row(workload, size), Contestant::baseline, 1.5);
    }
  }
}

/// The targets at one thread count for which a run has figures.
inline std::vector<Target> targets_of(const Scores& scores, int threads) {
  TargetList list(scores, threads);
  add_peer_targets(list);
  add_streaming_targets(list);
  add_array_targets(list);
  add_sampler_targets(list);
  add_gradient_targets(list);
  add_embedding_targets(list);
  add_small_targets(list);
  list.everyday(1.15, 0.75);
  if (threads > 1) add_contended_targets(list);
  return list.measured();
}

}  // namespace bench
