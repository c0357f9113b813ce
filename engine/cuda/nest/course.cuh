// The course that a nest takes: whether its result goes through scratch, and when it is checked.
#pragma once

#include <optional>

#include <weft/engine/cuda/nest/driver.cuh>
#include <weft/engine/cuda/planned/schedule.hpp>

namespace weft::detail::cuda {

class Course {
 public:
  Course(const NestStatement& statement, bool check_data);

  [[nodiscard]] NestPlan& plan() { return *plan_; }
  /// The kernel of the stores.
  [[nodiscard]] const KernelRun& last_kernel() const { return plan_->steps.back().kernel; }
  /// Whether the host waits for a check of data.
  [[nodiscard]] bool waits() const { return waits_; }
  /// Whether the stores come only after that wait. Their kernel then runs for its checks first.
  [[nodiscard]] bool stores_late() const { return waits_ && !is_fresh_ && plan_->detour < 0; }

  /// How the planner computes a stretched subtree into `scratch`.
  [[nodiscard]] Schedule schedule_of(const NestStep& step, const std::byte* scratch) const;
  /// How it copies the result of a detour to its destination.
  [[nodiscard]] Schedule copy_back(const std::byte* scratch) const;

 private:
  [[nodiscard]] bool needs_detour() const;

  std::optional<NestPlan> plan_;
  bool is_fresh_;
  bool check_data_;
  bool waits_ = false;
};

}  // namespace weft::detail::cuda
