// Statements that run in blocks of the lines of a scan.
#include <atomic>
#include <stdexcept>
#include <string>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

/// So many rows of so many elements make three blocks.
constexpr index_t block_rows = 150;
constexpr index_t block_columns = 1000;

TEST_CASE("a check of a summary of scans is still made") {
  const auto table = vector_of({10, 20, 30});
  auto x = ones<int>(2, 2);
  const auto tree = take(table, max(cumsum(x), axis<1>));
  CHECK(values(tree) == Values{30, 30});
  x(1, 1) = 2;
  CHECK_THROWS_AS(eval(tree), IndexError);
  const auto p = eval(ones<float>(2, 2) / 2);
  Generator generator(1);
  CHECK(values(bernoulli(generator, max(cumsum(p), axis<1>))) == Values{1, 1});
  CHECK_THROWS_AS(eval(bernoulli(generator, sum(cumsum(p), axis<1>))), ValueError);
}

TEST_CASE("a block may have lines of no elements") {
  CHECK(values(sum(cumsum(zeros<int>(5, 0) + 1), axis<1>)) == repeated(0, 5));
}

TEST_CASE("blocks do not repeat a function that is broadcast below a lazy slice") {
  std::atomic<index_t> calls = 0;
  const auto x = ones<float>(block_rows, block_columns);
  const auto row = elementwise([&calls](float v) { return ++calls, v; }, x(0));
  const auto result = eval((row + x)(range({}, {}, -1)) + cumsum(x));
  CHECK(result(-1, -1) == block_columns + 2);
  CHECK(calls == block_columns);
}

TEST_CASE("a scan that a gather needs whole is not computed again for a reduction") {
  std::atomic<index_t> calls = 0;
  const auto x = ones<float>(block_rows, block_columns);
  const auto sums = cumsum(elementwise([&calls](float v) { return ++calls, v; }, x));
  const auto result = eval(take(sums, tensor<int>({1}), axis<1>) + max(sums, axis<1>, keepdims));
  CHECK(values(result) == repeated(block_columns + 2, block_rows));
  CHECK(calls == x.size());
}

TEST_CASE("a sum has one value where it feeds a scan and where it is read beside that") {
  Generator generator(1);
  const auto x = eval(uniform<double>(generator, shape(block_rows, block_columns)));
  const auto total = sum(cumsum(x), axis<1>, keepdims);
  const auto tree = cummax(total + 0 * x) - total;
  CHECK(all_of(eval(tree) == 0).item());
  // It is computed once, before the blocks that read it.
  const std::string plan = explain(tree).description;
  CHECK(plan.find("end of a block") < plan.find("pass: cummax"));
}

TEST_CASE("a scan that is read in several ways, or spelled twice, runs once") {
  const auto passes = [](const auto& tree) {
    const std::string plan = explain(tree).description;
    return plan.find("pass: cumsum") == plan.rfind("pass: cumsum") ? "one" : "several";
  };
  const auto x = ones<float>(block_rows, block_columns);
  const auto y = zeros<float>(block_rows, block_columns);
  CHECK(passes(cumsum(x) - max(cumsum(x), axis<1>, keepdims)) == std::string("one"));
  CHECK(passes(sum(cumsum(x), axis<0>) - sum(cumsum(x), axis<0>)(0)) == std::string("one"));
  CHECK(passes(cumsum(x) - cumsum(y)) == std::string("several"));
}

TEST_CASE("a function that throws in a later block reaches the caller") {
  auto x = zeros<float>(block_rows, block_columns);
  x(-1, -1) = 1;
  const auto refuse = [](float v) { return v == 0 ? v : throw std::domain_error("not 0"); };
  CHECK_THROWS_AS(eval(cumsum(elementwise(refuse, x)) + x, Cpu{.threads = 3}), std::domain_error);
}

}  // namespace
}  // namespace weft::test
