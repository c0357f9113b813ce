#include <algorithm>
#include <string>

#include <weft/engine/diagnostics/element_text.hpp>
#include <weft/engine/diagnostics/indices.hpp>
#include <weft/engine/diagnostics/inspection.hpp>
#include <weft/kernels/text_stream.hpp>

namespace weft::detail {

void report_bad_index(const FlatNode& indices, const IndexedAxis& axis) {
  const bool wraps = axis.wraps && indices.type.kind == ElementType::Kind::signed_int;
  const index_t lowest = wraps ? -axis.extent : 0;
  for_each_piece(indices, [&](const std::byte* elements, index_t first, index_t count) {
    const auto* values = reinterpret_cast<const index_t*>(elements);
    const auto* bad = std::find_if(values, values + count,
                                   [&](index_t i) { return i < lowest || i >= axis.extent; });
    if (bad == values + count) return;
    TextStream message;
    message << axis.operation << ": index ";
    write_element(message, indices.type, bad);
    message << " at " << position_text(first + (bad - values), indices.extents())
            << " is out of range for axis " << axis.number << ", whose extent is " << axis.extent;
    if (!axis.wraps && *bad < 0 && indices.type.kind == ElementType::Kind::signed_int)
      message << "; a bin does not count from the end";
    throw IndexError(message.str());
  });
}

void throw_nothing_to_index(const IndexedAxis& axis) {
  throw IndexError(std::string(axis.operation) + ": every index is out of range for axis " +
                   std::to_string(axis.number) + ", whose extent is 0");
}

void check_bin_count(index_t count) {
  if (count >= 0) return;
  throw ValueError("bincount: the number of bins is " + std::to_string(count) +
                   ", but must not be negative");
}

}  // namespace weft::detail
