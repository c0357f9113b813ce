// Extent 0. Each elementwise operation, reduction and gather has that case in its own suite too.
#include <cstdint>
#include <map>
#include <string>

#include <doctest/doctest.h>

#include <weft/npy.hpp>

#include "catalogue/catalogue.hpp"
#include "npy/folder.hpp"

namespace weft::test {
namespace {

using Outcomes = std::map<std::string, std::string>;

/// The extents and the elements of the result, or else the kind of error.
std::string outcome_of(const Statement& statement, const Indices& extents) {
  const Array x = statement.operand(extents);
  try {
    const Array out = statement.destination(x);
    // The third call would reuse a plan.
    for (int call = 0; call != 3; ++call) statement.run(out, x, {.threads = 3});
    if (statement.explain != nullptr) {
      CHECK((statement.explain(out, x, {}).kernels == 0) == (out.size() == 0));
    }
    return detail::shape_text(out.extents()) + (out.size() == 0 ? "" : text(values_of(out)));
  } catch (const ShapeError&) {
    return "ShapeError";
  } catch (const ValueError&) {
    return "ValueError";
  }
}

/// A statement that is not listed has the shape of its operand.
void check_outcomes(const Indices& extents, const Outcomes& special) {
  for (const Statement& statement : catalogue()) {
    INFO(statement.name);
    const auto listed = special.find(statement.name);
    CHECK(outcome_of(statement, extents) ==
          (listed == special.end() ? detail::shape_text(extents) : listed->second));
  }
}

TEST_CASE("every kind of statement on no rows") {
  check_outcomes({0, 2}, {{"row sums", "(0, 1)"},
                          {"sums across a seam", "(0, 1)"},
                          {"column sums", "(1, 2){0, 0}"},
                          {"total", "(1, 1){0}"},
                          {"argmax", "(0, 1)"},
                          {"truncated draws", "(0, 1)"},
                          {"pairs", "(0, 0)"}});
}

TEST_CASE("every kind of statement on no columns") {
  check_outcomes({2, 0}, {{"row sums", "(2, 1){0, 0}"},
                          {"sums across a seam", "(2, 1){0, 0}"},
                          {"column sums", "(1, 0)"},
                          {"total", "(1, 1){0}"},
                          {"argmax", "ShapeError"},
                          {"pairs", "(2, 2){0, 0, 0, 0}"},
                          {"Dirichlet entropy", "ValueError"},
                          {"truncated draws", "ValueError"},
                          {"draws with replacement", "ValueError"},
                          {"draws without replacement", "ValueError"}});
}

TEST_CASE("every kind of statement on neither") {
  check_outcomes({0, 0}, {{"row sums", "(0, 1)"},
                          {"sums across a seam", "(0, 1)"},
                          {"column sums", "(1, 0)"},
                          {"total", "(1, 1){0}"},
                          {"argmax", "ShapeError"},
                          {"truncated draws", "(0, 1)"}});
}

TEST_CASE("an empty view needs no memory, however long its other axes are") {
  constexpr index_t huge = index_t{1} << 40;
  const auto nothing = view(static_cast<float*>(nullptr), huge, 0);
  CHECK(eval(nothing).shape() == shape(huge, 0));
  CHECK(nothing(range(5, {}, 2)).shape() == shape(huge / 2 - 2, 0));
  CHECK(nothing(-1).shape() == shape(0));
  CHECK_THROWS_AS(nothing(0, 0), IndexError);
  CHECK(reshape(transpose(nothing), 0, 7).shape() == shape(0, 7));
  CHECK(sum(nothing).item() == 0);
  CHECK(text(nothing) == "[]");
  const Folder folder;
  save_npy(folder / "a.npy", transpose(nothing));
  CHECK(load_npy<float, dyn, dyn>(folder / "a.npy").shape() == shape(0, huge));
}

TEST_CASE("a static extent of 0") {
  Tensor<int, 0, 3> none;
  none += tensor<int>({1, 2, 3});
  static_assert(has_extents<decltype(eval(none + 1)), 0, 3>);
  CHECK(eval(none + 1).size() == 0);
  CHECK(values(sum(none, axis<0>) + 1) == Values{1, 1, 1});
}

TEST_CASE("an empty random node takes its stream, and its scalars are checked") {
  Generator generator(1);
  CHECK(eval(uniform(generator, shape(0))).size() == 0);
  CHECK(generator.position() == 1);
  CHECK_THROWS_AS(bernoulli(generator, 2, shape(0)), ValueError);
  CHECK(arange<int>(3, 3).size() == 0);
  CHECK(linspace<float>(0, 1, 0).size() == 0);
}

TEST_CASE("the parameters that quantize nothing are those of zeros") {
  const auto [scale, zero_point] = choose_qparams<std::uint8_t>(empty<float>(2, 0), axis<1>);
  CHECK(values(scale) == Values{1, 1});
  CHECK(values(zero_point) == Values{0, 0});
}

}  // namespace
}  // namespace weft::test
