// One index of a planned loop, and where its operands are in any layout.
#pragma once

#include <weft/kernels/cuda/memory.hpp>
#include <weft/kernels/cuda/planned/descriptor.hpp>

namespace weft::detail::cuda {

/// The address of an operand that is not a temporary, at the row-major index `number`.
WEFT_OUT_OF_LINE index_t address_at(DescriptorView descriptor, const OperandDescriptor& operand,
                                    index_t number) {
  const index_t* stride = descriptor[operand.strides];
  const Divider* extent = descriptor[descriptor.loop().extents];
  index_t address = operand.base;
  WEFT_NO_UNROLL
  for (int inner = 1; inner < descriptor.loop().rank; ++inner, ++extent, ++stride) {
    const index_t outer = extent->quotient(number);
    address += (number - outer * extent->divisor()) * *stride;
    number = outer;
  }
  return address + number * *stride;
}

/// The term that a thread has in hand.
struct Term {
  DescriptorView descriptor;
  index_t number;
  index_t temporaries;  ///< The address of the thread's own.

  [[nodiscard]] WEFT_INLINE index_t address(Ref<OperandDescriptor> ref) const {
    const OperandDescriptor& operand = *descriptor[ref];
    return operand.strides.offset == 0 ? temporaries + operand.base
                                       : address_at(descriptor, operand, number);
  }

  /// The element of an operand that is at `address`.
  template <int Bytes>
  [[nodiscard]] WEFT_INLINE auto load(Ref<OperandDescriptor> ref, index_t address) const {
    const bool is_generated = Bytes == sizeof(index_t) && descriptor[ref]->is_generated;
    return static_cast<unsigned_t<Bytes>>(is_generated ? static_cast<Word>(address)
                                                       : load_word(address, Bytes));
  }
};

}  // namespace weft::detail::cuda
