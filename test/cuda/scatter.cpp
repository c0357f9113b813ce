// Scatters, selection and searching give the CPU's results.
#include <limits>
#include <tuple>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("scatter_add of rows and of elements, in order and by runs") {
  const auto rows = [](auto& to, auto& at, auto& from) { scatter_add(to, at, from); };
  const auto along = [](auto& to, auto& at, auto& from) { scatter_add_along(to, at, from); };
  for (const int count : {9, 2500}) {
    // Both sides add few values in order, and many to a few bins in double.
    const double tolerance = count == 9 ? 0 : 2e-7;
    auto table = random(2, 3);
    auto at = random_between<int>(-2, 2, count);
    auto from = random(count, 3);
    check_effect(tolerance, rows, table, at, from);
    auto own = random_between<int>(-3, 3, 2, count);
    auto shared = random(1, count);
    table = random(2, 3);
    check_effect(tolerance, along, table, own, shared);
    auto stretched = random(1, 3);
    check_effect(tolerance, along, stretched, own, shared);
    at.host(5) = 2;
    at.device = to_device(at.host);
    table = random(2, 3);
    check_failure(rows, table, at, from);
  }
}

TEST_CASE("scatter_max with NaN, and sums of 16-bit floats") {
  auto high = random(400);
  auto at = random_between<int>(0, 400, 700);
  auto from = random(700);
  from.host(3) = std::numeric_limits<float>::quiet_NaN();
  from.device = to_device(from.host);
  check_effect(0, [](auto& to, auto& i, auto& x) { scatter_max(to, i, x); }, high, at, from);
  auto coarse = repeating<bfloat16>({256}, 3);
  auto few = repeating<int>({1}, 8);
  check_effect(0, [](auto& to, auto& i) { scatter_add(to, i, 0.5); }, coarse, few);
}

TEST_CASE("bincount") {
  for (const int bins : {1, 3, 50, 900}) {
    const auto labels = random_between<int>(0, bins, 3, 777);
    check_equal(bincount(labels.device, bins), bincount(labels.host, bins));
  }
  auto negative = repeating<int>({0, -1}, 1, 2);
  check_failure([](auto& e) { (void)bincount(e, 3); }, negative);
}

TEST_CASE("take with a tuple, and searchsorted") {
  check_bits([](auto& x, auto& i, auto& j) { return take(flip(x, axis<0>), std::tie(i, j)); },
             random(4, 5, 3), random_between<int>(-4, 4, 50, 1), random_between<int>(-5, 5, 2));
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto keys = repeating<float>({0, nan, 2, -7, 1.5}, 300);
  for (const Side side : {Side::left, Side::right}) {
    for (const int size : {0, 6}) {
      check_bits([side](auto& s, auto& x) { return searchsorted(s, x, side); },
                 repeating<float>({-1, 0, 0, 2, nan, nan}, size), keys);
    }
  }
}

TEST_CASE("extract, nonzero and unique") {
  for (const int rows : {0, 1, 23}) {
    const auto x = random_between<int>(-2, 9, rows, 31);
    check_equal(extract(x.device > 3, x.device), extract(x.host > 3, x.host));
    check_equal(extract(x.device > 99, x.device), extract(x.host > 99, x.host));
    check_equal(nonzero(x.device), nonzero(x.host));
    const auto found = unique_all(x.device);
    const auto wanted = unique_counts(x.host);
    check_equal(found.values, wanted.values);
    check_equal(eval(take(reshape(x.device, x.host.size()), found.indices)), wanted.values);
    check_equal(eval(take(found.values, found.inverse_indices)), x.host);
    check_equal(found.counts, wanted.counts);
  }
}

}  // namespace
}  // namespace weft::test
