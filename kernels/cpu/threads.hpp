// The one place where work is handed to threads.
#pragma once

#include <concepts>

namespace weft::detail {

/// Sets the default number of threads; 0 leaves it to OpenMP.
void set_default_threads(int threads);

/// How many threads to use for this much work, as `Loop::work` counts it, and at most `requested`
/// (0 for the default). It is 1 inside the caller's OpenMP region, and in a forked child.
int threads_for(double work, int requested);

/// Below this much work, a second thread costs more than it saves.
inline constexpr double work_per_thread = 1 << 18;

void parallel_for(int count, void (*call)(const void* task, int index), const void* task);

/// Calls `task(index)` for each index below `count`, each on a thread of its own where there are
/// enough. Rethrows the first exception once all have ended.
template <std::invocable<int> Task>
void parallel_for(int count, const Task& task) {
  if (count == 1) return task(0);
  parallel_for(
      count, [](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); },
      &task);
}

}  // namespace weft::detail
