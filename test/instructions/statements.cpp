// Statements whose instructions callgrind counts, each with its budget. tools/check_instructions.py
// runs this. A budget is up to half over g++ 12's count with AVX2, so a loop that loses its
// vectors, its fusion or its hoisting passes it by far.
#include <cstdint>
#include <string>

#include <valgrind/callgrind.h>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

constexpr index_t rows = 64;
constexpr index_t columns = 1024;
constexpr index_t size = rows * columns;

/// Reports the instructions of `statement` once it is warm. It may take `budget` of them for each
/// of `elements`.
template <std::invocable Statement>
void count(const std::string& name, double budget, index_t elements, const Statement& statement) {
  const std::string label = name + " " + std::to_string(budget) + " " + std::to_string(elements);
  for (int warming = 0; warming != 3; ++warming) statement();
  CALLGRIND_ZERO_STATS;
  statement();
  CALLGRIND_DUMP_STATS_AT(label.c_str());
}

template <element T = float>
Tensor<T, dyn, dyn> matrix(Generator& generator, index_t height = rows, index_t width = columns) {
  return eval(cast<T>(uniform(generator, shape(height, width)) * 100));
}

void count_elementwise(Generator& generator) {
  auto y = matrix(generator);
  const auto a = matrix(generator);
  const auto b = matrix(generator);
  const auto column = matrix(generator, rows, 1);
  const auto other_way = matrix(generator, columns, rows);
  const auto bytes = matrix<std::uint8_t>(generator);
  auto halves = matrix<bfloat16>(generator);
  count("triad", 1, size, [&] { y = a + 3 * b; });
  count("bias_gelu", 4.5, size, [&] { y = gelu(a + b(0)); });
  count("hoisted", 1.25, size, [&] { y = a * sin(column); });
  count("transposed", 5, size, [&] { y = a + transpose(other_way); });
  count("bytes", 1.6, size, [&] { y = (bytes / 255.0F - 0.5F) * 2; });
  count("bfloat16", 2.5, size, [&] { halves = halves * 0.5F + 1; });
  count("masked", 1.6, size, [&] { masked(y, a > 50) = b; });
  count("dropout", 11, size, [&] { y = a * bernoulli(generator, 0.9, a.shape()); });
}

void count_reductions(Generator& generator) {
  auto y = matrix(generator);
  const auto a = matrix(generator);
  const auto b = matrix(generator);
  auto by_row = zeros<float>(rows);
  auto by_column = zeros<float>(columns);
  auto positions = zeros<index_t>(rows);
  count("dot", 1.2, size, [&] { by_row = sum(a * b, axis<-1>); });
  count("column_sum", 1.15, size, [&] { by_column = sum(a, axis<0>); });
  count("argmax", 3, size, [&] { positions = argmax(a, axis<-1>); });
  count("softmax", 7.5, size, [&] { y = softmax(a); });
  count("layer_norm", 5.5, size, [&] { y = layer_norm(a); });
}

void count_tuples(Generator& generator) {
  auto y = matrix(generator, size, 3);
  const auto a = matrix(generator, size, 3);
  const auto points = view(a.data(), size, dim<3>);
  auto lengths = zeros<float>(size);
  count("short_axis", 9.5, size, [&] { lengths = sum(points * points, axis<-1>); });
  count("members", 13, size, [&] {
    fuse(store(y(all, 0), a(all, 1) + a(all, 2)), store(y(all, 1), a(all, 2) + a(all, 0)),
         store(y(all, 2), a(all, 0) + a(all, 1)));
  });
}

void count_fixed_costs(Generator& generator) {
  auto y = matrix(generator, 8, 8);
  const auto a = matrix(generator, 8, 8);
  count("small_sum", 630, 1, [&] { y = a + a; });
  count("small_softmax", 5700, 1, [&] { y = softmax(a); });
}

}  // namespace
}  // namespace weft::test

int main() {
  weft::set_threads(1);
  weft::Generator generator(1);
  weft::test::count_elementwise(generator);
  weft::test::count_reductions(generator);
  weft::test::count_tuples(generator);
  weft::test::count_fixed_costs(generator);
}
