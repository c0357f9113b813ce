// Runs one tree on random shapes and layouts, in place too and at several thread counts, and
// compares it with plain loops. `--rand-seed=N` gives other trials.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/array.hpp"
#include "support/plain.hpp"

namespace weft::test {

/// What a tree needs of its two operands, which have the same three extents.
struct Needs {
  /// Whether the first and the last extent are equal, so that a transpose fits.
  bool is_square = false;
  /// The axis that the second operand holds indices for.
  std::optional<std::size_t> indexed_axis = std::nullopt;
};

/// A tree with its types erased.
struct Subject {
  Type second_operand;
  Type result;
  plain::Grid (*expect)(const plain::Grid& x, const plain::Grid& y);
  /// Returns false, and writes nothing, if the tree does not have the shape of `out`.
  bool (*run)(const Array& out, const Array& x, const Array& y, const Cpu& executor);
};

void run_trials(const std::string& name, const Subject& subject, const Needs& needs);

/// Tests `Tree{}(x, y)`, for `x` of float and `y` of `Y`.
template <element Y = float, class Tree>
void check_tree(const char* name, Tree /*tree*/, const Needs& needs = {}) {
  using E =
      decltype(Tree{}(std::declval<Array>().view<float, 3>(), std::declval<Array>().view<Y, 3>()));
  using Result = typename E::value_type;
  const auto expect = [](const plain::Grid& x, const plain::Grid& y) { return Tree{}(x, y); };
  const auto run = [](const Array& out, const Array& x, const Array& y, const Cpu& executor) {
    const E tree = Tree{}(x.view<float, 3>(), y.view<Y, 3>());
    const auto destination = out.view<Result, E::rank>();
    if (out.extents().size() != E::rank || tree.shape() != destination.shape()) return false;
    assign(destination, tree, executor);
    return true;
  };
  run_trials(name, {type_of<Y>, type_of<Result>, expect, run}, needs);
}

/// Tests an expression in `x` and `y`; `Needs` may follow it.
#define CHECK_TREE_OF(Y, tree, ...)                                                               \
  check_tree<Y>(                                                                                  \
      #tree, []([[maybe_unused]] const auto& x, [[maybe_unused]] const auto& y) { return tree; }, \
      Needs{__VA_ARGS__})
#define CHECK_TREE(...) CHECK_TREE_OF(float, __VA_ARGS__)

/// A new array of numbers from `low` up to `high`, which integer types truncate.
Array random_array(Random& random, Type type, const Indices& extents, const Layout& layout,
                   Real low, Real high);

}  // namespace weft::test
