#include <weft/engine/execute.hpp>
#include <weft/engine/schedule.hpp>
#include <weft/engine/shortcut.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft {

void set_threads(int threads) {
  detail::check_thread_count(threads);
  detail::set_default_threads(threads);
}

void detail::execute(std::span<const Assignment> assignments, const Cpu& executor) {
  if (assignments.size() == 1 && executor.threads >= 0 && run_without_plan(assignments[0])) return;
  Schedule(assignments, executor).run();
}

}  // namespace weft
