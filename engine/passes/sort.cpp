#include <string>

#include <weft/engine/parts/account.hpp>
#include <weft/engine/passes/sort.hpp>

namespace weft::detail {

Plan describe_ordering(const char* name, const Ordering& ordering, const Cpu& executor) {
  const OrderingCourse course = course_of(ordering, executor.threads);
  return parts::plan_of_pass(std::string(name) + " by " + course.method, 1, course.threads,
                             course.scratch_bytes);
}

}  // namespace weft::detail
