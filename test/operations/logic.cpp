// Comparisons and the operations on bits and truth values, against a plain loop.
#include <functional>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

TEST_CASE("comparisons") {
  check_binary<U16>("==", Elements{}, std::equal_to{}, predicate(std::equal_to{}));
  check_binary<bool>("!=", Elements{}, std::not_equal_to{}, predicate(std::not_equal_to{}));
  check_binary<I8>("<", Elements{}, std::less{}, predicate(std::less{}));
  check_binary<U64>("<=", Elements{}, std::less_equal{}, predicate(std::less_equal{}));
  check_binary<float>(">", Elements{}, std::greater{}, predicate(std::greater{}));
  check_binary<double>(">=", Elements{}, std::greater_equal{}, predicate(std::greater_equal{}));
}

TEST_CASE("integers compare by value, whatever their types") {
  check_one<U64, I64>("==", std::equal_to{}, predicate(std::equal_to{}));
  check_one<I8, U64>("<", std::less{}, predicate(std::less{}));
  check_one<U64, I32>(">=", std::greater_equal{}, predicate(std::greater_equal{}));
  check_one<U32, I32>(">", std::greater{}, predicate(std::greater{}));
  check_one<U8, Plain<I32>>("!=", std::not_equal_to{}, predicate(std::not_equal_to{}));
  check_one<U64, Plain<I64>>(">", std::greater{}, predicate(std::greater{}));
  check_one<Plain<U64>, I16>("<=", std::less_equal{}, predicate(std::less_equal{}));
  check_one<bool, Plain<I64>>("<", std::less{}, predicate(std::less{}));
}

TEST_CASE("anything but zero is true") {
  const Model both = predicate([](auto a, auto b) { return a != 0 && b != 0; });
  const Model either = predicate([](auto a, auto b) { return a != 0 || b != 0; });
  check_binary<bool>("&&", Elements{}, std::logical_and{}, both);
  check_binary<float>("||", Elements{}, std::logical_or{}, either);
  check_one<double, U8>("&&", std::logical_and{}, both);
  check_one<I8, U64>("||", std::logical_or{}, either);
}

TEST_CASE("bits") {
  check_binary<U32>("&", Bits{}, std::bit_and{}, {.integers = std::bit_and{}});
  check_binary<I16>("|", Bits{}, std::bit_or{}, {.integers = std::bit_or{}});
  check_binary<bool>("^", Bits{}, std::bit_xor{}, {.integers = std::bit_xor{}});
}

TEST_CASE("shifts") {
  check_binary<U32>("<<", Integers{}, [](const auto& a, const auto& b) { return a << b; },
                    {.integers = [](Wide a, Wide b) {
                      return b < 0 || b >= 64 ? 0 : wrapping_product(a, Wide{1} << b);
                    }});
  check_binary<I32>(">>", Integers{}, [](const auto& a, const auto& b) { return a >> b; },
                    {.integers = [](Wide a, Wide b) { return a >> (b < 0 || b > 64 ? 64 : b); }});
}

}  // namespace
}  // namespace weft::test
