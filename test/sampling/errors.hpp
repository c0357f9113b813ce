// How the tests of samplers provoke and read an error.
#pragma once

#include <limits>
#include <string>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "sampling/reference.hpp"

namespace weft::test {

inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float inf = std::numeric_limits<float>::infinity();

/// The message with which `build` refuses, which must leave the generator as it was.
template <class Error = ValueError, class Build>
std::string refusal(const Build& build) {
  Generator gen(1);
  try {
    build(gen);
  } catch (const Error& error) {
    CHECK(gen == Generator(1));
    return error.what();
  }
  return "no error";
}

/// The message with which assigning `node` fails, which must leave the destination as it was.
template <class E>
std::string failure(const E& node) {
  using T = typename E::value_type;
  auto out = ones<T>(node.shape());
  try {
    assign(out, node, Cpu{.threads = 3});
  } catch (const ValueError& error) {
    CHECK(mismatches(out, [](index_t) { return T{1}; }) == 0);
    return error.what();
  }
  return "no error";
}

/// A large tensor of `good`, with `bad` in two places, of which the first is (200, 1001).
template <class T>
auto spoiled(T good, T bad) {
  auto t = full<T>(good, 300, 1003);
  t(200, 1001) = t(299, 5) = bad;
  return t;
}

}  // namespace weft::test
