#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/plain.hpp"

namespace weft::test::plain {
namespace {

using Places = std::vector<std::size_t>;

index_t size_of(const Indices& extents) {
  return std::accumulate(extents.begin(), extents.end(), index_t{1}, std::multiplies<>{});
}

std::size_t from_start(index_t index, std::size_t count) {
  return static_cast<std::size_t>(index < 0 ? index + static_cast<index_t>(count) : index);
}

/// Row-major strides, with 0 where the extent is 1.
Indices strides_of(const Indices& extents) {
  Indices strides(extents.size());
  index_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- != 0; stride *= extents[axis]) {
    strides[axis] = extents[axis] == 1 ? 0 : stride;
  }
  return strides;
}

/// Where each index of `extents` lies under `strides`, in row-major order.
Places places_of(const Indices& extents, const Indices& strides, index_t first = 0) {
  Places places{static_cast<std::size_t>(first)};
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    const auto extent = static_cast<std::size_t>(extents[axis]);
    const auto stride = static_cast<std::size_t>(strides[axis]);
    Places inner(places.size() * extent);
    std::size_t* next = inner.data();
    for (const std::size_t outer : places) {
      for (std::size_t i = 0; i != extent; ++i) *next++ = outer + i * stride;
    }
    places = std::move(inner);
  }
  return places;
}

Grid picked(const Grid& a, Indices extents, const Places& places) {
  std::vector<Real> numbers(places.size());
  std::ranges::transform(places, numbers.begin(), [&](std::size_t at) { return a.numbers[at]; });
  return {std::move(extents), std::move(numbers)};
}

Indices with_rank(Indices extents, std::size_t rank) {
  extents.insert(extents.begin(), rank - extents.size(), 1);
  return extents;
}

Grid broadcast(const Grid& a, const Indices& extents) {
  if (a.extents == extents) return a;
  return picked(a, extents, places_of(extents, strides_of(with_rank(a.extents, extents.size()))));
}

template <class Operation>
Grid combined(const Grid& a, const Grid& b, Operation operation) {
  const std::size_t rank = std::max(a.extents.size(), b.extents.size());
  Grid result =
      broadcast(a, broadcast_extents(with_rank(a.extents, rank), with_rank(b.extents, rank)));
  std::ranges::transform(result.numbers, broadcast(b, result.extents).numbers,
                         result.numbers.begin(), operation);
  return result;
}

Grid mapped(Grid a, Real (*function)(Real)) {
  for (Real& number : a.numbers) number = function(number);
  return a;
}

Real fold_line(Fold kind, const Real* first, const Places& line) {
  if (kind == Fold::sum || kind == Fold::mean) {
    Real total = 0;
    for (const std::size_t at : line) total += first[at];
    return kind == Fold::sum ? total : total / static_cast<Real>(line.size());
  }
  const Real sign = kind == Fold::max || kind == Fold::argmax ? 1 : -1;
  const auto best =
      std::ranges::max_element(line, {}, [&](std::size_t at) { return sign * first[at]; });
  const bool wants_value = kind == Fold::min || kind == Fold::max;
  return wants_value ? first[*best] : static_cast<Real>(best - line.begin());
}

}  // namespace

Grid::Grid(Real scalar) : numbers{scalar} {}
Grid::Grid(Indices its_extents, std::vector<Real> its_numbers)
    : extents(std::move(its_extents)), numbers(std::move(its_numbers)) {}
Grid::Grid(const Array& array) : Grid(array.extents(), array.read()) {}
Grid::Grid(const Grid& other) = default;
Grid& Grid::operator=(const Grid& other) = default;
Grid::~Grid() = default;

Grid operator+(const Grid& a, const Grid& b) { return combined(a, b, std::plus<>{}); }
Grid operator-(const Grid& a, const Grid& b) { return combined(a, b, std::minus<>{}); }
Grid operator*(const Grid& a, const Grid& b) { return combined(a, b, std::multiplies<>{}); }
Grid operator/(const Grid& a, const Grid& b) { return combined(a, b, std::divides<>{}); }
Grid square(const Grid& a) { return a * a; }

