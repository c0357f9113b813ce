// Gathers, put_along and allclose, as NumPy has them.
#include <cstdint>
#include <limits>
#include <string>

#include <doctest/doctest.h>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

#include "npy/folder.hpp"
#include "support/trials.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

/// Writes the operands and the results of one trial, under names that start with `stem`.
template <element T, element Index, int Axis>
void record_trial(Random& random, const std::string& stem, const Indices& extents,
                  const Indices& index_extents) {
  const auto extent = static_cast<Real>(extents[Axis]);
  const auto make = [&](Type type, const Indices& its_extents, Real low, Real high) {
    return random_array(random, type, its_extents, random_layout(random, 3), low, high);
  };
  const Array array = make(type_of<T>, extents, 0, 100);
  const Array index_array =
      make(type_of<Index>, index_extents, std::is_signed_v<Index> ? -extent - 0.9L : 0, extent);
  const Array value_array = make(type_of<T>, index_extents, 0, 100);
  const auto x = array.view<T, 3>();
  const auto indices = index_array.view<Index, 3>();
  save_npy(stem + "x.npy", x);
  save_npy(stem + "indices.npy", indices);
  save_npy(stem + "values.npy", value_array.view<T, 3>());
  save_npy(stem + "take.npy", take(x, indices(0), axis<Axis>));
  save_npy(stem + "take_along.npy", take_along(x, indices, axis<Axis>));
  put_along(x, indices, value_array.view<T, 3>(), axis<Axis>, {.threads = 3});
  save_npy(stem + "put_along.npy", x);
  CHECK(array.canaries_live());
}

template <element T, element Index, int Axis>
void record_trials(const Folder& folder) {
  Random random(Axis);
  int count = 0;
  for (const Indices& extents : {Indices{1, 1, 1}, {3, 9, 2}, {33, 2, 41}, {40, 37, 35}}) {
    Indices longer = extents;
    longer[Axis] += 3;
    Indices broadcast = longer;
    broadcast[(Axis + 1) % 3] = 1;
    for (const Indices& index_extents : {longer, broadcast}) {
      const std::string name = std::to_string(Axis) + "-" + std::to_string(count++) + "-";
      record_trial<T, Index, Axis>(random, folder / name, extents, index_extents);
    }
  }
}

TEST_CASE("take, take_along and put_along agree with NumPy") {
  const Folder folder;
  record_trials<double, std::int8_t, 0>(folder);
  record_trials<std::uint8_t, std::uint64_t, 1>(folder);
  record_trials<float, std::int32_t, 2>(folder);
  folder.run_numpy("check_gathers", "gathers");
}

TEST_CASE("allclose agrees with NumPy on each pair of some numbers") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const auto numbers = vector_of<double>(
      {0, -0., 1e-8, 2e-8, 1, 1.000009, 1.00002, 1.9, 2, 3, 1e308, -1e308, inf, -inf, inf * 0});
  const index_t n = numbers.size();
  auto verdicts = empty<bool>(3, n, n);
  for (index_t i = 0; i != n; ++i) {
    for (index_t j = 0; j != n; ++j) {
      const auto a = numbers(range(i, i + 1));
      const auto b = numbers(range(j, j + 1));
      verdicts(0, i, j) = allclose(a, b);
      verdicts(1, i, j) = allclose(a, b, 0.5, 0);
      verdicts(2, i, j) = allclose(a, b, 0, 1);
    }
  }
  const Folder folder;
  save_npy(folder / "numbers.npy", numbers);
  save_npy(folder / "verdicts.npy", verdicts);
  folder.run_numpy("check_allclose", "gathers");
}

TEST_CASE("allclose broadcasts, and sees one element that differs") {
  auto x = ones<double>(700, 1001);
  CHECK(allclose(x, x(0)));
  CHECK(allclose(x, 1));
  x(-1, -1) = 1.001;
  CHECK_FALSE(allclose(x, x(0)));
  CHECK(allclose(empty<double>(0, 1001), x(0)));
  CHECK_THROWS_AS((void)allclose(x, x(all, 0)), ShapeError);
}

}  // namespace
}  // namespace weft::test
