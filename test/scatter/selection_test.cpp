// Selection and searching, against plain loops and the standard library.
#include <algorithm>
#include <cstdint>
#include <map>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("extract and nonzero do what a loop does, in any layout") {
  Random random(11);
  for (const Indices& extents :
       {Indices{1, 1, 1}, {2, 0, 3}, {1, 1, 64}, {3, 5, 9}, {7, 301, 131}}) {
    for (const index_t kinds : {1, 2, 300}) {
      const Array mask = whole_numbers(random, type_of<int>, extents, 0, kinds);
      const Array from = whole_numbers(random, type_of<float>, extents, -999, 999);
      const std::vector<Real> truths = mask.read();
      const std::vector<Real> elements = from.read();
      std::vector<Real> picked;
      std::vector<Real> places;
      for (std::size_t i = 0; i != truths.size(); ++i) {
        if (truths[i] == 0) continue;
        picked.push_back(elements[i]);
        const auto flat = static_cast<index_t>(i);
        for (const index_t index :
             {flat / extents[2] / extents[1], flat / extents[2] % extents[1], flat % extents[2]}) {
          places.push_back(static_cast<Real>(index));
        }
      }
      const Cpu three{.threads = 3};
      CHECK(values(extract(mask.view<int, 3>(), from.view<float, 3>(), three)) == Values(picked));
      CHECK(values(nonzero(mask.view<int, 3>(), three)) == Values(places));
    }
  }
}

TEST_CASE("extract broadcasts, and keeps any type") {
  const auto mask = vector_of({true, false, true});
  CHECK(values(extract(mask, counting<double>(2, 3))) == Values{0, 2, 3, 5});
  CHECK(values(extract(mask, vector_of<float16>({7}))) == Values{7, 7});
  CHECK(values(extract(mask, vector_of({false, true, true}))) == Values{0, 1});
  CHECK_THROWS_WITH_AS((void)extract(mask, counting<double>(2, 2)), doctest::Contains("extract"),
                       ShapeError);
}

TEST_CASE("nonzero of NaN, -0 and rank 0") {
  const auto x = vector_of<float>({0, nan_float, -0.F, 2});
  static_assert(std::same_as<decltype(nonzero(x)), Tensor<index_t, dyn, 1>>);
  CHECK(values(nonzero(x)) == Values{1, 3});
  CHECK(nonzero(tensor<bool>(true)).shape() == shape(1, 0));
  CHECK(nonzero(tensor<bool>(false)).shape() == shape(0, 0));
}

TEST_CASE("searchsorted agrees with the standard bisections") {
  Random random(13);
  for (const index_t size : {0, 1, 2, 3, 8, 77, 1000}) {
    const Array sorted = whole_numbers(random, type_of<std::int16_t>, {size}, -40, 40);
    std::vector<Real> line = sorted.read();
    std::ranges::sort(line);
    sorted.write(line);
    const Array keys = whole_numbers(random, type_of<float>, {3, 101}, -90, 90);
    std::vector<Real> left;
    std::vector<Real> right;
    for (const Real key : keys.read()) {
      left.push_back(static_cast<Real>(std::ranges::lower_bound(line, key / 2) - line.begin()));
      right.push_back(static_cast<Real>(std::ranges::upper_bound(line, key / 2) - line.begin()));
    }
    const auto halves = keys.view<float, 2>() / 2;
    CHECK(values(searchsorted(sorted.view<std::int16_t, 1>(), halves)) == Values(left));
    CHECK(values(searchsorted(sorted.view<std::int16_t, 1>(), halves, Side::right)) ==
          Values(right));
  }
}

TEST_CASE("searchsorted puts NaN last, and takes any operands") {
  const auto sorted = vector_of<float>({-1, 0, infinite_float, nan_float, nan_float});
  auto keys = vector_of<float>({nan_float, infinite_float, -0.F, -infinite_float});
  CHECK(values(searchsorted(sorted, keys)) == Values{3, 2, 1, 0});
  CHECK(values(searchsorted(sorted, keys, Side::right)) == Values{5, 3, 2, 0});
  CHECK(searchsorted(vector_of<bfloat16>({1, 2, 3}), 2.5).item() == 2);
  CHECK(values(searchsorted(vector_of({false, true}), vector_of({true, false}))) == Values{1, 0});
  CHECK(values(searchsorted(cumsum(vector_of<float>({1, 1, 1})), keys)) == Values{3, 3, 0, 0});
  auto x = counting<float>(1000);
  x = searchsorted(x, 999 - x);
  CHECK(values(x) == values(counting<float>(1000)(range({}, {}, -1))));
}

TEST_CASE("the unique functions agree with a map") {
  Random random(17);
  for (const Indices& extents : {Indices{0, 3}, {1, 1}, {4, 5}, {41, 300}}) {
    const Array array = whole_numbers(random, type_of<float>, extents, -8, 8 + extents[1]);
    const std::vector<Real> elements = array.read();
    std::map<Real, std::vector<Real>> places;
    for (std::size_t i = 0; i != elements.size(); ++i)
      places[elements[i]].push_back(static_cast<Real>(i));
    std::vector<Real> keys;
    std::vector<Real> firsts;
    std::vector<Real> counts;
    std::vector<Real> inverse(elements.size());
    for (const auto& [key, own] : places) {
      for (const Real i : own)
        inverse[static_cast<std::size_t>(i)] = static_cast<Real>(keys.size());
      keys.push_back(key);
      firsts.push_back(own.front());
      counts.push_back(static_cast<Real>(own.size()));
    }
    const auto x = array.view<float, 2>();
    const auto found = unique_all(x);
    CHECK(values(found.values) == Values(keys));
    CHECK(values(found.indices) == Values(firsts));
    CHECK(values(found.inverse_indices) == Values(inverse));
    CHECK(found.inverse_indices.shape() == x.shape());
    CHECK(values(found.counts) == Values(counts));
    CHECK(values(unique(x)) == Values(keys));
    CHECK(values(unique_counts(x).counts) == Values(counts));
    CHECK(values(unique_inverse(x).inverse_indices) == Values(inverse));
  }
}

TEST_CASE("only unique joins NaNs, and the two zeros are one value") {
  const auto x = vector_of<float>({nan_float, -0.F, 2, nan_float, 0});
  CHECK(values(unique(x)) == Values{-0.L, 2, not_a_number});
  CHECK(values(unique_values(x)) == Values{-0.L, 2, not_a_number, not_a_number});
  const auto [different, counts] = unique_counts(x);
  CHECK(values(different) == values(unique_values(x)));
  CHECK(values(counts) == Values{2, 1, 1, 1});
  CHECK(values(unique(x > 0)) == Values{0, 1});
}

TEST_CASE("isin") {
  const auto x = vector_of<float>({nan_float, -0.F, 2, 2.5, 9});
  CHECK(values(isin(x, tensor<float>({{9, nan_float}, {0, 2}}))) == Values{0, 1, 1, 0, 1});
  CHECK(values(isin(x, vector_of({2, 3}))) == Values{0, 0, 1, 0, 0});
  CHECK(values(isin(x, zeros<int>(0))) == Values{0, 0, 0, 0, 0});
}

}  // namespace
}  // namespace weft::test