// In double, which is many times faster and still far more accurate than the float under test.
Grid exp(const Grid& a) {
  return mapped(a, [](Real x) -> Real { return std::exp(static_cast<double>(x)); });
}

Grid log(const Grid& a) {
  return mapped(a, [](Real x) -> Real { return std::log(static_cast<double>(x)); });
}

Grid sqrt(const Grid& a) {
  return mapped(a, [](Real x) { return std::sqrt(x); });
}

Grid transpose(const Grid& a) {
  const Indices strides = strides_of(a.extents);
  const Indices extents(a.extents.rbegin(), a.extents.rend());
  return picked(a, extents, places_of(extents, {strides.rbegin(), strides.rend()}));
}

Grid sliced(const Grid& a, int axis, index_t start, index_t step) {
  const auto along = static_cast<std::size_t>(axis);
  Indices extents = a.extents;
  Indices strides = strides_of(extents);
  if (start < 0) start += extents[along];
  extents[along] = step > 0 ? (extents[along] - start + step - 1) / step : start / -step + 1;
  const index_t first = start * strides[along];
  strides[along] *= step;
  return picked(a, extents, places_of(extents, strides, first));
}

Grid fold(Fold kind, const Grid& a, const Along& along, bool keeps_axes) {
  const std::size_t rank = a.extents.size();
  std::vector<bool> is_reduced(rank, along.axes.empty());
  for (const index_t axis : along.axes) is_reduced[from_start(axis, rank)] = true;
  Indices kept = a.extents;
  Indices reduced = a.extents;
  Grid result({}, {});
  for (std::size_t axis = 0; axis != rank; ++axis) {
    (is_reduced[axis] ? kept : reduced)[axis] = 1;
    if (keeps_axes || !is_reduced[axis]) result.extents.push_back(kept[axis]);
  }
  const Places line = places_of(reduced, strides_of(a.extents));
  for (const std::size_t first : places_of(kept, strides_of(a.extents))) {
    result.numbers.push_back(fold_line(kind, a.numbers.data() + first, line));
  }
  return result;
}

Grid var(const Grid& a, const Along& along, detail::KeepDims keep) {
  return mean(square(a - mean(a, along, keep)), along, keep);
}

Grid logsumexp(const Grid& a, const Along& along, detail::KeepDims keep) {
  return log(sum(exp(a), along, keep));
}

Grid softmax(const Grid& a, const Along& along) {
  const Grid weights = exp(a);
  return weights / sum(weights, along, keepdims);
}

Grid layer_norm(const Grid& a) {
  return (a - mean(a, axis<-1>, keepdims)) / sqrt(var(a, axis<-1>, keepdims) + 1e-5L);
}

Grid take(const Grid& a, const Grid& indices, const Along& along) {
  const auto before = static_cast<index_t>(from_start(along.axes[0], a.extents.size()));
  Indices flat(a.extents.size(), 1);
  flat[static_cast<std::size_t>(before)] = size_of(indices.extents);
  Grid result = take_along(a, {flat, indices.numbers}, along);
  result.extents.insert(result.extents.erase(result.extents.begin() + before),
                        indices.extents.begin(), indices.extents.end());
  return result;
}

Grid take_along(const Grid& a, const Grid& indices, const Along& along) {
  const std::size_t axis = from_start(along.axes[0], a.extents.size());
  Indices lines = a.extents;
  Indices strides = strides_of(a.extents);
  const auto extent = static_cast<std::size_t>(std::exchange(lines[axis], 1));
  const auto stride = static_cast<std::size_t>(std::exchange(strides[axis], 0));
  const Grid positions = broadcast(indices, broadcast_extents(lines, indices.extents));
  Places places = places_of(positions.extents, strides);
  for (std::size_t i = 0; i != places.size(); ++i) {
    places[i] += from_start(static_cast<index_t>(positions.numbers[i]), extent) * stride;
  }
  return picked(a, positions.extents, places);
}

}  // namespace weft::test::plain
