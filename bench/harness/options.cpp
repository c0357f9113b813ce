#include <algorithm>
#include <charconv>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include <benchmark/benchmark.h>
#include <omp.h>

#include "harness/options.hpp"

namespace bench {
namespace {

void print_usage() {
  std::cout << R"(usage: weft_bench [GROUP or WORKLOAD]... [FLAGS]

  --quick           leave out op-by-op evaluation and xtensor
  --python          add NumPy, PyTorch, torch.compile and JAX, which ./dev installs in build/peers
  --python=PATH     the same, with an interpreter that has them already
  --size=SIZE,...   large: operands far larger than the caches; l2: ones that fit L2; huge: ten
                    times the work of large, in up to 9 GB. The default is large,l2
  --threads=N       only this many threads; by default one, and then all
  --rounds=N        how often the contestants take turns (5); the median counts
  --json=FILE       also write the medians and the targets as JSON, for bench/chart.py

Google Benchmark's flags apply too, among them:

  --benchmark_list_tests       print each turn's name:
                               group/workload/threads:N/contestant/round:N/size:SIZE
  --benchmark_filter=REGEX     run the turns whose names match
  --benchmark_min_time=TIME    the least length of a turn (0.05 seconds)
  --benchmark_out=FILE         also write every turn as JSON
  --benchmark_format=json      print that instead of the table
)";
}

/// Whether `name` is the group of `workload`, its own name, or both with their slash.
bool is_named(const std::string& workload, const std::string& name) {
  return workload == name || workload.starts_with(name + '/') || workload.ends_with('/' + name);
}

std::string known_name(const std::string& name) {
  const auto has_name = [&](const Entry& entry) { return is_named(entry.workload, name); };
  if (std::ranges::any_of(all_entries(), has_name)) return name;
  throw std::invalid_argument("there is no flag, group or workload '" + name + "'");
}

/// What follows the `=` of a flag.
std::string value_in(const std::string& flag) {
  if (flag.ends_with('=')) throw std::invalid_argument("'" + flag + "' needs a value");
  return flag.substr(flag.find('=') + 1);
}

std::vector<Size> sizes_in(const std::string& flag) {
  std::vector<Size> sizes;
  std::istringstream names(value_in(flag));
  for (std::string name; std::getline(names, name, ',');) {
    const auto* const place = std::ranges::find(size_names, name);
    if (place == size_names.end()) {
      throw std::invalid_argument("there is no size '" + name + "': choose large, l2 or huge");
    }
    const auto size = static_cast<Size>(place - size_names.begin());
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  return sizes;
}

/// The number after the `=` of a flag.
int count_in(const std::string& flag) {
  const char* const end = flag.data() + flag.size();
  int count = 0;
  const auto [stop, error] = std::from_chars(flag.data() + flag.find('=') + 1, end, count);
  if (error == std::errc{} && stop == end && count > 0) return count;
  throw std::invalid_argument("'" + flag + "' needs a positive whole number");
}

void read_argument(const std::string& argument, Options& options) {
  if (argument == "--quick") {
    options.is_quick = true;
  } else if (argument == "--python") {
    options.python = "python3";
  } else if (argument.starts_with("--python=")) {
    options.python = value_in(argument);
  } else if (argument.starts_with("--json=")) {
    options.json_path = value_in(argument);
  } else if (argument.starts_with("--size=")) {
    options.sizes = sizes_in(argument);
  } else if (argument.starts_with("--threads=")) {
    options.thread_counts = {count_in(argument)};
  } else if (argument.starts_with("--rounds=")) {
    options.rounds = count_in(argument);
  } else {
    options.names.push_back(known_name(argument));
  }
}

/// Initialises Google Benchmark, and returns the arguments that it does not know.
std::vector<std::string> initialise_library(int argc, char** argv) {
  // Turns are short, so that a disturbance falls on all contestants. A user's own flag comes later
  // and wins.
#ifdef WEFT_MIN_TIME_HAS_UNIT
  std::string min_time = "--benchmark_min_time=0.05s";
#else
  std::string min_time = "--benchmark_min_time=0.05";
#endif
  std::vector<char*> arguments(argv, argv + argc + 1);
  arguments.insert(arguments.begin() + 1, min_time.data());
  int count = argc + 1;
  benchmark::Initialize(&count, arguments.data(), print_usage);
  return {arguments.begin() + 1, arguments.begin() + count};
}

}  // namespace

bool Options::selects(const Entry& entry, Size size) const {
  using enum Contestant;
  if (is_quick && (entry.contestant == op_by_op || entry.contestant == xtensor)) return false;
  // Bypassing the cache is no limit for data that fits it.
  if (size == Size::l2 && entry.contestant == limit) return false;
  // These are the same at every size.
  if (size != sizes.front() && (entry.group() == "small" || entry.group() == "tokens" ||
                                entry.group() == "everyday" || entry.group() == "contended")) {
    return false;
  }
  const auto matches = [&](const std::string& name) { return is_named(entry.workload, name); };
  return names.empty() || std::ranges::any_of(names, matches);
}

Options parse_options(int argc, char** argv) {
  Options options;
  options.thread_counts = {1};
  if (omp_get_max_threads() > 1) options.thread_counts.push_back(omp_get_max_threads());
  options.has_format = std::any_of(argv, argv + argc, [](std::string_view argument) {
    return argument.starts_with("--benchmark_format=");
  });
  for (const std::string& argument : initialise_library(argc, argv)) {
    read_argument(argument, options);
  }
  return options;
}

}  // namespace bench
