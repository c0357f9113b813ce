// weft_bench: times weft against its peers. See --help.
#include <algorithm>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <weft/kernels/simd/register.hpp>

#include "harness/contest.hpp"
#include "harness/json.hpp"
#include "harness/python.hpp"
#include "harness/table.hpp"

namespace bench {
namespace {

/// Collects each turn's time, and shows progress on standard error: a dot for each turn.
class Recorder final : public benchmark::BenchmarkReporter {
 public:
  explicit Recorder(Contest& contest) : contest_(&contest) {}

  bool ReportContext(const Context& context) override {
    PrintBasicContext(&std::cerr, context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      Measurement& measurement = contest_->measurement_of(run.run_name.function_name);
      if (run.run_type != Run::RT_Iteration || !measurement.mismatch.empty()) continue;
      measurement.seconds.push_back(run.real_accumulated_time /
                                    static_cast<double>(run.iterations));
      show_progress(measurement);
    }
  }

  void Finalize() override { std::cerr << '\n'; }

 private:
  /// Starts a line for each workload and size, with the share of the run that lies before it.
  void show_progress(const Measurement& measurement) {
    const std::string heading =
        measurement.entry->workload + ", " + std::string(name_of(measurement.size));
    if (heading != heading_) {
      const auto& all = contest_->measurements();
      const auto done = std::ranges::count_if(all, &Measurement::is_checked) - 1;
      std::cerr << '\n' << std::setw(3) << 100 * done / std::ssize(all) << "% " << heading << ' ';
    }
    heading_ = heading;
    std::cerr << '.';
  }

  Contest* contest_;
  std::string heading_;
};

/// Prints each wrong result, and returns whether there were none.
bool report_mismatches(const Contest& contest) {
  bool are_right = true;
  for (const Measurement& measurement : contest.measurements()) {
    if (measurement.mismatch.empty()) continue;
    std::cerr << "weft_bench: " << measurement.name() << ", " << name_of(measurement.size) << ": "
              << measurement.mismatch << '\n';
    are_right = false;
  }
  return are_right;
}

/// The processor's name, where the system tells it.
std::string processor() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string fact; std::getline(facts, fact);) {
    if (fact.starts_with("model name")) return fact.substr(fact.find(": ") + 2);
  }
  return "unknown";
}

Facts facts_of_build() {
  Facts facts{{"processor", processor()},
              {"compiler", __VERSION__},
              {"pack", weft::detail::pack_name},
              {"eigen", WEFT_BENCH_EIGEN}};
  facts.insert(library_facts().begin(), library_facts().end());
  return facts;
}

/// Fails before the run if it cannot be written, and leaves what it holds until after.
void require_writable(const std::string& path) {
  if (!std::ofstream(path, std::ios::app)) throw std::runtime_error("cannot write " + path);
}

void save_json(const std::string& path, const Facts& facts, const Contest& contest) {
  std::ofstream file(path);
  write_json(file, facts, contest.measurements());
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

bool run(const Options& options) {
  keep_freed_memory();
  if (!options.json_path.empty()) require_writable(options.json_path);
  Facts facts = facts_of_build();
  PythonPeers python({options.python, WEFT_BENCH_WORKER, WEFT_BENCH_HEAP_METER, WEFT_BENCH_CACHE});
  if (!options.python.empty()) facts["python"] = python.enter(options.thread_counts);
  for (const auto& [name, fact] : facts) benchmark::AddCustomContext(name, fact);
  Contest contest(options);
  Recorder recorder(contest);
  const auto turns = benchmark::RunSpecifiedBenchmarks(options.has_format ? nullptr : &recorder);
  benchmark::Shutdown();
  print_table(std::cout, contest.measurements());
  if (!options.json_path.empty()) save_json(options.json_path, facts, contest);
  return report_mismatches(contest) && turns != 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(bench::parse_options(argc, argv)) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::invalid_argument& error) {
    std::cerr << "weft_bench: " << error.what() << "; see --help\n";
  } catch (const std::exception& error) {
    std::cerr << "weft_bench: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
