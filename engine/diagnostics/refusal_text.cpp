#include <weft/engine/diagnostics/refusal_text.hpp>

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
    case siblings:
      return "its stores read several gradients, which are all computed before the first";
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
    case far_apart:
      return "an extent, or a stride in bytes, does not fit 31 bits";
    case checked_function:
      return "it has a check of data and a function of yours, and is masked or has several stores";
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

}  // namespace

std::string refusal_text(nest::Refusal refusal) {
  return std::string("route: planner, since ") + reason_text(refusal) + '\n';
}

}  // namespace weft::detail
