#include <concepts>
#include <cstdlib>

#include <weft/engine/cuda/nest/geometry.hpp>

namespace weft::detail::cuda {
namespace {

/// Calls `visit(axis, extent, stride)` for each axis along which `operand` moves.
template <std::invocable<Axis, index_t, index_t> Visit>
void for_each_axis(const Geometry& geometry, const OperandRecord& operand, const Visit& visit) {
  for (int number = operand.loop; number >= 0; number = geometry.loops[number].parent) {
    const LoopRecord& loop = geometry.loops[number];
    for (int position = 0; position != loop.rank; ++position) {
      // Along the lanes, the stride may count vectors by now.
      const bool is_scaled =
          loop.axis(position) == loop.outline->lane_axis && operand.start->column_stride != 0;
      const index_t stride =
          is_scaled ? operand.start->column_stride : operand.stride(loop.axis(position));
      if (stride != 0 && loop.extents[position] != 1)
        visit(loop.axis(position), loop.extents[position], stride);
    }
  }
}

}  // namespace

int* OperandRecord::find_stride(Axis axis) const {
  int* stride = strides;
  for (Binding rest = binding; rest != 0; rest >>= 8U) {
    const Axis own = nest::axis_at(rest, 0);
    if (own == 0) continue;
    if (own == axis) return stride;
    ++stride;
  }
  return nullptr;
}

bool Geometry::is_inside(const OperandRecord& operand, int number) const {
  int loop = operand.loop;
  while (loop > number) loop = loops[loop].parent;
  return loop == number;
}

double Geometry::elements_of(const OperandRecord& operand) const {
  double elements = 1;
  for_each_axis(*this, operand, [&](Axis /*axis*/, index_t extent, index_t /*stride*/) {
    elements *= static_cast<double>(extent);
  });
  return elements;
}

Axis Geometry::closest_axis(const OperandRecord& operand) const {
  Axis closest = 0;
  index_t least = largest_index + 1;
  for_each_axis(*this, operand, [&](Axis axis, index_t /*extent*/, index_t stride) {
    if (std::abs(stride) >= least) return;
    closest = axis;
    least = std::abs(stride);
  });
  return closest;
}

const OperandRecord* Geometry::largest_in(int number) const {
  const OperandRecord* largest = nullptr;
  double most = 0;
  for (const OperandRecord& operand : operands) {
    if (!operand.is_in_memory() || !is_inside(operand, number)) continue;
    const double elements = elements_of(operand);
    if (elements <= most) continue;
    largest = &operand;
    most = elements;
  }
  return largest;
}

}  // namespace weft::detail::cuda
