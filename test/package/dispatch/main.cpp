// `dispatched LEVEL` checks that its kernels run at that level, and all else at SSE2. Without LEVEL
// it takes the one that the kernels report.
#include <cstdlib>
#include <iostream>

#include "kernels.hpp"

namespace {

int failures = 0;

void expect(bool holds, const char* claim) {
  if (holds) return;
  std::cout << "it is not so that " << claim << '\n';
  ++failures;
}

void check_levels(const std::string& level) {
  expect(app::level_seen_by_inline() == level, "kernels have their own inline functions");
  expect(app::level_of_inline() == "SSE2", "other files get no inline function of theirs");
  expect(app::make_probe()->level() == level, "kernels have their own vtables");
  expect(std::make_unique<app::Probe>()->level() == "SSE2", "other files get no vtable of theirs");
  const app::Vector x = weft::ones<float>(1000);
  expect(app::plan_of_sum(x).find(level) != std::string::npos, "weft runs at that level");
  expect(app::total(x) == std::pair(level, 1000.0), "an explicit instance is dispatched");
  expect(app::journal() == std::vector{level}, "only that level's constructors ran, and once");
  expect(app::from_table(99) == 9801, "a global is constructed");
  expect(std::make_unique<app::Table>()->at(99) == 9801, "a virtual function is dispatched");
  expect(app::table_reader == app::from_table, "a function has one address");
}

void check_calls() {
  constexpr int rows = 300;
  constexpr int columns = 701;
  const auto b = eval(reshape(weft::arange<float>(rows * columns), rows, columns));
  const auto result = app::triad(b, b(weft::all, weft::range({}, {}, -1)));
  bool is_right = true;
  for (int i = 0; i != rows; ++i) {
    for (int j = 0; j != columns; ++j) is_right &= result(j, i) == b(i, j) + 3 * b(i, -1 - j);
  }
  expect(is_right, "the values are right");

  bool is_caught = false;
  try {
    (void)app::triad({}, {});
  } catch (const app::Refusal&) {
    is_caught = true;
  }
  expect(is_caught, "an exception reaches the caller");
  expect(app::calls == 12 && app::calls_on_thread == 2, "the program has one of each variable");
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string level = count > 1 ? arguments[1] : app::level_seen_by_inline();
  check_levels(level);
  check_calls();
  std::cout << level << '\n';
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return EXIT_FAILURE;
}
