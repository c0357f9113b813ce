// Scatters and bincount, against plain loops.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>

#include "support.hpp"

namespace weft::test {
namespace {

using Meeting = std::function<Real(Real, Real)>;
using Scattering = std::function<void(const Array&, const Array&, const Array&, const Cpu&)>;

/// `outer` planes of `bins` rows of `inner` columns, each line of which gets `count` values.
struct ScatterSizes {
  index_t outer;
  index_t bins;
  index_t inner;
  index_t count;
};

/// Between them they take every route: direct, with a backup, and by bins, in one block or several.
const std::vector<ScatterSizes> scatter_sizes{
    {1, 1, 1, 1},     {2, 5, 3, 9},      {1, 7, 1, 5003},   {1, 300, 1, 1001}, {1, 70'001, 1, 4099},
    {1, 9, 203, 401}, {67, 11, 1, 1100}, {3, 40, 19, 1300}, {5, 1, 2, 300},    {2, 4, 3, 0}};

/// Checks a scatter along axis 1 of three. The indices are one row, unless they run `along`.
void check_scatter(Type type, Type index_type, bool along, const Meeting& meet,
                   const Scattering& run) {
  Random random(7);
  for (const auto& [outer, bins, inner, count] : scatter_sizes) {
    const std::string trial = type.name() + text(shape(outer, bins, inner, count));
    INFO(trial);
    const index_t reach = index_type.bytes == 1 ? std::min<index_t>(bins, 127) : bins;
    const bool is_signed = index_type.kind == Type::Kind::signed_int;
    const Indices all_values{outer, count, inner};
    const Indices some{pick(random, 3) == 0 ? 1 : outer, count, pick(random, 3) == 0 ? 1 : inner};
    const Array to = whole_numbers(random, type, {outer, bins, inner}, -9, 9);
    const Array at = whole_numbers(random, index_type, along ? some : Indices{1, count, 1},
                                   is_signed ? -reach : 0, reach);
    const Array from = whole_numbers(random, type, pick(random, 3) == 0 ? some : all_values, -3, 4);
    std::vector<Real> wanted = to.read();
    const std::vector<Real> positions = at.read(all_values);
    const std::vector<Real> terms = from.read(all_values);
    for (std::size_t i = 0; i != terms.size(); ++i) {
      const auto flat = static_cast<index_t>(i);
      const index_t bin = (static_cast<index_t>(positions[i]) + bins) % bins;
      Real& element = wanted[static_cast<std::size_t>((flat / inner / count * bins + bin) * inner +
                                                      flat % inner)];
      element = meet(element, terms[i]);
    }
    run(to, at, from, {.threads = 3});
    CHECK(to.read() == wanted);
    CHECK(to.canaries_live());
  }
}

#define CHECK_SLICES(function, T, Index, meet)                                                 \
  check_scatter(type_of<T>, type_of<Index>, false, meet,                                       \
                [](const Array& to, const Array& at, const Array& from, const Cpu& executor) { \
                  function(to.view<T, 3>(), at.view<Index, 3>()(0, all, 0), from.view<T, 3>(), \
                           axis<1>, executor);                                                 \
                })
#define CHECK_ALONG(function, T, Index, meet)                                                  \
  check_scatter(type_of<T>, type_of<Index>, true, meet,                                        \
                [](const Array& to, const Array& at, const Array& from, const Cpu& executor) { \
                  function(to.view<T, 3>(), at.view<Index, 3>(), from.view<T, 3>(), axis<1>,   \
                           executor);                                                          \
                })

TEST_CASE("each scatter does what a loop does, in any layout") {
  const Meeting larger = [](Real a, Real b) { return std::max(a, b); };
  const Meeting smaller = [](Real a, Real b) { return std::min(a, b); };
  CHECK_SLICES(scatter_add, float, int, std::plus<>());
  CHECK_ALONG(scatter_add_along, float, int, std::plus<>());
  CHECK_SLICES(scatter_add, float16, index_t, std::plus<>());
  CHECK_ALONG(scatter_add_along, float16, index_t, std::plus<>());
  CHECK_ALONG(scatter_add_along, int, std::uint8_t, std::plus<>());
  CHECK_SLICES(scatter_max, float, int, larger);
  CHECK_ALONG(scatter_max_along, float, int, larger);
  CHECK_SLICES(scatter_min, bfloat16, std::int8_t, smaller);
  CHECK_ALONG(scatter_min_along, bfloat16, std::int8_t, smaller);
  CHECK_ALONG(put_along, float, int, [](Real, Real b) { return b; });
}

TEST_CASE("the axes of the indices replace the one that is indexed") {
  auto x = zeros<float>(2, 3);
  scatter_add(x, tensor<int>({{0, 2}, {2, -1}}), counting<float>(2, 2, 2), axis<1>);
  CHECK(values(x) == Values{0, 0, 6, 4, 0, 18});
  scatter_add(x, -1, vector_of<float>({1, 2, 3}));
  CHECK(values(x) == Values{0, 0, 6, 5, 2, 21});
  auto row = zeros<float>(1, 3);
  scatter_add_along(row, tensor<int>({{0, 1}, {1, 1}}), 2);
  CHECK(values(row) == Values{2, 6, 0});
}

TEST_CASE("a bin of many values does not stall") {
  auto total = full<float>(0x1p24, 3);
  scatter_add(total, ones<int>(1000), 1);
  CHECK(values(total) == Values{0x1p24, 0x1p24 + 1000, 0x1p24});
  // 16-bit floats are rounded once, however few they are.
  auto coarse = full<bfloat16>(256, 100);
  scatter_add(coarse, ones<int>(8), 0.5);
  CHECK(values(coarse(range(0, 3))) == Values{256, 260, 256});
}

TEST_CASE("nor does a crowded bin among many") {
  constexpr index_t count = 4097;
  // Every other index counts from the end.
  const auto last_of = [](index_t bins) {
    return eval(where(arange<index_t>(count) % 2 == 0, bins - 1, index_t{-1}));
  };
  for (const index_t bins : {1000, 4097, 100'000}) {
    CAPTURE(bins);
    auto line = full<float>(0x1p24, bins);
    scatter_add(line, last_of(bins), 0.5);
    CHECK(line(bins - 1) == 0x1p24F + 2048);
    CHECK(line(0) == 0x1p24F);
    for (const int threads : {1, 3}) {
      auto rows = full<float>(0x1p24, bins, 9);
      scatter_add(rows, last_of(bins), 0.5, axis<0>, Cpu{.threads = threads});
      CHECK(values(rows(bins - 1)) == Values(std::vector<Real>(9, 0x1p24 + 2048)));
      auto own = full<float>(0x1p24, 2, bins);
      scatter_add_along(own, broadcast_to(tensor<int>({{0}, {5}}), shape(2, count)), 0.5, axis<1>,
                        Cpu{.threads = threads});
      CHECK(values(own(all, 5)) == Values{0x1p24, 0x1p24 + 2048});
    }
  }
}

TEST_CASE("a floating scatter has the same bits on any number of threads") {
  Random random(3);
  const Array from = whole_numbers(random, type_of<float>, {700, 300}, 1, 1 << 24);
  for (const index_t bins : {5, 200}) {
    const Array at = whole_numbers(random, type_of<int>, {700}, 0, bins);
    const auto sums = [&](int threads) {
      auto to = zeros<float>(bins, 300);
      scatter_add(to, at.view<int, 1>(), from.view<float, 2>(), axis<0>, Cpu{.threads = threads});
      return values(to);
    };
    CHECK(sums(2) == sums(1));
    CHECK(sums(7) == sums(1));
  }
}

TEST_CASE("scatters of NaN, zeros, bool and integers that wrap") {
  const auto at = vector_of({0, 0, 1, 2});
  const auto from = vector_of<float>({nan_float, 5, 0.F, -0.F});
  auto high = vector_of<float>({1, -0.F, 0, nan_float});
  auto low = high;
  auto total = vector_of<float>({1, -0.F, -0.F, -0.F});
  scatter_max(high, at, from);
  scatter_min(low, at, from);
  scatter_add(total, at, from);
  CHECK(values(high) == Values{not_a_number, 0, 0, not_a_number});
  CHECK(values(low) == Values{not_a_number, -0.L, -0.L, not_a_number});
  CHECK(values(total) == Values{not_a_number, 0, -0.L, -0.L});
  auto seen = zeros<bool>(3);
  scatter_max(seen, at, vector_of({true, false, false, true}));
  CHECK(values(seen) == Values{1, 0, 1});
  auto small = full<std::int8_t>(100, 3);
  scatter_add(small, at, 20);
  CHECK(values(small) == Values{-116, 120, 120});
}

TEST_CASE("a scatter reads its operands as they were") {
  auto x = vector_of({1, 2, 0});
  scatter_add(x, x, x);
  CHECK(values(x) == Values{1, 3, 2});
  scatter_add(x, 2 - x, x * 10);
  CHECK(values(x) == Values{21, 13, 32});
}

TEST_CASE("a bad index leaves the destination as it was, on every route") {
  for (const auto& [outer, bins, inner, count] : scatter_sizes) {
    if (count == 0) continue;
    auto to = counting<float>(outer, bins, inner);
    auto at = zeros<int>(count);
    for (const index_t bad : {bins, -bins - 1}) {
      at(count - 1) = static_cast<int>(bad);
      const std::string message =
          "scatter_add: index " + std::to_string(bad) + " at (" + std::to_string(count - 1) +
          ") is out of range for axis 1, whose extent is " + std::to_string(bins);
      CHECK_THROWS_WITH_AS(scatter_add(to, at, 1, axis<1>, Cpu{.threads = 3}), message.c_str(),
                           IndexError);
      CHECK(values(to) == values(counting<float>(outer, bins, inner)));
    }
  }
  auto x = zeros<float>(3);
  CHECK_THROWS_AS(scatter_add(x, vector_of({~std::uint64_t{0}}), 1), IndexError);
  scatter_add(x, vector_of({7, -1}), 1, axis<0>, Cpu{.check_data = false});
  CHECK(values(x) == Values{1, 0, 1});
}

TEST_CASE("scatters refuse bad shapes") {
  auto x = zeros<float>(3);
  CHECK_THROWS_WITH_AS(scatter_add(x, zeros<int>(2), ones<float>(3)),
                       doctest::Contains("scatter_add"), ShapeError);
  auto none = zeros<float>(0);
  CHECK_THROWS_AS(scatter_add(none, zeros<int>(2), 1), IndexError);
  CHECK_NOTHROW(scatter_add(none, zeros<int>(0), 1));
  CHECK_THROWS_AS(scatter_add(strided_view(x.data(), shape(3), {0}), zeros<int>(2), 1), ShapeError);
  CHECK(values(x) == Values{0, 0, 0});
}

TEST_CASE("bincount") {
  const auto labels = tensor<int>({{1, 3, 1}, {0, 1, 3}});
  static_assert(std::same_as<decltype(bincount(labels, dim<5>)), Tensor<index_t, 5>>);
  CHECK(values(bincount(labels, 5)) == Values{1, 3, 0, 2, 0});
  CHECK(values(bincount(labels, 4, vector_of<float>({0.5, 2, 8}))) == Values{0.5, 10.5, 0, 10});
  CHECK(values(bincount(labels > 0, 2, Cpu{.threads = 1})) == Values{1, 5});
  CHECK(values(bincount(zeros<int>(300), 1, ones<std::uint8_t>(300))) == Values{300});
  CHECK(values(bincount(zeros<int>(0), 2)) == Values{0, 0});
  CHECK(bincount(zeros<int>(0), 0).size() == 0);
  CHECK_THROWS_WITH_AS((void)bincount(vector_of({0, -1}), 3),
                       "bincount: index -1 at (1) is out of range for axis 0, whose extent is 3; a "
                       "bin does not count from the end",
                       IndexError);
  CHECK_THROWS_AS((void)bincount(labels, 3), IndexError);
  CHECK_THROWS_AS((void)bincount(labels, -1), ValueError);
  CHECK_THROWS_AS((void)bincount(labels, 4, ones<float>(2)), ShapeError);
}

TEST_CASE("take with indices for several axes") {
  Random random(5);
  for (int trial = 0; trial != 12; ++trial) {
    const Array table = whole_numbers(random, type_of<float>, {4, 1 + trial % 5, 3}, 0, 1000);
    const index_t width = table.extents()[1];
    const Array rows = whole_numbers(random, type_of<int>, {37, 1}, -4, 4);
    const Array columns = whole_numbers(random, type_of<int>, {2}, -width, width);
    const auto x = table.view<float, 3>();
    std::vector<Real> wanted;
    for (const Real row : rows.read()) {
      for (const Real column : columns.read()) {
        for (index_t k = 0; k != 3; ++k) {
          wanted.push_back(x((static_cast<index_t>(row) + 4) % 4,
                             (static_cast<index_t>(column) + width) % width, k));
        }
      }
    }
    const std::tuple at{rows.view<int, 2>(), columns.view<int, 1>()};
    CHECK(take(x, at).shape() == shape(37, 2, 3));
    CHECK(values(take(x, at)) == Values(wanted));
    CHECK(values(take(sqrt(x * x + 0.F), at)) == Values(wanted));
  }
}

TEST_CASE("take with a tuple checks each axis, and may overwrite its source") {
  auto x = counting<float>(2, 3);
  const auto at = vector_of({1, 0, 1});
  CHECK(values(take(x, std::tuple{at, -1})) == Values{5, 2, 5});
  CHECK_THROWS_WITH_AS((void)eval(take(x, std::tuple{at, 3})),
                       "take: index 3 at () is out of range for axis 1, whose extent is 3",
                       IndexError);
  CHECK_THROWS_WITH_AS((void)take(x, std::tuple{at, vector_of({0, 1})}), doctest::Contains("take"),
                       ShapeError);
  CHECK_THROWS_AS((void)take(zeros<float>(2, 0), std::tuple{at, 0}), IndexError);
  CHECK(eval(take(zeros<float>(2, 0), std::tuple{zeros<int>(0), zeros<int>(0)})).size() == 0);
  const auto columns = vector_of({2, 0, 0});
  x(1) = take(x, std::tie(at, columns));
  CHECK(values(x) == Values{0, 1, 2, 5, 0, 3});
}

}  // namespace
}  // namespace weft::test
