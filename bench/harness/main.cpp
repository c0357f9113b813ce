// weft_bench: times weft against its peers. See --help.
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "harness/contest.hpp"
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
      show_progress(measurement.entry->workload);
    }
  }

  void Finalize() override { std::cerr << '\n'; }

 private:
  void show_progress(const std::string& workload) {
    if (workload != workload_) std::cerr << '\n' << workload << ' ';
    workload_ = workload;
    std::cerr << '.';
  }

  Contest* contest_;
  std::string workload_;
};

/// Prints each wrong result, and returns whether there were none.
bool report_mismatches(const Contest& contest) {
  bool are_right = true;
  for (const Measurement& measurement : contest.measurements()) {
    if (measurement.mismatch.empty()) continue;
    std::cerr << "weft_bench: " << measurement.name() << ": " << measurement.mismatch << '\n';
    are_right = false;
  }
  return are_right;
}

bool run(const Options& options) {
  keep_freed_memory();
  benchmark::AddCustomContext("size", options.size == Size::large ? "large" : "l2");
  benchmark::AddCustomContext("compiler", __VERSION__);
  Contest contest(options);
  Recorder recorder(contest);
  const auto turns = benchmark::RunSpecifiedBenchmarks(options.has_format ? nullptr : &recorder);
  benchmark::Shutdown();
  print_table(std::cout, contest.measurements());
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
