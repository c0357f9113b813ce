// Every kind of kernel on several threads, and for several callers at once. Under ThreadSanitizer
// these also show that threads share nothing but what they read.
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include "callers.hpp"
#include "catalogue/catalogue.hpp"

namespace weft::test {
namespace {

constexpr Cpu three_threads{.threads = 3};
constexpr index_t columns = 203;

/// The fewest rows for which the statement takes three threads.
index_t rows_to_share(const Statement& statement) {
  constexpr index_t most = 4096;
  if (statement.explain == nullptr) return most / 2;
  for (index_t rows = 32; rows <= most; rows += rows / 2) {
    const Array x(statement.input, {rows, columns});
    if (statement.explain(statement.destination(x), x, three_threads).threads == 3) return rows;
  }
  throw std::logic_error(statement.name + " is not shared among threads");
}

std::string error_of(const Statement& statement, const Array& out, const Array& x,
                     const Cpu& executor) {
  try {
    statement.run(out, x, executor);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("three threads give the bits of one") {
  for (const Statement& statement : catalogue()) {
    if (statement.rounds_by_threads) continue;
    INFO(statement.name);
    const Array x = statement.operand({rows_to_share(statement), columns});
    CHECK(statement.result(x, three_threads) == statement.result(x));
  }
}

TEST_CASE("when checks fail on two workers, the first bad element is named and nothing written") {
  for (const Statement& statement : catalogue()) {
    if (!statement.checks_data) continue;
    INFO(statement.name);
    const index_t rows = rows_to_share(statement);
    const Array x = statement.operand({rows, columns});
    const Array out = statement.destination(x);
    const auto elements = x.view<float, 2>();
    elements(rows / 2, 7) = elements(-1, -1) = bad_element;
    const std::string message = error_of(statement, out, x, three_threads);
    INFO(message);
    const std::string row = std::to_string(rows / 2);
    CHECK((message.find("(" + row + ", 7)") != std::string::npos ||
           message.find("row " + row + " ") != std::string::npos));
    CHECK(is_untouched(out));
  }
}

TEST_CASE("callers repeat every statement at once, by plans that end with their threads") {
  std::vector<Array> operands;
  std::vector<Values> expected;
  for (const Statement& statement : catalogue()) {
    expected.push_back(statement.result(operands.emplace_back(statement.operand({7, 45}))));
  }
  const auto repeats_all = [&](int /*caller*/) {
    bool is_right = true;
    for (std::size_t i = 0; i != expected.size(); ++i) {
      // The first call is noted, the second one planned for keeps, and the third reuses that.
      for (int call = 0; call != 3; ++call) {
        is_right = is_right && catalogue()[i].result(operands[i], {}) == expected[i];
      }
    }
    return is_right;
  };
  CHECK(count_right_callers(4, repeats_all) == 4);
}

}  // namespace
}  // namespace weft::test
