// Runs the test cases on a GPU, or reports them as skipped. The suite `absent` needs none.
#define DOCTEST_CONFIG_IMPLEMENT
#include <algorithm>
#include <cstdio>
#include <string_view>

#include <doctest/doctest.h>

#include <weft/engine/cuda/execute.cuh>

int main(int count, char** arguments) {
  constexpr int skipped = 77;
  const bool needs_gpu =
      std::count(arguments, arguments + count, std::string_view("--test-suite=absent")) == 0;
  if (needs_gpu && !weft::cuda_available()) {
    std::puts("skipped: there is no GPU");
    return skipped;
  }
  return doctest::Context(count, arguments).run();
}
