#include <string>
#include <vector>

#include <weft/engine/diagnostics/refusal_text.hpp>
#include <weft/engine/diagnostics/route.hpp>

namespace weft::detail {
namespace {

Plan describe_nest(const nest::Verdict& verdict) {
  std::vector<index_t> extents(verdict.extents.begin(), verdict.extents.begin() + verdict.loops);
  std::erase(extents, 1);
  std::string text = std::string("route: nest\npack: ") + verdict.pack + ", " +
                     verdict.instructions + "\nloop " + shape_text(extents);
  if (verdict.transposes) text += ", across transposed rows";
  if (verdict.compacts) text += ", on copies of arrays with gaps";
  if (verdict.streams) text += ", streamed";
  return {.kernels = 1,
          .scratch_bytes = verdict.shared_bytes,
          .lanes = verdict.lanes,
          .threads = verdict.threads,
          .route = Route::nest,
          .description = text};
}

}  // namespace

Plan describe_route(const nest::Verdict& verdict, std::span<const Assignment> assignments,
                    const Cpu& executor) {
  if (verdict.refusal == nest::Refusal::none) return describe_nest(verdict);
  Plan plan = describe(assignments, executor);
  plan.description = refusal_text(verdict.refusal) + plan.description;
  return plan;
}

}  // namespace weft::detail
