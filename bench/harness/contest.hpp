// The order of the turns, and what happens in one.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include <benchmark/benchmark.h>

#include "harness/measurement.hpp"
#include "harness/options.hpp"

namespace bench {

/// Registers the chosen entries with Google Benchmark, which runs them in that order: one workload
/// after another, and within each, rounds in which every contestant has a turn.
class Contest {
 public:
  explicit Contest(const Options& options);
  Contest(const Contest&) = delete;
  Contest& operator=(const Contest&) = delete;
  ~Contest() = default;

  [[nodiscard]] const std::deque<Measurement>& measurements() const { return measurements_; }
  /// The measurement to which the turn of this name belongs.
  [[nodiscard]] Measurement& measurement_of(const std::string& turn) { return *turns_.at(turn); }

 private:
  void register_rounds(const std::vector<const Entry*>& rivals, int threads, int rounds);
  void take_turn(Measurement& measurement, benchmark::State& state);
  void switch_to(const std::string& workload);
  const Problem& problem_of(const Entry& entry);
  const Runner& runner_for(const Entry& entry);

  Size size_;
  std::deque<Measurement> measurements_;
  std::map<std::string, Measurement*> turns_;

  // Only the current workload's data is in memory.
  std::string workload_;
  std::map<ProblemMaker, std::unique_ptr<Problem>> problems_;
  std::map<const Entry*, Runner> runners_;
};

}  // namespace bench
