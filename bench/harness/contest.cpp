#include <algorithm>
#include <vector>

#include <omp.h>

#include "harness/contest.hpp"

namespace bench {
namespace {

using Rivals = std::vector<const Entry*>;

/// The chosen entries of each workload, with the workloads in the order of their first entries.
std::vector<Rivals> chosen_workloads(const Options& options) {
  std::vector<Rivals> workloads;
  std::map<std::string, std::size_t> places;
  for (const Entry& entry : all_entries()) {
    if (!options.selects(entry)) continue;
    const auto [place, is_new] = places.emplace(entry.workload, workloads.size());
    if (is_new) workloads.emplace_back();
    workloads[place->second].push_back(&entry);
  }
  return workloads;
}

/// Sets the count for weft and its peers alike, and starts the threads at nobody's expense.
void use_threads(int threads) {
  omp_set_num_threads(threads);
#pragma omp parallel
  benchmark::ClobberMemory();
}

/// Makes one call from a fresh state, to see its result and its use of the heap.
void check(const Problem& data, const Runner& runner, Measurement& measurement) {
  data.reset();
  {
    const HeapMeter meter;
    runner.repeat(1);
    measurement.extra_bytes = runner.set_up_bytes + meter.peak();
  }
  measurement.mismatch = data.mismatch();
  measurement.least_bytes = data.least_bytes();
  measurement.is_checked = true;
}

}  // namespace

Contest::Contest(const Options& options) : size_(options.size) {
  for (const Rivals& rivals : chosen_workloads(options)) {
    for (const int threads : options.thread_counts) {
      register_rounds(rivals, threads, options.rounds);
    }
  }
}

void Contest::register_rounds(const Rivals& rivals, int threads, int rounds) {
  std::vector<Measurement*> order;
  for (const Entry* entry : rivals) {
    Measurement& measurement = measurements_.emplace_back();
    measurement.entry = entry;
    measurement.threads = threads;
    order.push_back(&measurement);
  }
  for (int round = 1; round <= rounds; ++round) {
    for (Measurement* measurement : order) {
      const std::string name = measurement->name() + "/round:" + std::to_string(round);
      turns_[name] = measurement;
      const auto turn = [=, this](benchmark::State& state) { take_turn(*measurement, state); };
      benchmark::RegisterBenchmark(name.c_str(), turn)->UseRealTime();
    }
    std::ranges::rotate(order, order.begin() + 1);
  }
}

void Contest::take_turn(Measurement& measurement, benchmark::State& state) {
  const Entry& entry = *measurement.entry;
  switch_to(entry.workload);
  use_threads(measurement.threads);
  const Runner& runner = runner_for(entry);
  if (!measurement.is_checked) check(problem_of(entry), runner, measurement);
  if (!measurement.mismatch.empty()) {
    state.SkipWithError(measurement.mismatch.c_str());
    return;
  }
  while (state.KeepRunningBatch(state.max_iterations)) {
    runner.repeat(static_cast<index_t>(state.max_iterations));
  }
  state.SetBytesProcessed(static_cast<index_t>(state.iterations()) * measurement.least_bytes);
  if (HeapMeter::is_available) {
    state.counters["extra_bytes"] = static_cast<double>(measurement.extra_bytes);
  }
}

void Contest::switch_to(const std::string& workload) {
  if (workload == workload_) return;
  workload_ = workload;
  runners_.clear();
  // A baseline's data often serves the next workload too.
  std::erase_if(problems_, [&](const auto& held) {
    return std::ranges::none_of(all_entries(), [&](const Entry& entry) {
      return entry.workload == workload && entry.make_problem == held.first;
    });
  });
}

const Problem& Contest::problem_of(const Entry& entry) {
  auto& data = problems_[entry.make_problem];
  if (!data) data = entry.make_problem(size_);
  return *data;
}

const Runner& Contest::runner_for(const Entry& entry) {
  Runner& runner = runners_[&entry];
  if (!runner.repeat) runner = entry.set_up(problem_of(entry));
  return runner;
}

}  // namespace bench
