// Reducers whose neutral element is absent or NaN, at the ends of rows.
#include <doctest/doctest.h>

#include "nest/support.hpp"
#include "reductions/own_reducers.hpp"

namespace weft::test {
namespace {

TEST_CASE("a nest gives a user's reduction each element once") {
  for (const index_t length : lengths) {
    CAPTURE(length);
    const auto x = guarded<int>(shape(5, length), -99, 99);
    const auto along = reduce(PlusOne{}, -1, x.view, last);
    const auto across = reduce(PlusOne{}, -1, x.view, first);
    CHECK(explain(along).route == Route::nest);
    CHECK(wrong_rows(eval(along), PlusOne{}, -1, x.view) == 0);
    CHECK(wrong_rows(eval(across), PlusOne{}, -1, transpose(x.view)) == 0);
    const auto triples = guarded<bool>(shape(length, dim<3>), 0, 2);
    CHECK(wrong_rows(eval(reduce(Agree{}, true, triples.view, last)), Agree{}, true,
                     triples.view) == 0);
  }
}

TEST_CASE("a nest passes over NaN") {
  for (const index_t length : lengths) {
    CAPTURE(length);
    const auto x = guarded(shape(5, length));
    assign(x.view, where(x.view > 0, not_a_number, x.view));
    const auto largest = nanmax(x.view, last);
    CHECK(explain(largest).route == Route::nest);
    const auto found = eval(largest);
    for (index_t i = 0; i != 5; ++i) {
      float expected = x.view(i, 0);
      for (index_t j = 1; j != length; ++j) expected = std::fmax(expected, x.view(i, j));
      CHECK((std::isnan(expected) ? std::isnan(found(i)) : found(i) == expected));
    }
  }
}

}  // namespace
}  // namespace weft::test
