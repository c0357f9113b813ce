// Evaluating an expression into a new tensor, sharing a part of it, and seeing how it would run.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>

#include <weft/tensor.hpp>

namespace weft {

/// A new tensor with the values of `e`, and with its static extents.
template <expression E>
[[nodiscard]] auto eval(const E& e, const Cpu& executor = {}) {
  auto result = detail::new_tensor<typename E::value_type>(e.shape());
  detail::write_node(detail::node_of(result), detail::node_of(e), executor, true);
  return result;
}

/// `body(v)`, where `v` has the values of `e`. They are computed once, however often `v` is read.
template <expression E, class Body>
[[nodiscard]] auto let(const E& e, Body&& body) {
  const auto values = detail::reusable(e, true);
  return std::forward<Body>(body)(values);
}

/// How `eval(e, executor)` would run. Nothing is evaluated.
template <expression E>
[[nodiscard]] Plan explain(const E& e, const Cpu& executor = {}) {
  const detail::Stored<typename E::value_type, typename E::shape_type> unallocated{
      {}, nullptr, e.shape(), detail::dense_strides(e.shape())};
  const detail::Assignment statement = detail::assignment_of(unallocated, detail::node_of(e), true);
  return detail::describe({&statement, 1}, executor);
}

/// How `fuse` would run these stores; an executor may follow them.
template <detail::any_store First, class... Rest>
  requires((detail::any_store<Rest> || std::same_as<Rest, Cpu>) && ...)
[[nodiscard]] Plan explain(const First& first, const Rest&... rest) {
  std::array<detail::Assignment, 1 + sizeof...(Rest)> statements{};
  std::size_t count = 0;
  Cpu executor;
  const auto take = [&]<class Argument>(const Argument& argument) {
    if constexpr (detail::any_store<Argument>) {
      statements[count++] = detail::assignment_of(argument.target, argument.source);
    } else {
      executor = argument;
    }
  };
  (take(first), ..., take(rest));
  return detail::describe({statements.data(), count}, executor);
}

}  // namespace weft
