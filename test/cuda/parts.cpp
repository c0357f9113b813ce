// Statements that run in parts on the GPU, where they differ from the CPU's.
#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("doubles across a seam are stored before they are added, so that they stay in range") {
  const auto x = to_device(tensor<double>({1e308, 1e308}));
  CHECK(sum(concat(x, -x / 2)).item() == 1e308);
}

TEST_CASE("explain counts the copy of a result that overlaps its operand") {
  auto x = to_device(ones<float>(100));
  CHECK(explain(store(x, roll(x, 1, axis<0>))).scratch_bytes == 400);
}

}  // namespace
}  // namespace weft::test
