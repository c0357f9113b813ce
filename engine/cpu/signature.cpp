#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <weft/engine/cpu/signature.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

index_t address_of(const void* pointer) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(pointer));
}

/// The index of `value` in `list`, to which it is added if it is new.
template <class T, std::size_t N>
int number_in(List<T, N>& list, T value) {
  for (int index = 0; index != list.count(); ++index) {
    if (list[index] == value) return index;
  }
  return list.append(value);
}

ByteRange range_of(const FlatNode& flat) {
  ByteRange range{address_of(flat.data), flat.type.bytes};
  for (std::size_t axis = 0; axis != flat.rank; ++axis) {
    const index_t reach = flat.strides()[axis] * (flat.extents()[axis] - 1) * flat.type.bytes;
    range.start += std::min<index_t>(reach, 0);
    range.length += std::abs(reach);
  }
  return range;
}

}  // namespace

template <class... Values>
void Signature::add_each(Values... values) {
  std::size_t size = size_;
  if (size + sizeof...(Values) > most_words) {
    exists_ = false;
    return;
  }
  ((words_[size++] = static_cast<Word>(values)), ...);
  size_ = size;
}

Signature::Signature(std::span<const Assignment> assignments, const Cpu& executor) {
  add_each(executor.check_data, thread_ceiling(executor.threads));
  for (const Assignment& assignment : assignments) {
    add_each(assignment.is_fresh);
    add_node(assignment.destination);
    add_node(assignment.source);
  }
}

Word Signature::hash() const {
  // No flat node waits for the one before.
  Word hash = 0;
  Word factor = 1;
  for (const Word word : words()) hash += word * (factor += 0x9e3779b97f4a7c16U);
  return hash;
}

void Signature::add_node(const FlatNode& flat) {
  add_each(static_cast<Word>(flat.kind) | Word{flat.rank} << 8U | Word{flat.type.bytes} << 16U |
           static_cast<Word>(flat.type.kind) << 24U | static_cast<Word>(flat.covered) << 32U);
  for (std::size_t axis = 0; axis != flat.rank; ++axis) {
    add_each(flat.extents()[axis], flat.stride_list != nullptr ? flat.strides()[axis] : 0);
    if (flat.extents()[axis] == 0) exists_ = false;
  }
  if (!exists_) return;
  if (flat.kind == FlatNode::Kind::reindex) add_map(*static_cast<const IndexMap*>(flat.data));
  if (flat.kind == FlatNode::Kind::memory) add_array(flat);
  if (flat.stage != nullptr) add_stage(flat);
}

void Signature::add_map(const IndexMap& map) {
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (map[slot] != AxisMap{}) add_each(slot, map[slot].start, map[slot].step, map[slot].slot);
  }
  add_each(max_rank);
}

void Signature::add_array(const FlatNode& flat) {
  const ByteRange own = range_of(flat);
  for (int index = 0; index != bindings_.arrays.count(); ++index) {
    const ByteRange other = bindings_.arrays[index];
    const index_t gap = own.start - other.start;
    if (gap >= other.length || -gap >= own.length) continue;
    add_each(index, gap);
    // It meets the remaining arrays as that one does.
    if (gap == 0 && own.length == other.length) break;
  }
  add_each(-1);
  bindings_.arrays.push_back(own);
}

void Signature::add_stage(const FlatNode& flat) {
  add_each(address_of(flat.stage));
  if (flat.stage->family != nullptr) add_each(number_in(families_, flat.stage->family(flat.data)));
  if (flat.kind != FlatNode::Kind::stage || flat.stage->report != nullptr) {
    const int node = number_in(bindings_.nodes, flat.data);
    add_each(node);
    if (node == node_types_.count()) {
      node_types_.push_back(flat.stage);
    } else if (node_types_[node] == flat.stage) {
      return;
    }
  }
  add_inputs(*flat.stage, flat.data);
}

void Signature::add_inputs(const StageType& type, const void* node) {
  using boost::container::default_init;
  const int constant_count = type.kernel != nullptr ? type.kernel->constants : 0;
  List<FlatNode, 16> nodes(static_cast<std::size_t>(type.node_count), default_init);
  List<Word, 16> constants(static_cast<std::size_t>(constant_count), default_init);
  FlatWriter writer{nodes.data(), constants.data()};
  type.flatten(node, writer);
  for (const Word constant : constants) add_each(number_in(bindings_.constants, constant));
  for (const FlatNode& flat : nodes) add_node(flat);
}

}  // namespace weft::detail
