#include <algorithm>
#include <utility>

#include <weft/engine/cuda/planned/launch.hpp>
#include <weft/kernels/cuda/team.hpp>

namespace weft::detail::cuda {
namespace {

/// A line operation on more elements than this gets a whole block, and else one thread.
constexpr index_t longest_solo_line = 128;
/// A thread should have this many terms to spread the merging of totals over.
constexpr index_t few_terms = 8;

/// Appends `slots` to `axes`, with each merged into the next where all operands allow it, and gives
/// their elements.
index_t append_merged(Loop& loop, const SlotList& slots, SlotList& axes) {
  index_t elements = 1;
  for (const std::size_t slot : slots) {
    const bool follows = elements != 1;
    elements *= loop.extents[slot];
    if (follows && are_contiguous(loop, axes.back(), slot)) {
      loop.extents[slot] *= std::exchange(loop.extents[axes.back()], 1);
      axes.pop_back();
    }
    axes.push_back(slot);
  }
  return elements;
}

}  // namespace

Launch::Launch(Loop planned) : loop(std::move(planned)) {
  // A thread keeps a fold's extras in registers.
  if (loop.fold.extras >= 0) loop.operands[std::exchange(loop.fold.extras, -1)] = {};
  SlotList kept;
  SlotList reduced;
  bool is_across = false;
  for (const std::size_t slot : axes_in_memory_order(loop)) {
    const bool is_reduced = loop.folds() && loop.operands[loop.fold.results].strides[slot] == 0;
    (is_reduced ? reduced : kept).push_back(slot);
    is_across = loop.folds() && !is_reduced;
  }
  descriptor.outputs = append_merged(loop, kept, axes);
  descriptor.terms = append_merged(loop, reduced, axes);
  descriptor.maps_lines = loop.maps_lines();
  seat_threads(place_temporaries(), is_across);
  size_grid();
}

/// A temporary's place passes to another once it has been read. Gives the threads that have room.
int Launch::place_temporaries() {
  places.resize(loop.operands.size());
  List<int, 8> holders;
  for (auto call = loop.calls.begin(); call != loop.calls.end(); ++call) {
    const int output = call->operands.back();
    if (loop.operands[output].kind != LoopOperand::Kind::temporary) continue;
    const auto spent = std::ranges::find_if(holders, [&](int operand) {
      const auto reads = [operand](const KernelCall& later) {
        return std::ranges::count(later.operands, operand) != 0;
      };
      return operand != loop.fold.values && std::none_of(call + 1, loop.calls.end(), reads);
    });
    places[output] = spent - holders.begin();
    if (spent == holders.end()) holders.push_back(output);
    holders[static_cast<int>(places[output])] = output;
  }
  const index_t start = loop.folds() || loop.maps_lines() ? exchange_bytes * block_size : 0;
  index_t pitch = block_size * sizeof(Word);
  while (pitch != sizeof(Word) && start + holders.count() * pitch > most_shared_bytes) pitch /= 2;
  for (index_t& place : places) place = start + place * pitch;
  grid.shared_bytes = start + holders.count() * pitch;
  return static_cast<int>(pitch / index_t{sizeof(Word)});
}

/// Neighbouring threads take what is neighbouring in memory: outputs if `is_across`, else terms.
void Launch::seat_threads(int threads, bool is_across) {
  const int neighbours =
      is_across ? power_for(descriptor.outputs, std::min(warp_size, threads)) : 1;
  int sharers = power_for(ceil_div(descriptor.terms, few_terms), threads / neighbours);
  if (loop.maps_lines() && loop.line_length() > longest_solo_line) sharers = threads;
  const int outputs = power_for(descriptor.outputs, threads / sharers);
  descriptor.output = {is_across ? 0 : log_of(sharers), outputs};
  descriptor.sharer = {is_across ? log_of(outputs) : 0, sharers};
  grid.threads = std::max(warp_size, outputs * sharers);

  const index_t blocks = ceil_div(descriptor.outputs, outputs);
  const index_t most_splits = descriptor.terms / sharers / few_terms;
  const bool pays = blocks < few_blocks && most_splits >= 4;
  const index_t wanted = pays ? std::min(enough_blocks / blocks, most_splits) : 1;
  descriptor.terms_per_split = ceil_div(descriptor.terms, wanted);
  descriptor.splits = Divider(ceil_div(descriptor.terms, descriptor.terms_per_split));
}

void Launch::size_grid() {
  descriptor.units = ceil_div(descriptor.outputs, descriptor.output.count) * splits();
  grid.blocks = std::min(descriptor.units, 8 * enough_blocks);
}

Launch Launch::merging() const {
  Launch next = *this;
  next.merges = true;
  next.descriptor.terms_per_split = splits();
  next.descriptor.splits = Divider(1);
  next.size_grid();
  return next;
}

}  // namespace weft::detail::cuda
