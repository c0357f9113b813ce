// Every conversion between two element types, and every promotion.
#include <optional>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

template <element To>
struct CastTo {
  template <expression E>
  auto operator()(const E& x) const {
    return cast<To>(x);
  }
};

template <class... To>
void check_casts(Types<To...> /*targets*/) {
  (check_unary("cast", Elements{}, CastTo<To>{}, {.to = type_of<To>}), ...);
}

TEST_CASE("casts wrap integers, saturate floats and round once") { check_casts(Elements{}); }

template <class A, class B>
constexpr std::optional<Type> promoted_type() {
  using Common = detail::promoted_t<View<A>, View<B>>;
  if constexpr (element<Common>) return type_of<Common>;
  return std::nullopt;
}

void check_promotion(Type a, Type b, std::optional<Type> actual) {
  INFO(doctest::String(a.name()), " with ", doctest::String(b.name()));
  CHECK((actual == promote(a, b)));
}

template <class A, class... B>
void check_promotions_of(Types<B...> /*others*/) {
  (check_promotion(type_of<A>, type_of<B>, promoted_type<A, B>()), ...);
}

TEST_CASE("two tensors promote by the lattice") {
  []<class... T>(Types<T...> types) { (check_promotions_of<T>(types), ...); }(Elements{});
}

}  // namespace
}  // namespace weft::test
