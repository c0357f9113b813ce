#include <string>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/cpu/kept_plans.hpp>
#include <weft/engine/cpu/schedule.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft {

void set_threads(int threads) {
  detail::check_thread_count(threads);
  detail::set_default_threads(threads);
}

void detail::throw_bad_thread_count(int threads) {
  throw ValueError("the number of threads is " + std::to_string(threads) +
                   "; it cannot be negative");
}

void detail::execute(std::span<const Assignment> assignments, const Cpu& executor) {
  check_thread_count(executor.threads);
  if (!run_by_kept_plan(assignments, executor)) Schedule(assignments, executor).run();
}

}  // namespace weft
