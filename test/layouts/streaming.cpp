// Destinations so large that they are stored past the caches, which takes whole cache lines.
#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

constexpr index_t past_the_caches = index_t{33} << 20U;

bool streams(const Plan& plan) { return plan.description.find("streamed") != std::string::npos; }

/// A matrix with a margin around each row, so that its rows start anywhere in a cache line.
template <element T>
struct Framed {
  static constexpr T canary = 99;

  Framed(index_t rows, index_t columns, index_t before, index_t after)
      : frame(full<T>(canary, rows, before + columns + after)),
        first(before),
        last(before + columns) {}

  [[nodiscard]] View<T, dyn, dyn> inside() { return frame(all, range(first, last)); }

  /// The elements that differ from `expected(row, column)`, or in the margin from the canary.
  template <class Expected>
  [[nodiscard]] index_t count_wrong(Expected expected) const {
    const auto [rows, width] = frame.shape().extents();
    const T* element = frame.data();
    index_t wrong = 0;
    for (index_t i = 0; i != rows; ++i) {
      for (index_t j = 0; j != width; ++j) {
        wrong +=
            *element++ != (j < first || j >= last ? canary : static_cast<T>(expected(i, j - first)))
                ? 1
                : 0;
      }
    }
    return wrong;
  }

  Tensor<T, dyn, dyn> frame;
  index_t first;
  index_t last;
};

template <element T>
void check_outer_sum(index_t columns, index_t before, index_t after, int threads) {
  INFO(columns, " columns, between margins of ", before, " and ", after);
  const index_t rows = past_the_caches / (columns * index_t{sizeof(T)}) + 1;
  Framed<T> out(rows, columns, before, after);
  const auto statement = store(out.inside(), counting<T>(rows, 1) + counting<T>(columns));
  REQUIRE(streams(explain(statement)));
  fuse(Cpu{.threads = threads}, statement);
  CHECK(out.count_wrong([](index_t i, index_t j) { return i + j; }) == 0);
}

TEST_CASE("streamed rows may start and end anywhere in a cache line") {
  check_outer_sum<double>(257, 1, 1, 1);
  check_outer_sum<double>(1024, 0, 0, 2);
  check_outer_sum<double>(100'003, 3, 1, 3);
  check_outer_sum<double>(past_the_caches / 8 + 5, 7, 9, 2);
  check_outer_sum<std::uint8_t>(70'001, 5, 1, 2);
}

TEST_CASE("destinations of several widths and alignments stream in one loop") {
  constexpr index_t rows = 2600;
  constexpr index_t columns = 1031;
  Framed<double> wide(rows, columns, 3, 1);
  Framed<float> middle(rows, columns, 1, 0);
  Framed<std::uint8_t> narrow(rows, columns, 0, 2);
  const auto across = counting<std::int32_t>(columns, rows);
  const auto down = counting<std::int32_t>(rows, 1);
  const auto first = store(wide.inside(), transpose(across));
  const auto second = store(narrow.inside(), down);
  const auto third = store(middle.inside(), transpose(across) - down);
  const Plan plan = explain(first, second, third);
  REQUIRE(streams(plan));
  CHECK(plan.kernels == 1);
  fuse(first, second, third);
  CHECK(wide.count_wrong([](index_t i, index_t j) { return j * rows + i; }) == 0);
  CHECK(narrow.count_wrong([](index_t i, index_t) { return i; }) == 0);
  CHECK(middle.count_wrong([](index_t, index_t j) { return j * rows; }) == 0);
}

TEST_CASE("a streamed destination with an inner extent of 3") {
  constexpr index_t pixels = past_the_caches / 24 + 1;
  Framed<double> out(1, 3 * pixels, 1, 1);
  const auto statement =
      store(reshape(out.inside(), pixels, 3), counting<double>(pixels, 1) + counting<double>(3));
  REQUIRE(streams(explain(statement)));
  fuse(statement);
  CHECK(out.count_wrong([](index_t, index_t j) { return j / 3 + j % 3; }) == 0);
}

}  // namespace
}  // namespace weft::test
