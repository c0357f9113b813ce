#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>

#include "support/values.hpp"

namespace weft::test {

bool are_identical(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// These are out of line because nearly every check would otherwise compile them again.
Values::Values(std::initializer_list<Real> numbers) : numbers_(numbers) {}
Values::Values(std::vector<Real> numbers) : numbers_(std::move(numbers)) {}
Values::Values(const Values& other) = default;
Values& Values::operator=(const Values& other) = default;
Values::~Values() = default;

bool operator==(const Values& a, const Values& b) {
  return std::ranges::equal(a.numbers_, b.numbers_, are_identical);
}

std::ostream& operator<<(std::ostream& out, const Values& values) {
  constexpr std::size_t most = 40;
  std::ostringstream list;
  list << std::setprecision(20);
  for (std::size_t i = 0; i != std::min(most, values.numbers_.size()); ++i) {
    list << (i == 0 ? "" : ", ") << values.numbers_[i];
  }
  return out << '{' << list.str() << (values.numbers_.size() > most ? ", ...}" : "}");
}

Values repeated(Real value, index_t count) {
  return Values(std::vector<Real>(static_cast<std::size_t>(count), value));
}

Values read_values(Type type, const void* data, std::span<const index_t> extents,
                   std::span<const index_t> strides) {
  return Values(Array(type, data, extents, strides).read());
}

}  // namespace weft::test
