// What the program that gradient_trees.py writes does with each tree.
#pragma once

#include <string>
#include <tuple>

#include <weft/grad.hpp>
#include <weft/npy.hpp>

namespace weft::test {

/// One case: its constants, and where its other arrays are.
struct Folder {
  std::string path;
  Tensor<double, dyn, dyn> c = load_npy<double, dyn, dyn>(file("c"));
  Tensor<double, dyn, dyn> m = load_npy<double, dyn, dyn>(file("m"));

  [[nodiscard]] std::string file(const char* name) const { return path + "/" + name + ".npy"; }
};

/// Saves the gradients of `loss`: with its value, lazily, and as a step in place.
template <class Loss>
void run(const Folder& folder, const Loss& loss) {
  auto a = load_npy<double, dyn, dyn>(folder.file("a"));
  auto b = load_npy<double, dyn>(folder.file("b"));
  const auto [value, by_a, by_b] = value_and_grad(loss, a, b);
  save_npy(folder.file("value"), value);
  save_npy(folder.file("by_a"), by_a);
  save_npy(folder.file("by_b"), by_b);
  const auto [lazy_a, lazy_b] = grad(loss, a, b);
  save_npy(folder.file("lazy_by_a"), eval(lazy_a));
  fuse(store(a, a - lazy_a), store(b, b - lazy_b));
  save_npy(folder.file("next_a"), a);
  save_npy(folder.file("next_b"), b);
}

/// The same for the tree of a seed.
void run_tree(int seed, const Folder& folder);

}  // namespace weft::test
