#include <algorithm>

#include <weft/engine/plan/group.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {

index_t Group::blocks() const {
  index_t count = 1;
  for (int axis = 0; axis != extents.count(); ++axis) {
    count *= axis + 1 == extents.count() ? ceil_div(extents[axis], chunk) : extents[axis];
  }
  return count;
}

bool reduces_blocks(const Program& program, const Member& member) {
  const Loop& loop = program.passes[member.pass].loop;
  return loop.folds() && std::ranges::any_of(member.slots, [&](std::size_t slot) {
           return result_operand(loop).strides[slot] == 0;
         });
}

index_t splits_affordable(const Loop& loop) {
  constexpr index_t room = index_t{1} << 19U;
  const FoldKernel& kernel = *loop.fold.kernel;
  const index_t total_bytes = kernel.result.bytes + (kernel.has_extra ? kernel.extra.bytes : 0);
  return room / total_bytes / distinct_elements(loop, result_operand(loop));
}

}  // namespace weft::detail
