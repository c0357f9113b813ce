#include <algorithm>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <utility>

#include <weft/engine/cuda/planned/encoding.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::cuda {
namespace {

class DescriptorWriter {
 public:
  template <std::ranges::sized_range Range>
  Ref<std::ranges::range_value_t<Range>> add_all(const Range& items, std::size_t alignment = 1) {
    using T = std::ranges::range_value_t<Range>;
    alignment = std::max(alignment, alignof(T));
    const std::size_t start = (bytes_.size() + alignment - 1) / alignment * alignment;
    bytes_.resize(start + items.size() * sizeof(T));
    if (!items.empty()) std::memcpy(&bytes_[start], items.data(), bytes_.size() - start);
    return {static_cast<std::uint32_t>(start)};
  }

  template <class T>
  Ref<T> add(const T& item) {
    return add_all(std::span(&item, 1));
  }

  std::vector<std::byte> finish(const LoopDescriptor& start) && {
    std::memcpy(bytes_.data(), &start, sizeof start);
    return std::move(bytes_);
  }

 private:
  std::vector<std::byte> bytes_ = std::vector<std::byte>(sizeof(LoopDescriptor));
};

int find_routine(const DeviceKernel& kernel, const void* identity) {
  const auto found = std::ranges::find(kernel.routines, identity, &RoutineType::identity);
  if (found == kernel.routines.end()) throw CudaError("a kernel lacks a step of its own statement");
  return static_cast<int>(found - kernel.routines.begin());
}

Word word_from(const void* value, ElementType type) {
  Word word = 0;
  std::memcpy(&word, value, type.bytes);
  return word;
}

/// The operation of a call that has a user's function.
const void* operation_of(const KernelCall& call) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): constants are words.
  return reinterpret_cast<const void*>(call.constants[0]);
}

void try_function(const KernelCall& call, const RoutineType& type) {
  if (type.trial == nullptr) return;
  // An empty operation has no address, and any serves since nothing is read from it.
  alignas(argument_alignment) const std::byte nothing{};
  type.trial(type.state_bytes == 0 ? &nothing : operation_of(call));
}

class LoopEncoder {
 public:
  LoopEncoder(const Launch& launch, const DeviceKernel& kernel, const Workspace& workspace)
      : launch_(launch), loop_(launch.loop), kernel_(kernel), workspace_(workspace) {}

  std::vector<std::byte> encode() && {
    LoopDescriptor descriptor = launch_.descriptor;
    descriptor.failure = workspace_.failure;
    List<Divider, max_rank> extents;
    for (const std::size_t slot : std::views::reverse(launch_.axes)) {
      extents.emplace_back(loop_.extents[slot]);
    }
    descriptor.extents = writer_.add_all(extents);
    descriptor.rank = extents.count();
    for (int operand = 0; operand != loop_.operands.count(); ++operand) {
      operands_.push_back(writer_.add(operand_descriptor(operand)));
    }
    List<CallDescriptor, 4> calls;
    for (const KernelCall& call : loop_.calls) calls.push_back(call_descriptor(call));
    descriptor.calls = writer_.add_all(calls);
    descriptor.call_count = calls.count();
    if (loop_.folds()) descriptor.fold = writer_.add(fold_descriptor());
    return std::move(writer_).finish(descriptor);
  }

 private:
  OperandDescriptor operand_descriptor(int index) {
    const LoopOperand& operand = loop_.operands[index];
    if (operand.kind == LoopOperand::Kind::temporary) {
      return {.base = launch_.places[index], .strides = {}, .bytes = operand.type.bytes};
    }
    // A counter's values are its offsets.
    const index_t bytes = operand.kind == LoopOperand::Kind::counter ? 1 : operand.type.bytes;
    PerAxis strides{};
    std::ranges::transform(std::views::reverse(launch_.axes), strides.begin(),
                           [&](std::size_t slot) { return operand.strides[slot] * bytes; });
    const std::size_t count = std::max<std::size_t>(launch_.axes.size(), 1);
    const std::byte* data =
        operand.kind == LoopOperand::Kind::scratch
            ? workspace_.scratch + workspace_.offsets[static_cast<std::size_t>(operand.scratch)]
            : operand.data;
    return {reinterpret_cast<std::intptr_t>(data) + operand.offset * bytes,
            writer_.add_all(std::span(strides).first(count)), operand.type.bytes,
            operand.is_generated()};
  }

  CallDescriptor call_descriptor(const KernelCall& call) {
    List<Ref<OperandDescriptor>, 12> operands;
    for (const int operand : call.operands) operands.push_back(operands_[operand]);
    if (call.kernel == &copy_kernel(loop_.operands[call.operands.back()].type)) {
      return {writer_.add_all(operands), {}, copy_kind};
    }
    const int kind = find_routine(kernel_, call.kernel->formula);
    const RoutineType& type = kernel_.routines[static_cast<std::size_t>(kind)];
    try_function(call, type);
    return {writer_.add_all(operands), add_constants(call, type), kind};
  }

  /// The constants of `call`, and then the bytes of its operation, whose address is the first.
  Ref<Word> add_constants(const KernelCall& call, const RoutineType& type) {
    if (type.state_bytes == 0) return writer_.add_all(call.constants);
    List<Word, 6> words = call.constants;
    const int position = state_position(words.count());
    words.resize(static_cast<std::size_t>(position + ceil_div(type.state_bytes, sizeof(Word))));
    std::memcpy(&words[position], operation_of(call), static_cast<std::size_t>(type.state_bytes));
    return writer_.add_all(words, argument_alignment);
  }

  [[nodiscard]] FoldDescriptor fold_descriptor() const {
    const Fold& fold = loop_.fold;
    const FoldKernel& reducer = *fold.kernel;
    return {.empty = {word_from(reducer.empty_result, reducer.result),
                      word_from(reducer.empty_extra, reducer.extra)},
            .elements = fold.elements,
            .splits = reinterpret_cast<AnyTotal*>(workspace_.scratch + launch_.totals_offset),
            .merges = launch_.merges,
            .kind = find_routine(kernel_, reducer.empty_result),
            .values = operands_[fold.values],
            .positions = fold.positions < 0 ? Ref<OperandDescriptor>{} : operands_[fold.positions],
            .results = operands_[fold.results]};
  }

  const Launch& launch_;
  const Loop& loop_;
  const DeviceKernel& kernel_;
  const Workspace& workspace_;
  DescriptorWriter writer_;
  List<Ref<OperandDescriptor>, 8> operands_;
};

}  // namespace

std::vector<std::byte> encode(const Launch& launch, const DeviceKernel& kernel,
                              const Workspace& workspace) {
  return LoopEncoder(launch, kernel, workspace).encode();
}

}  // namespace weft::detail::cuda
