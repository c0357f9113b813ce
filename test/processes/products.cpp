// What the BLAS does to a process, which loads it only once. The arguments are its path, and
// perhaps `limited`, for a process with little address space, or `choice`.
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <weft/creation.hpp>
#include <weft/evaluation.hpp>
#include <weft/kernels/cpu/cpu_level.hpp>
#include <weft/matmul.hpp>

namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "failed: " << what << '\n';
  std::_Exit(1);
}

void multiply(weft::index_t n, int threads) {
  auto a = weft::empty<float>(n, n);
  std::fill_n(a.data(), a.size(), 1);
  const auto c = eval(matmul(a, a), weft::Cpu{.threads = threads});
  require(std::count(c.data(), c.data() + c.size(), static_cast<float>(n)) == c.size(),
          "the product is right");
}

auto thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

int cpu_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
}

void check_usual(const char* blas) {
  // So that an OpenBLAS that does not know this CPU runs too.
  setenv("WEFT_MAX_CPU_LEVEL", "SSE2", 1);
  const int cpus = cpu_count();
  multiply(8, 1);
  require(dlopen(blas, RTLD_NOW | RTLD_NOLOAD) == nullptr, "a small product loads no BLAS");
  multiply(500, 1);
  require(dlopen(blas, RTLD_NOW | RTLD_NOLOAD) != nullptr, "a large product loads the BLAS");
  require(thread_count() == 1, "the BLAS starts no thread");
  require(cpu_count() == cpus, "the caller keeps its CPUs");
  multiply(500, 2);
  require(thread_count() <= 2, "a product keeps to its threads");

  const pid_t child = fork();
  if (child == 0) {
    multiply(500, 2);
    std::_Exit(0);
  }
  int status = 1;
  require(waitpid(child, &status, 0) == child && status == 0, "the child of a fork multiplies");
}

void check_limited(const char* blas) {
  constexpr rlimit limit{rlim_t{100} << 20U, rlim_t{100} << 20U};
  require(setrlimit(RLIMIT_AS, &limit) == 0, "the limit is set");
  multiply(100, 1);
  require(dlopen(blas, RTLD_NOW | RTLD_NOLOAD) == nullptr, "no BLAS is loaded under a limit");
}

void check_choice(const char* blas) {
  const auto a = weft::empty<float>(500, 500);
  const bool is_used = explain(matmul(a, a)).description.find("CBLAS") != std::string::npos;
  const auto core =
      reinterpret_cast<const char* (*)()>(dlsym(dlopen(blas, RTLD_NOW), "openblas_get_corename"));
  const bool is_outdated = core != nullptr && std::string_view(core()) == "Prescott" &&
                           weft::detail::cpu_level() != weft::detail::CpuLevel::sse2;
  require(is_used != is_outdated, "the BLAS runs unless it has only SSE3 for a newer CPU");
  multiply(500, 2);
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): that fails the test.
  require(count >= 2, "the first argument is the path of the BLAS");
  const std::string_view mode = count > 2 ? arguments[2] : "";
  if (mode == "limited") {
    check_limited(arguments[1]);
  } else if (mode == "choice") {
    check_choice(arguments[1]);
  } else {
    check_usual(arguments[1]);
  }
}
