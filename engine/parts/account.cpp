#include <algorithm>
#include <array>

#include <weft/engine/parts/account.hpp>
#include <weft/engine/plan/program.hpp>

namespace weft::detail::parts {

void Account::add_scratch(index_t bytes) {
  const auto of_bytes = [](index_t count) { return Scratch{{}, in_slots({&count, 1}, 1)}; };
  total_.scratch_bytes = total_bytes(std::array{of_bytes(total_.scratch_bytes), of_bytes(bytes)});
}

void Account::add(const Plan& step) {
  add_scratch(step.scratch_bytes);
  total_.kernels += step.kernels;
  total_.threads = std::max(total_.threads, step.threads);
  if (step.lanes != 0 && (total_.lanes == 0 || step.lanes < total_.lanes))
    total_.lanes = step.lanes;
  total_.route = step.route;
  total_.description += (total_.description.empty() ? "" : "\nthen:\n") + step.description;
}

void Account::note_regions(index_t count) {
  if (count == 1) return;
  total_.description +=
      "\nthat is the largest of " + std::to_string(count) + " regions between seams";
}

void Account::add_blocks(const Account& block, index_t count, int threads) {
  Plan plan = block.total_;
  if (count != 1) {
    plan.kernels = 1;
    plan.threads = threads;
    plan.description = "for each of " + std::to_string(count) + " blocks of lines:\n" +
                       plan.description + "\nend of a block";
  }
  add(plan);
}

Plan Account::plan() const {
  Plan plan = total_;
  if (plan.description.empty()) plan.description = "nothing to compute";
  return plan;
}

Plan plan_of_pass(const std::string& description, int lanes, int threads, index_t scratch_bytes) {
  return {.kernels = 1,
          .scratch_bytes = scratch_bytes,
          .lanes = lanes,
          .threads = threads,
          .description = "pass: " + description};
}

}  // namespace weft::detail::parts
