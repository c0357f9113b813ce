// Each thread keeps the plans of the calls that it repeats, since planning a small statement takes
// longer than running it. A plan holds no data and keeps no tensor alive.
#pragma once

#include <span>

#include <weft/engine/cpu/execute.hpp>

namespace weft::detail {

/// The most plans that a thread keeps.
inline constexpr int most_kept_plans = 64;

/// A plan makes room for another only once it has been unused for this many calls. A loop over more
/// shapes than there are plans thus keeps some of them, instead of replacing each before its turn.
inline constexpr int calls_until_stale = 512;

/// Runs the assignments and returns true if this thread has lately met their signature. Otherwise
/// it only takes note of that.
bool run_by_kept_plan(std::span<const Assignment> assignments, const Cpu& executor);

/// Plans know types by their addresses, which a plugin may take over from one that was unloaded.
/// So making one of these ends the use of all the plans that any thread has kept.
struct NewCode {
  NewCode() noexcept;
};

/// Each program and shared library has its own, which is made before anything in it can evaluate.
__attribute__((visibility("hidden"), init_priority(101))) inline const NewCode new_code;

}  // namespace weft::detail
