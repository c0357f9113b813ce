// Views as members and as parameters, and the conversions that a parameter allows.
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/values.hpp"

namespace weft::test {
namespace {

static_assert(std::semiregular<View<const float, dyn, 3>> && std::semiregular<Ref<float, dyn>> &&
              std::is_nothrow_copy_assignable_v<View<const float, dyn>>);
static_assert(std::swappable<View<float, dyn>> && !std::is_copy_assignable_v<View<float, dyn>>);
static_assert(!std::convertible_to<Tensor<float, dyn>, Tensor<int, dyn>> &&
              !std::convertible_to<View<float16, dyn>, Ref<bool, dyn>> &&
              std::convertible_to<Tensor<int, dyn>, Tensor<float, dyn>>);

TEST_CASE("a view is empty until it is rebound, which writes nothing") {
  View<int, dyn, 2> member;
  CHECK(member.shape() == shape(0, 2));
  CHECK(sum(member).item() == 0);

  auto first = ones<int>(1, 2);
  member.rebind(first);
  member.rebind(zeros<int>(2, 2));
  member += 5;
  CHECK(values(member) == Values{5, 5, 5, 5});
  CHECK(values(first) == Values{1, 1});
  CHECK_THROWS_AS(member.rebind(zeros<int>(2, 3)), ShapeError);

  View<int, dyn, 2> other(first);
  std::ranges::swap(member, other);
  CHECK(member.data() == first.data());
  CHECK(other.size() == 4);
}

TEST_CASE("a view of static extents cannot be read before it is bound") {
  View<const int, 2> member;
  member = View<const int, 2>();
  CHECK_THROWS_WITH_AS((void)member(0), "a view of shape (2) has no elements yet; rebind it first",
                       ValueError);
  CHECK_THROWS_AS((void)member.begin(), ValueError);
  CHECK_THROWS_AS((void)eval(member + 1), ValueError);
}

TEST_CASE("assigning to a named view of const elements rebinds it") {
  struct Layer {
    View<const int, dyn> bias;
  };
  const auto table = tensor<int>({{1, 2}, {3, 4}, {5, 6}});
  std::vector<Layer> layers(3);
  for (std::size_t i = 0; i != 3; ++i) layers[i].bias = table(i);
  layers.erase(layers.begin());
  std::swap(layers[0], layers[1]);
  CHECK(values(layers[0].bias) == Values{5, 6});
  CHECK(values(table) == Values{1, 2, 3, 4, 5, 6});
}

const float* data_of(const Ref<float, dyn>& x) { return x.data(); }
float first_of(const Ref<float, dyn>& x) { return x(0); }
float first_of(const Ref<float, dyn, 2>& x) { return -x(0, 0); }

TEST_CASE("a Ref takes stored elements as they lie, and evaluates the rest") {
  auto t = tensor<float>({{1, 2}, {3, 4}});
  CHECK(data_of(t(all, 1)) == &t(0, 1));
  CHECK(first_of(t(1) * 2) == 6);
  CHECK(first_of(t + 1) == -2);
  CHECK(first_of(arange<int>(7, 9)) == 7);
  CHECK(first_of(tensor<double>({0.5})) == 0.5F);
  CHECK_THROWS_AS(first_of(zeros<float>(2, 3)), ShapeError);

  Ref<float, dyn> kept = t(0) + 1;
  t = 0;
  CHECK(values(kept * 2) == Values{4, 6});
  kept = kept + 1;
  const View<const float, dyn> same = kept;
  CHECK(values(same) == Values{3, 4});
}

TEST_CASE("floats become integers by explicit construction, and by assignment") {
  const auto x = tensor<float>({1.5F, -2.5F});
  Tensor<int, dyn> whole(x);
  CHECK(values(whole) == Values{1, -2});
  whole = x * 2;
  CHECK(values(whole) == Values{3, -5});
}

TEST_CASE("extents may stand in braces") {
  const std::size_t rows = 3;
  const Tensor<float, dyn, dyn> t = zeros<float>({rows, 4});
  CHECK(t.shape() == shape(3, 4));
  CHECK(values(ones<int>({2})) == Values{1, 1});
  CHECK(values(full<int>(7, {1, 2})) == Values{7, 7});
  CHECK_THROWS_AS((void)empty<int>({2, -1}), ShapeError);
}

}  // namespace
}  // namespace weft::test
