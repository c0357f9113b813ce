// Who may evaluate, and on how many threads.
#include <array>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include <doctest/doctest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

constexpr index_t many = 300'000;

/// Whether a statement that is large enough for threads gives the right values.
bool adds_rightly(const Tensor<int, dyn>& all_ones, int k) {
  return values(eval(all_ones + k, Cpu{.threads = 2})) == repeated(k + 1, many);
}

std::size_t threads_used(const Cpu& executor) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto note_thread = [&](int x) {
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    return x;
  };
  static_cast<void>(eval(elementwise(note_thread, zeros<int>(20'000)), executor));
  return seen.size();
}

TEST_CASE("the executor, else set_threads, else OpenMP says how many threads") {
  const auto large = broadcast_to(vector_of({1}), shape(index_t{1} << 40)) + 1;
  CHECK(explain(large).threads == omp_get_max_threads());
  set_threads(3);
  CHECK(explain(large).threads == 3);
  CHECK(threads_used({}) == 3);
  CHECK(threads_used({.threads = 2}) == 2);
  CHECK(threads_used({.threads = 1}) == 1);
  CHECK(explain(ones<int>(1000) + 1).threads == 1);
  set_threads(0);
  CHECK(explain(large).threads == omp_get_max_threads());
}

TEST_CASE("a negative number of threads is refused") {
  auto t = vector_of({1});
  CHECK_THROWS_AS(set_threads(-1), ValueError);
  CHECK_THROWS_WITH_AS(assign(t, t + 1, Cpu{.threads = -2}), doctest::Contains("-2"), ValueError);
  CHECK(t(0) == 1);
}

TEST_CASE("several threads evaluate at once, on a tensor that they share") {
  const auto shared = ones<int>(many);
  std::array<bool, 4> right{};
  std::vector<std::thread> callers;
  callers.reserve(right.size());
  for (std::size_t k = 0; k != right.size(); ++k) {
    callers.emplace_back([&, k] { right[k] = adds_rightly(shared, static_cast<int>(k)); });
  }
  for (std::thread& caller : callers) caller.join();
  for (const bool each : right) CHECK(each);
}

TEST_CASE("each thread of the caller's OpenMP region evaluates all of its own statement") {
  const auto shared = ones<int>(many);
  int right = 0;
#pragma omp parallel for num_threads(4) reduction(+ : right)
  for (int k = 0; k < 4; ++k) right += adds_rightly(shared, k) ? 1 : 0;
  CHECK(right == 4);
}

TEST_CASE("a forked child evaluates, although its parent has started threads") {
  const auto shared = ones<int>(many);
  REQUIRE(threads_used({.threads = 2}) == 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);  // A child that waits for its parent's threads must not outlive the test.
    _exit(adds_rightly(shared, 5) ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

}  // namespace
}  // namespace weft::test
