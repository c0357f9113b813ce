// Each request for memory fails in turn. The call then throws `std::bad_alloc` and changes nothing,
// or else gives its whole result; nothing leaks, and the next call is right.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <sstream>
#include <string>
#include <thread>

#include <doctest/doctest.h>

#include <weft/npy.hpp>

#include "catalogue/catalogue.hpp"
#include "heap.hpp"
#include "npy/folder.hpp"

namespace weft::test {
namespace {

/// Runs `scenario` with a shortage at each of its requests, for that request alone and for good.
/// Each run has a new thread, which starts without kept plans and frees them as it ends.
/// Returns whether it made any request.
bool fail_each_request(const std::string& name, const std::function<void(Shortage&)>& scenario) {
  int failures = 0;
  for (const bool lasts : {false, true}) {
    for (std::ptrdiff_t granted = 0;; ++granted) {
      const auto place = name + ", after " + std::to_string(granted) + (lasts ? " for good" : "");
      Shortage shortage(granted, lasts);
      const HeapWatch heap;
      std::thread([&] {
        INFO(place);
        CHECK_NOTHROW(scenario(shortage));
      }).join();
      const std::ptrdiff_t leaked = heap.live_blocks();
      INFO(place);
      CHECK(leaked == 0);
      if (!shortage.has_struck()) break;
      ++failures;
    }
  }
  return failures != 0;
}

/// The same for a call that gives text, which must be whole if it comes at all.
void check_text_is_whole(const std::string& name, const std::function<std::string()>& call) {
  std::string expected;
  std::thread([&] { expected = call(); }).join();
  const auto scenario = [&](Shortage& shortage) {
    std::string given;
    if (shortage.survived_by([&] { given = call(); })) CHECK(given == expected);
  };
  CHECK(fail_each_request(name, scenario));
}

/// The message of the error that `action` throws.
template <std::invocable Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  FAIL_CHECK("nothing was thrown");
  return "";
}

/// Three calls: one that is planned, one whose plan is kept, and one that reuses it.
bool check_statement(const Statement& statement, const Indices& extents) {
  const Array x = statement.operand(extents);
  const Values expected = statement.result(x);
  return fail_each_request(statement.name, [&](Shortage& shortage) {
    for (int call = 0; call != 3; ++call) {
      const Array out = statement.destination(x);
      if (!shortage.survived_by([&] { statement.run(out, x, {}); })) {
        CHECK((statement.writes_in_pieces ? out.canaries_live() : is_untouched(out)));
        statement.run(out, x, {});
      }
      CHECK(values_of(out) == expected);
    }
  });
}

TEST_CASE("every kind of statement") {
  const auto allocates = [](const Statement& each) { return check_statement(each, {2, 9}); };
  // A few plans ask for nothing, and so do most nests.
  constexpr index_t thirds = WEFT_NEST ? 1 : 2;
  CHECK(std::ranges::count_if(catalogue(), allocates) > std::ssize(catalogue()) * thirds / 3);
}

TEST_CASE("statements whose scratch is too large for the stack") {
  for (const char* name : {"hoisted", "column sums", "gather", "overlap", "scatter", "row sorts"}) {
    CHECK(check_statement(statement_named(name), {2, 2100}));
  }
}

TEST_CASE("a user's function that allocates on the workers") {
  const auto x = counting<int>(20'000);
  const auto copy = [](int i) { return i % 4000 == 0 ? tensor<int>({i, i})(1) : i; };
  const auto tree = elementwise(copy, x);
  REQUIRE(explain(tree, Cpu{.threads = 3}).threads == 3);
  const auto scenario = [&](Shortage& shortage) {
    auto out = vector_of({7});
    if (!shortage.survived_by([&] { out = eval(tree, Cpu{.threads = 3}); })) {
      CHECK(values(out) == Values{7});
      out = eval(tree, Cpu{.threads = 3});
    }
    CHECK(values(out) == values(x));
  };
  CHECK(fail_each_request("workers", scenario));
}

TEST_CASE("a tensor that takes a new shape, or a copy") {
  const auto source = counting<int>(2, 3);
  const auto scenario = [&](Shortage& shortage) {
    auto copy = ones<int>(1, 1);
    auto turned = source;
    const bool is_copied = shortage.survived_by([&] { copy = source; });
    const bool is_turned = shortage.survived_by([&] { turned = transpose(turned); });
    CHECK(values(copy) == (is_copied ? values(source) : Values{1}));
    CHECK(values(turned) == (is_turned ? Values{0, 3, 1, 4, 2, 5} : values(source)));
    CHECK(turned.shape() == (is_turned ? shape(3, 2) : shape(2, 3)));
  };
  CHECK(fail_each_request("tensors", scenario));
}

TEST_CASE("a failed check gives its whole message, and writes nothing") {
  for (const Statement& statement : catalogue()) {
    if (!statement.checks_data) continue;
    const Array x = statement.operand({3, 5});
    const Array out = statement.destination(x);
    x.view<float, 2>()(1, 2) = bad_element;
    check_text_is_whole(statement.name,
                        [&] { return error_of([&] { statement.run(out, x, {}); }); });
    CHECK(is_untouched(out));
  }
}

TEST_CASE("other text is whole too") {
  // These numbers are too long to fit inside a string.
  const auto thirds = vector_of({-1e-100 / 3, -1e100 / 3});
  check_text_is_whole("printing", [&] {
    std::ostringstream out;
    out.exceptions(std::ios::badbit);
    out.precision(17);
    out << thirds;
    return out.str();
  });
  const Statement& hoisted = statement_named("hoisted");
  const Array x = hoisted.operand({3, 5});
  check_text_is_whole("explain", [&] { return hoisted.explain(x, x, {}).description; });
  check_text_is_whole("shapes", [] { return error_of([] { shape(2, -1); }); });
}

std::ptrdiff_t open_files() {
  return std::distance(std::filesystem::directory_iterator("/dev/fd"), {});
}

TEST_CASE("saving and loading leave no file behind, and none open") {
  const Folder folder;
  const auto path = folder / "a.npy";
  const auto x = counting<int>(3, 2);
  const std::ptrdiff_t open_before = open_files();
  const auto scenario = [&](Shortage& shortage) {
    write_file(path, "old");
    if (!shortage.survived_by([&] { save_npy(path, transpose(x)); })) {
      CHECK(read_file(path) == "old");
      save_npy(path, transpose(x));
    }
    auto loaded = zeros<double>(1, 1);
    const bool is_loaded = shortage.survived_by([&] { loaded = load_npy<double, dyn, dyn>(path); });
    CHECK(values(loaded) == (is_loaded ? Values{0, 2, 4, 1, 3, 5} : Values{0}));
    CHECK(folder.count() == 1);
    CHECK(open_files() == open_before);
  };
  CHECK(fail_each_request("npy", scenario));
}

}  // namespace
}  // namespace weft::test
