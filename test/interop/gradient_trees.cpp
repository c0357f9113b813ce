// Runs one of the trees of gradient_trees.py on the case in a folder.
#include <cstdio>
#include <exception>
#include <string>

#include "gradient_trees.hpp"

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  weft::test::run_tree(std::stoi(arguments[1]), {arguments[2]});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
