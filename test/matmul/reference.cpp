#include <algorithm>
#include <cstdint>

#include "reference.hpp"

namespace weft::test {

std::vector<double> small_numbers(index_t count) {
  static std::uint64_t state = 1;
  std::vector<double> values(static_cast<std::size_t>(count));
  for (double& value : values) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    value = static_cast<double>((state >> 33U) % 9) - 4;
  }
  return values;
}

namespace {

/// Which matrix of an operand goes into matrix `index` of a result with this batch.
index_t matrix_for(index_t index, std::span<const index_t> batch, std::span<const index_t> own) {
  index_t matrix = 0;
  index_t weight = 1;
  for (std::size_t axis = batch.size(); axis-- != 0; index /= batch[axis]) {
    matrix += index % batch[axis] % own[axis] * weight;
    weight *= own[axis];
  }
  return matrix;
}

}  // namespace

Numbers plain_product(Numbers a, Numbers b) {
  const bool has_rows = a.extents.size() > 1;
  const bool has_columns = b.extents.size() > 1;
  if (!has_columns) b.extents.push_back(1);
  const std::size_t rank = std::max(a.extents.size(), b.extents.size());
  for (Numbers* side : {&a, &b})
    side->extents.insert(side->extents.begin(), rank - side->extents.size(), 1);
  const index_t m = a.extents[rank - 2];
  const index_t k = a.extents[rank - 1];
  const index_t n = b.extents[rank - 1];
  Numbers c;
  index_t count = 1;
  for (std::size_t axis = 0; axis != rank - 2; ++axis)
    count *= c.extents.emplace_back(a.extents[axis] == 1 ? b.extents[axis] : a.extents[axis]);
  c.values.resize(static_cast<std::size_t>(count * m * n));
  double* next = c.values.data();
  for (index_t index = 0; index != count; ++index) {
    const double* const x = a.values.data() + matrix_for(index, c.extents, a.extents) * m * k;
    const double* const y = b.values.data() + matrix_for(index, c.extents, b.extents) * k * n;
    for (index_t i = 0; i != m; ++i, next += n) {
      for (index_t term = 0; term != k; ++term) {
        for (index_t j = 0; j != n; ++j) next[j] += x[i * k + term] * y[term * n + j];
      }
    }
  }
  if (has_rows) c.extents.push_back(m);
  if (has_columns) c.extents.push_back(n);
  return c;
}

void check_numbers(const Numbers& actual, const Numbers& expected) {
  INFO("the result has shape ", detail::shape_text(actual.extents));
  REQUIRE(detail::shape_text(actual.extents) == detail::shape_text(expected.extents));
  const auto [got, wanted] = std::ranges::mismatch(actual.values, expected.values);
  INFO("at element ", got - actual.values.begin());
  CHECK((got == actual.values.end() ? 0 : *got) == (wanted == expected.values.end() ? 0 : *wanted));
}

}  // namespace weft::test
