#include <algorithm>
#include <limits>
#include <utility>

#include <weft/kernels/ir/matmul.hpp>

namespace weft::detail::products {
namespace {

constexpr index_t largest_int = std::numeric_limits<int>::max();

/// `block`, starting this many elements further into each array. `explain` has arrays with no data.
Block advanced(Block block, index_t a, index_t b, index_t c) {
  const auto after = [&](const void* data, index_t elements) {
    return data == nullptr ? data
                           : static_cast<const std::byte*>(data) + elements * block.type.bytes;
  };
  block.a.data = after(block.a.data, a);
  block.b.data = after(block.b.data, b);
  block.c = const_cast<void*>(after(block.c, c));
  return block;
}

/// The extent of the axis that is `back` before the last; 1 where there is none.
index_t extent_back(const Array& array, std::size_t back) {
  return back < array.extents.size() ? array.extents[array.extents.size() - 1 - back] : 1;
}

/// Its stride; 0 where it is broadcast.
index_t stride_back(const Array& array, std::size_t back) {
  return extent_back(array, back) == 1 ? 0 : array.strides[array.strides.size() - 1 - back];
}

/// The product of the last axes.
Block one_product(const Array& a, const Array& b) {
  Block block{.m = extent_back(a, 1),
              .k = extent_back(a, 0),
              .a = {a.data, stride_back(a, 1), stride_back(a, 0)},
              .b = {b.data, stride_back(b, 0), 0}};
  if (b.extents.size() > 1) {
    block.n = extent_back(b, 0);
    block.b = {b.data, stride_back(b, 1), stride_back(b, 0)};
  }
  return block;
}

/// Exchanges the sides, which a result with one row or one column does not show.
void turn_round(Batch& batch) {
  Block& block = batch.first;
  std::swap(block.m, block.n);
  std::swap(block.a, block.b);
  std::swap(block.a.row, block.a.column);
  std::swap(block.b.row, block.b.column);
  for (BatchAxis& axis : batch.axes) std::swap(axis.a, axis.b);
}

BatchAxis take_innermost(Batch& batch) {
  if (batch.rank == 0) return {};
  const BatchAxis axis = batch.axes[0];
  std::ranges::rotate(batch.axes, batch.axes.begin() + 1);
  --batch.rank;
  return axis;
}

/// Makes one tall matrix of those that share their right side, if their rows are evenly spaced.
void stack_rows(Batch& batch) {
  Block& block = batch.first;
  const BatchAxis& axis = batch.axes[0];
  if (batch.rank == 0 || axis.b != 0) return;
  if (block.m == 1) block.a.row = axis.a;
  if (axis.a == block.m * block.a.row) block.m *= take_innermost(batch).extent;
}

}  // namespace

Block Block::products(index_t first, index_t number) const {
  Block part = advanced(*this, first * a.next, first * b.next, first * c_next);
  part.count = number;
  return part;
}

Block Block::rows(index_t first, index_t number) const {
  Block part = advanced(*this, first * a.row, 0, first * c_row);
  part.m = number;
  return part;
}

Block Block::columns(index_t first, index_t number) const {
  Block part = advanced(*this, 0, first * b.column, first);
  part.n = number;
  return part;
}

Block Block::terms(index_t first, index_t number) const {
  Block part = advanced(*this, first * a.column, first * b.row, 0);
  part.k = number;
  return part;
}

Batch::Batch(const Array& a, const Array& b, void* result, ElementType type)
    : first(one_product(a, b)) {
  for (std::size_t back = 2; back < std::max(a.extents.size(), b.extents.size()); ++back) {
    const BatchAxis axis{std::max(extent_back(a, back), extent_back(b, back)), stride_back(a, back),
                         stride_back(b, back)};
    if (axis.extent == 1) continue;
    BatchAxis& inner = axes[rank == 0 ? 0 : rank - 1];
    if (rank != 0 && axis.a == inner.a * inner.extent && axis.b == inner.b * inner.extent) {
      inner.extent *= axis.extent;
    } else {
      axes[rank++] = axis;
    }
  }
  stack_rows(*this);
  if (first.n == 1) {
    turn_round(*this);
    stack_rows(*this);
  }
  const BatchAxis inner = take_innermost(*this);
  first.count = inner.extent;
  first.a.next = inner.a;
  first.b.next = inner.b;
  first.c = result;
  first.c_row = first.n;
  first.c_next = first.m * first.n;
  first.type = type;
  first.is_vector = first.m == 1;
}

index_t Batch::blocks() const {
  index_t count = 1;
  for (const BatchAxis& axis : std::span(axes).first(rank)) count *= axis.extent;
  return count;
}

Block Batch::block(index_t index) const {
  const index_t c = index * first.count * first.c_next;
  index_t a = 0;
  index_t b = 0;
  for (const BatchAxis& axis : std::span(axes).first(rank)) {
    a += index % axis.extent * axis.a;
    b += index % axis.extent * axis.b;
    index /= axis.extent;
  }
  return advanced(first, a, b, c);
}

std::string Batch::text() const {
  const auto pair = [](index_t rows, index_t columns) {
    return '(' + std::to_string(rows) + ", " + std::to_string(columns) + ')';
  };
  const index_t count = blocks() * first.count;
  return "matmul of " + pair(first.m, first.k) + " by " + pair(first.k, first.n) +
         (count == 1 ? "" : ", " + std::to_string(count) + " times");
}

std::optional<BlasLayout> blas_layout(const Factor& factor, index_t rows, index_t columns) {
  // The distance between `lines` dense lines; 0 if they have gaps, overlap or run backwards.
  const auto leading = [](index_t lines, index_t between, index_t length, index_t along) {
    const index_t distance = lines == 1 ? length : between;
    const bool fits = (length == 1 || along == 1) && distance >= length && distance <= largest_int;
    return fits ? static_cast<int>(distance) : 0;
  };
  if (const int plain = leading(rows, factor.row, columns, factor.column))
    return BlasLayout{false, plain};
  if (const int turned = leading(columns, factor.column, rows, factor.row))
    return BlasLayout{true, turned};
  return std::nullopt;
}

bool suits_blas(const Block& block) {
  return (block.type == element_type_of<float> || block.type == element_type_of<double>) &&
         std::max({block.m, block.n, block.k}) <= largest_int;
}

}  // namespace weft::detail::products
