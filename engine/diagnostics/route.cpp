#include <string>
#include <vector>

#include <weft/engine/diagnostics/route.hpp>

namespace weft::detail {
namespace {

const char* reason_text(nest::Refusal refusal) {
  using enum nest::Refusal;
  switch (refusal) {
    case not_compiled:
      return "this file is compiled without nests";
    case unknown_node:
      return "it has a slice or a gather of more than plain arithmetic, or another node that only "
             "the planner runs";
    case too_large:
      return "its tree is too large to compile as one piece";
    case unlike_stores:
      return "its stores differ in shape";
    case read_two_ways:
      return "a sum or a let is read in two ways, and must have one value";
    case scattered_draws:
      return "a sampler has a short static axis, or is read across its rows";
    case empty:
      return "an extent is 0";
    case stretched:
      return "a costly operand is broadcast from a dynamic extent of 1; make that dim<1>";
    case repeated:
      return "it has costly work, and an operand that repeats by broadcast_to or a stride of 0";
    case overlap:
      return "a destination overlaps an operand or another destination";
    case strided:
      return "an array is reversed, transposed or not contiguous along its last axes";
    case short_rows:
      return "its rows are very short; make their extent a dim<N>";
    case many_draws:
      return "it draws more than a few hundred random values";
    case tall_columns:
      return "it reduces columns that outgrow the caches";
    case unpaired:
      return "it has no pairs of rows, though its types suggest some";
    case few_rows:
      return "its rows are too few and too long for threads to share";
    case large_buffers:
      return "what it would keep between loops outgrows the caches";
    case streams:
      return "its results outgrow the caches";
    case none:
    case failed_check:
      break;
  }
  return "";
}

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
  plan.description = std::string("route: planner, since ") + reason_text(verdict.refusal) + '\n' +
                     plan.description;
  return plan;
}

}  // namespace weft::detail
