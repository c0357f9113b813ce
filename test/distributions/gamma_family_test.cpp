// Gamma, Beta, Dirichlet and Poisson. test/accuracy has their hard parameters.
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include <weft/npy.hpp>

#include "npy/folder.hpp"
#include "support.hpp"

namespace weft::test {
namespace {

using Reals = std::vector<double>;
using Wide = Rows<double>;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// Checks each value of `e`, relative to the larger of 1 and what is expected.
template <expression E>
void check_reals(const E& e, const Reals& expected, double tolerance = 1e-13) {
  const auto values = elements(eval(e));
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i != values.size(); ++i) {
    const double value = values[i];
    const double room = std::isinf(expected[i]) ? 0 : std::max(1.0, std::abs(expected[i]));
    if (value == expected[i] || std::abs(value - expected[i]) <= tolerance * room) continue;
    if (std::isnan(value) && std::isnan(expected[i])) continue;
    FAIL_CHECK("element ", i, " is ", value, ", not ", expected[i]);
    return;
  }
}

Wide row_of(const Reals& values) { return rows_of(values); }

/// From 0.05 to 150.
Wide positives(index_t rows, index_t columns, unsigned seed) {
  return exp(cast<double>(noise(rows, columns, -3, 5, seed)));
}

TEST_CASE("the gamma family agrees with SciPy") {
  const Folder folder;
  const Wide a = positives(5, 67, 1);
  const Wide b = positives(5, 67, 2);
  const Wide c = positives(5, 67, 3);
  const Wide d = positives(5, 67, 4);
  const Wide x = cast<double>(noise(5, 67, 0.001F, 0.999F, 5));
  save_npy(folder / "given.npy", Wide(concat(a, b, c, d, x)));
  const std::string command = "'" WEFT_TEST_PYTHON "' '" WEFT_TEST_DIR
                              "/distributions/gamma_family.py' '" +
                              (folder / "").string() + "'";
  REQUIRE(std::system(command.c_str()) == 0);
  const auto check = [&](const std::string& name, const auto& e) {
    CAPTURE(name);
    check_reals(e, elements(load_npy<double, dyn>(folder / (name + ".npy"))), 1e-9);
  };
  check("gamma_log_prob", Gamma(a, b).log_prob(x));
  check("gamma_entropy", Gamma(a, b).entropy());
  check("gamma_cross_entropy", cross_entropy(Gamma(a, b), Gamma(c, d)));
  check("beta_log_prob", Beta(a, b).log_prob(x));
  check("beta_entropy", Beta(a, b).entropy());
  check("beta_kl", kl_divergence(Beta(a, b), Beta(c, d)));
  check("dirichlet_log_prob", Dirichlet(a).log_prob(Wide(softmax(x))));
  check("dirichlet_entropy", Dirichlet(a).entropy());
  check("dirichlet_pairs", kl_divergence(Dirichlet(a(all, newaxis)), Dirichlet(c)));
  check("poisson_log_prob", Poisson(a).log_prob(Wide(floor(b))));
  check("poisson_kl", kl_divergence(Poisson(a), Poisson(c)));
}

TEST_CASE("densities have their limits at the ends of the support, and are -inf beyond") {
  const Wide shapes = row_of({0.5, 1, 2});
  const auto at = [&](double x) { return row_of({x, x, x}); };
  const Wide three = at(3);
  const Reals limits{endless, std::log(3), -endless};
  const Reals outside(3, -endless);
  for (const double zero : {0.0, -0.0}) {
    check_reals(Gamma(shapes, three).log_prob(at(zero)), limits);
    check_reals(Beta(shapes, three).log_prob(at(zero)), limits);
  }
  check_reals(Beta(three, shapes).log_prob(at(1)), limits);
  for (const double x : {-1e-300, -2.0, -endless, endless}) {
    check_reals(Gamma(shapes, three).log_prob(at(x)), outside);
    check_reals(Beta(shapes, three).log_prob(at(x)), outside);
  }
  check_reals(Beta(three, shapes).log_prob(at(1.5)), outside);
  check_reals(Gamma(shapes, three).log_prob(at(no_number)), Reals(3, no_number));
  check_reals(Beta(shapes, three).log_prob(at(no_number)), Reals(3, no_number));
  // The product of the rate and x underflows.
  check_reals(Gamma(at(2), at(1e-200)).log_prob(at(1e-200)), Reals(3, -600 * std::numbers::ln10));
}

TEST_CASE("a Poisson has only counts, and at rate 0 only 0") {
  const Wide x = row_of({0, 1, 3, -1, 0.5, endless, -endless, no_number});
  Reals expected(8, -endless);
  expected[0] = 0;
  check_reals(Poisson(row_of({0})).log_prob(x), expected, 0);
  expected[0] = -2;
  expected[1] = std::numbers::ln2 - 2;
  expected[2] = std::log(8. / 6) - 2;
  check_reals(Poisson(row_of({2})).log_prob(x), expected);
  check_reals(kl_divergence(Poisson(row_of({0, 0, 2})), Poisson(row_of({0, 3, 0}))),
              {0, 3, endless}, 0);
  // A count keeps the digits that the rate's type lacks.
  check_reals(Poisson(1e9F).log_prob(tensor<index_t>({1'000'100'001})), {-16.280555}, 1e-6);
}

TEST_CASE("a Dirichlet takes points within 1e-4 of the simplex") {
  const auto density = [](const Reals& a, const Reals& x) {
    return Dirichlet(row_of(a)).log_prob(row_of(x));
  };
  const double inside = std::log(60 * 0.3 * 0.25);
  check_reals(density({1, 2, 3}, {0.2, 0.3, 0.5}), {inside});
  check_reals(density({1, 2, 3}, {0.200018, 0.300027, 0.500045}), {inside});
  check_reals(density({1, 2, 3}, {0.2, 0.3, 0.5002}), {-endless});
  check_reals(density({1, 2, 3}, {0, 0, 0}), {-endless});
  check_reals(density({1, 2, 3}, {-0.1, 0.6, 0.5}), {-endless});
  check_reals(density({1, 2, 3}, {endless, 0.5, 0.5}), {-endless});
  check_reals(density({1, 2, 3}, {no_number, 0.5, 0.5}), {no_number});
  check_reals(density({1, 2, 3}, {0, 0.5, 0.5}), {std::log(7.5)});
  check_reals(density({1, 2, 3}, {0.5, 0, 0.5}), {-endless});
  check_reals(density({0.5, 2, 3}, {0, 0.5, 0.5}), {endless});
  check_reals(density({0.5, 2, 3}, {0, 0, 1}), {-endless});
  check_reals(density({7}, {1}), {0});
  const auto thirds = tensor<bfloat16>({1.F / 3, 1.F / 3, 1.F / 3});
  check_reals(Dirichlet(ones<float>(3)).log_prob(thirds), {std::numbers::ln2}, 1e-6);
}

TEST_CASE("KL in the gamma family is 0 for equal distributions, and never negative") {
  const Wide a = exp(cast<double>(noise(40, 301, -7, 21)));
  const Wide b = exp(cast<double>(noise(40, 301, -7, 21, 2)));
  const Wide near = a * (1 + 1e-15 * cast<double>(noise(40, 301, -9, 9, 3)));
  const Reals zeros(static_cast<std::size_t>(a.size()));
  check_reals(kl_divergence(Gamma(a, b), Gamma(a, b)), zeros, 0);
  check_reals(kl_divergence(Beta(a, b), Beta(a, b)), zeros, 0);
  check_reals(kl_divergence(Poisson(a), Poisson(a)), zeros, 0);
  const Wide by_columns = transpose(a);
  const auto rows = [](const View<const double, dyn, dyn>& x) { return Dirichlet(x); };
  check_reals(kl_divergence(rows(a), rows(transpose(by_columns))), Reals(40), 0);
  const auto check_tiny = [](const auto& e) {
    for (const double value : elements(eval(e))) REQUIRE((value >= 0 && value < 1e-11));
  };
  check_tiny(kl_divergence(Gamma(a, b), Gamma(near, b)));
  check_tiny(kl_divergence(Beta(a, b), Beta(near, b)));
  check_tiny(kl_divergence(Poisson(a), Poisson(near)));
  check_tiny(kl_divergence(rows(a), rows(near)));
}

TEST_CASE("the gamma family takes scalars, lazy operands and mixed types") {
  const auto x = tensor<float>({1, 2});
  const auto scalar_side = kl_divergence(Gamma(2, 3), Gamma(x + 1, 3));
  static_assert(std::same_as<decltype(scalar_side)::value_type, double>);
  check_reals(scalar_side, {0, std::numbers::ln2 - 1 + std::numbers::egamma});
  const auto narrow = Beta(cast<float16>(x), 1).log_prob(0.25);
  static_assert(std::same_as<decltype(narrow)::value_type, float>);
  check_reals(narrow, {0, -std::numbers::ln2}, 1e-7);
  static_assert(std::same_as<decltype(Gamma(x, 1).log_prob(cast<double>(x)))::value_type, double>);
}

TEST_CASE_TEMPLATE("samples of the gamma family have a finite log_prob", T, float, double) {
  Generator gen(11);
  const auto check_finite = [&gen](const auto& d) {
    const auto drawn = eval(d.sample(gen));
    for (const T value : elements(eval(d.log_prob(drawn)))) REQUIRE(std::isfinite(value));
  };
  for (const T a : {T(1e-20), T(1e-3), T(1), T(3), T(1e9)}) {
    CAPTURE(a);
    const Rows<T> same = rows_of<T>({a, a, a}, 500);
    const Rows<T> mixed = rows_of<T>({T(1e-3), a, T(1e9)}, 500);
    check_finite(Gamma(same, mixed));
    check_finite(Beta(same, mixed));
    check_finite(Dirichlet(same));
    check_finite(Dirichlet(mixed));
    check_finite(Poisson(mixed));
  }
  CHECK(gen.position() == 25);
}

TEST_CASE("samples of the gamma family are those of the samplers") {
  const Rows<> a = noise(9, 33, 0.5F, 40);
  const Rows<> b = noise(9, 33, 0.5F, 40, 2);
  Generator gen(12);
  Generator same = gen;
  CHECK(elements(eval(Gamma(a, b).sample(gen))) == elements(eval(gamma(same, a, a.shape()) / b)));
  CHECK(elements(eval(Beta(a, b).sample(gen))) == elements(eval(beta(same, a, b, a.shape()))));
  CHECK(elements(eval(Poisson(a).sample(gen))) == elements(eval(poisson(same, a, a.shape()))));
}

TEST_CASE("each share of a Dirichlet sample has its beta distribution") {
  Generator gen(13);
  // The first share of (a, 1/2, 1/2) has the distribution function x^a.
  for (const float a : {0.05F, 1.F, 30.F}) {
    CAPTURE(a);
    const Rows<> drawn = Dirichlet(rows_of<float>({a, 0.5F, 0.5F}, 20'000)).sample(gen);
    const auto bins = eval(cast<index_t>(minimum(pow(drawn(all, 0), a) * 20, 19)));
    CHECK(fits(elements(bins), Reals(20, 1)));
  }
  // Nearly all of a row goes to one category, which is chosen in proportion to the concentrations.
  const Rows<> sparse = Dirichlet(rows_of<float>({1e-6F, 2e-6F, 5e-6F}, 20'000)).sample(gen);
  CHECK(fits(elements(eval(argmax(sparse, axis<1>))), {1, 2, 5}));
  // Here a share is normal, with a deviation of 190 of its last places.
  const Rows<> narrow = Dirichlet(rows_of<float>({1e9F, 1e9F}, 20'000)).sample(gen);
  const auto score = (cast<double>(narrow(all, 0)) - 0.5) * std::sqrt(4e9);
  CHECK(fits(elements(eval(cast<index_t>(10 * erfc(score)))), Reals(20, 1)));
}

TEST_CASE("bad parameters of the gamma family are named, and nothing is written") {
  const Wide good = row_of({1, 2, 3});
  Wide out = row_of({7, 7, 7});
  for (const double value : {0.0, -1.0, endless, no_number}) {
    const Wide bad = row_of({1, value, 3});
    const std::string rule = "must be positive and finite";
    check_throws({"Gamma: concentration at (0, 1)", rule},
                 [&] { out = Gamma(bad, good).entropy(); });
    check_throws({"Gamma: rate at (0, 1)", rule}, [&] { out = Gamma(good, bad).log_prob(good); });
    check_throws({"Beta: a at (0, 1)", rule}, [&] { out = Beta(bad, good).log_prob(good); });
    check_throws({"Beta: b at (0, 1)", rule},
                 [&] { out = kl_divergence(Beta(good, good), Beta(good, bad)); });
    check_throws({"Dirichlet: concentration at (0, 1)", rule},
                 [&] { (void)eval(Dirichlet(bad).entropy()); });
    check_throws({"Gamma: rate is", rule}, [&] { Gamma(good, value); });
    if (value == 0) continue;
    check_throws({"Poisson: rate at (0, 1)", "at least 0"},
                 [&] { out = Poisson(bad).log_prob(good); });
    check_throws({"Poisson: rate is"}, [&] { (void)Poisson(value); });
  }
  CHECK(elements(out) == Reals(3, 7));
  Generator gen(1);
  const Rows<> bad = rows_of<float>({1, -2});
  const Rows<> fine = rows_of<float>({1, 2});
  check_throws({"Gamma: concentration", "-2"}, [&] { (void)eval(Gamma(bad, fine).sample(gen)); });
  check_throws({"Beta: b", "-2"}, [&] { (void)eval(Beta(fine, bad).sample(gen)); });
  check_throws({"Dirichlet: concentration", "-2"}, [&] { (void)eval(Dirichlet(bad).sample(gen)); });
  check_throws({"Poisson: rate", "-2"}, [&] { (void)eval(Poisson(bad).sample(gen)); });
}

TEST_CASE("shapes that clash in the gamma family are refused") {
  const Wide one = row_of({1});
  const Wide two = row_of({1, 2});
  const Wide three = row_of({1, 2, 3});
  check_throws<ShapeError>({"Gamma"}, [&] { Gamma(two, three); });
  check_throws<ShapeError>({"Beta"}, [&] { Beta(two, three); });
  check_throws<ShapeError>({"log_prob"}, [&] { (void)Poisson(two).log_prob(three); });
  check_throws<ShapeError>({"kl_divergence"},
                           [&] { (void)kl_divergence(Gamma(two, two), Gamma(three, three)); });
  check_throws<ShapeError>({"log_prob", "categories"}, [&] { (void)Dirichlet(two).log_prob(one); });
  check_throws<ShapeError>({"kl_divergence", "categories"},
                           [&] { (void)kl_divergence(Dirichlet(one), Dirichlet(two)); });
  check_throws({"Dirichlet", "no categories"}, [] { (void)Dirichlet(empty<double>(2, 0)); });
  CHECK(eval(Dirichlet(empty<double>(0, 3)).entropy()).size() == 0);
}

}  // namespace
}  // namespace weft::test
