#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <vector>

#include <weft/grad.hpp>

#include "catalogue/catalogue.hpp"
#include "support/trials.hpp"

namespace weft::test {
namespace {

template <element T = float>
using Matrix = View<T, dyn, dyn>;

constexpr auto last = axis<-1>;

/// An `Array` holds 16-bit floats as their bits.
template <element T>
constexpr Type held_type = detail::half<T> ? type_of<std::uint16_t> : type_of<T>;

/// The statement `out = Tree{}(x)`.
template <element In = float, class Tree>
Statement assigning(const char* name, Tree /*tree*/) {
  using Out = typename std::invoke_result_t<Tree, Matrix<In>>::value_type;
  const auto result_extents = [](const Array& x) {
    const auto [rows, columns] = Tree{}(x.view<In, 2>()).shape();
    return Indices{rows, columns};
  };
  const auto run = [](const Array& out, const Array& x, const Cpu& executor) {
    assign(out.view<Out, 2>(), Tree{}(x.view<In, 2>()), executor);
  };
  const auto plan = [](const Array& out, const Array& x, const Cpu& executor) {
    return explain(store(out.view<Out, 2>(), Tree{}(x.view<In, 2>())), executor);
  };
  return {name, held_type<In>, held_type<Out>, result_extents, run, plan};
}

/// The statement `Update{}(out, x, executor)`, on floats of one shape.
template <class Update>
Statement updating(const char* name, Update /*update*/) {
  const auto run = [](const Array& out, const Array& x, const Cpu& executor) {
    Update{}(out.view<float, 2>(), x.view<float, 2>(), executor);
  };
  const auto result_extents = [](const Array& x) { return x.extents(); };
  return {name, type_of<float>, type_of<float>, result_extents, run, nullptr};
}

Statement checked(Statement statement) {
  statement.checks_data = true;
  return statement;
}

Statement in_pieces(Statement statement) {
  statement.writes_in_pieces = true;
  return statement;
}

Statement by_blas(Statement statement) {
  statement.rounds_by_threads = true;
  return statement;
}

Matrix<> mirrored(const Matrix<>& x) { return x(all, range({}, {}, -1)); }

auto indices_from(const Matrix<>& x) { return cast<int>(x * x.shape()[1]); }

template <class Mode>
auto some_draws(const Matrix<>& x, Mode mode) {
  Generator generator(1);
  return multinomial(generator, x, std::min<index_t>(x.shape()[1], 3), mode);
}

auto some_tokens(const Matrix<>& x) {
  Generator generator(1);
  return Categorical(logits(keep_top_p(log(x), 0.9))).sample(generator)(all, newaxis);
}

std::vector<Statement> maps() {
  return {
      assigning("map", [](const Matrix<>& x) { return x + mirrored(x); }),
      assigning("hoisted", [](const Matrix<>& x) { return x + exp(x(range(0, 1))); }),
      assigning<std::uint8_t>("bytes", [](const auto& x) { return x > 100; }),
      assigning<float16>("float16", [](const auto& x) { return x * 3; }),
      assigning<bfloat16>("bfloat16", [](const auto& x) { return x * 3; }),
      assigning("user function",
                [](const Matrix<>& x) {
                  return let(elementwise([](float v) { return 1 - v; }, x),
                             [](const auto& v) { return v + v(all, range({}, {}, -1)); });
                }),
  };
}

std::vector<Statement> reductions() {
  return {
      assigning("row sums", [](const Matrix<>& x) { return sum(square(x), last, keepdims); }),
      assigning("column sums", [](const Matrix<>& x) { return sum(x, axis<0>, keepdims); }),
      assigning("total", [](const Matrix<>& x) { return sum(x, keepdims); }),
      assigning("argmax", [](const Matrix<>& x) { return argmax(x, last, keepdims); }),
      assigning("pairs",
                [](const Matrix<>& x) { return sum(x(all, newaxis) - x(range(0, 20)), last); }),
      assigning("own reducer",
                [](const Matrix<>& x) {
                  return x - reduce([](const auto& a, const auto& b) { return a + b; }, 0, x, last,
                                    keepdims);
                }),
      assigning("softmax", [](const Matrix<>& x) { return softmax(x); }),
  };
}

std::vector<Statement> checks() {
  return {
      checked(
          assigning("gather", [](const Matrix<>& x) { return take_along(x, indices_from(x)); })),
      checked(assigning("bernoulli",
                        [](const Matrix<>& x) {
                          Generator generator(1);
                          return bernoulli(generator, x);
                        })),
      checked(assigning("normal",
                        [](const Matrix<>& x) {
                          Generator generator(1);
                          return normal(generator, mirrored(x), x, x.shape());
                        })),
      checked(assigning("gamma density",
                        [](const Matrix<>& x) { return Gamma(x, 2).log_prob(mirrored(x)); })),
      checked(assigning("Poisson divergence",
                        [](const Matrix<>& x) { return kl_divergence(Poisson(x), Poisson(1.F)); })),
      checked(
          assigning("Dirichlet entropy",
                    [](const Matrix<>& x) { return x + Dirichlet(x).entropy()(all, newaxis); })),
      checked(assigning("gamma and beta",
                        [](const Matrix<>& x) {
                          Generator generator(1);
                          const auto a = gamma(generator, x + 0.01F, x.shape());
                          return beta(generator, a, 2, x.shape());
                        })),
      checked(assigning("poisson and binomial",
                        [](const Matrix<>& x) {
                          Generator generator(1);
                          const auto n = poisson(generator, x * 90, x.shape());
                          return binomial<float>(generator, n, mirrored(x), x.shape());
                        })),
      checked(assigning("draws with replacement",
                        [](const Matrix<>& x) { return some_draws(x, with_replacement); })),
      checked(assigning("draws without replacement",
                        [](const Matrix<>& x) { return some_draws(x, without_replacement); })),
      checked(assigning(
          "quantize",
          [](const Matrix<>& x) { return quantize<std::int8_t>(mirrored(x), x, 3).codes(); })),
      checked(assigning("gather by pairs",
                        [](const Matrix<>& x) {
                          const auto rows = arange<index_t>(x.shape()[0])(all, newaxis);
                          return take(x, std::tuple{rows, indices_from(x)});
                        })),
      assigning<std::uint8_t>("qmul",
                              [](const auto& x) {
                                const auto q = quantized(x, 0.1F, 3);
                                return qmul(q, q, 2.F, 5).codes();
                              }),
  };
}

auto in_two(const Matrix<>& x) { return concat(x(range(1, {})), x(range(0, 1))); }

std::vector<Statement> joins() {
  return {
      in_pieces(
          assigning("stencil", [](const Matrix<>& x) { return roll(x, 1, last) + in_two(x); })),
      in_pieces(assigning<float16>(
          "padding",
          [](const auto& x) { return pad(x, {{0, 0}, {1, 0}})(all, range(0, -1)) * 3; })),
      assigning("sums across a seam",
                [](const Matrix<>& x) { return sum(roll(x, 1, last), last, keepdims); }),
      checked(in_pieces(assigning(
          "joined gather",
          [](const Matrix<>& x) { return roll(take_along(x, indices_from(x)), 1, last); }))),
  };
}

/// The first columns times as many of the first rows, which has the shape of `x`.
template <element T>
auto corner_product(const Matrix<T>& x) {
  const Range inner = range(0, std::min({x.shape()[0], x.shape()[1], index_t{20}}));
  return matmul(x(all, inner), x(inner));
}

std::vector<Statement> passes() {
  return {
      assigning("row scans", [](const Matrix<>& x) { return cumsum(x); }),
      assigning("column scans", [](const Matrix<>& x) { return cummax(x, axis<0>); }),
      assigning("scans in blocks", [](const Matrix<>& x) { return cumsum(x + x) + x; }),
      assigning("row sorts", [](const Matrix<>& x) { return sort(mirrored(x)); }),
      assigning("column orders", [](const Matrix<>& x) { return argsort(x, axis<0>); }),
      assigning("truncation",
                [](const Matrix<>& x) { return keep_top_p(keep_top_k(mirrored(x), 9), 0.9); }),
      checked(assigning("truncated draws", [](const Matrix<>& x) { return some_tokens(x); })),
      assigning("shuffled rows",
                [](const Matrix<>& x) {
                  Generator generator(1);
                  return take(x, permutation(generator, x.shape()[0]), axis<0>);
                }),
      assigning("medians", [](const Matrix<>& x) { return x - median(x, last, keepdims); }),
      by_blas(assigning("product", [](const Matrix<>& x) { return corner_product(x); })),
      assigning<std::uint8_t>("product of bytes", [](const auto& x) { return corner_product(x); }),
      assigning(
          "search",
          [](const Matrix<>& x) { return searchsorted(sort(sum(x(range(0, 1)), axis<0>)), x); }),
      assigning("lazy reshape", [](const Matrix<>& x) { return reshape(x + x, x.shape()) + x; }),
  };
}

std::vector<Statement> updates() {
  using M = const Matrix<>&;
  return {
      updating("fuse",
               [](M out, M x, const Cpu& executor) {
                 fuse(executor, store(out, x + x), store(out, out + x));
               }),
      updating("gradients",
               [](M out, M x, const Cpu& executor) {
                 const auto loss = [](const auto& a, const auto& b) { return sum(square(a * b)); };
                 const auto [value, by_a, by_b] =
                     value_and_grad(executor, loss, x, sum(x, axis<0>));
                 assign(out, by_a + by_b + value, executor);
               }),
      updating("overlap",
               [](M out, M x, const Cpu& executor) { assign(out, mirrored(out) + x, executor); }),
      updating("masked",
               [](M out, M x, const Cpu& executor) { assign(masked(out, x > 0.5), x, executor); }),
      updating("topk",
               [](M out, M x, const Cpu& executor) {
                 const index_t k = std::min<index_t>(x.shape()[1], 3);
                 assign(out, sum(topk(x, k, executor).values, last, keepdims), executor);
               }),
      updating("selection",
               [](M out, M x, const Cpu& executor) {
                 const auto different = unique(extract(x > 0.5, x, executor), executor);
                 assign(out, x + sum(different) + nonzero(x < 0.5, executor).size(), executor);
               }),
      checked(updating("scatter_add",
                       [](M out, M x, const Cpu& executor) {
                         scatter_add_along(out, indices_from(x), x, last, executor);
                       })),
      checked(updating("bincount",
                       [](M out, M x, const Cpu& executor) {
                         assign(out, bincount(indices_from(x), x.shape()[1], x, executor),
                                executor);
                       })),
      checked(updating("scatter",
                       [](M out, M x, const Cpu& executor) {
                         put_along(out, indices_from(x), x, last, executor);
                       })),
  };
}

}  // namespace

Array Statement::operand(const Indices& extents, const Layout& layout) const {
  Random random(1);
  if (input == type_of<float>) return random_array(random, input, extents, layout, 0.05, 0.95);
  // As either 16-bit float, these bits are finite.
  if (input.bytes == 2) return random_array(random, input, extents, layout, 0x3000, 0x4000);
  return random_array(random, input, extents, layout, 0, 256);
}

Array Statement::destination(const Array& x, const Layout& layout) const {
  return {output, result_extents(x), layout};
}

Values Statement::result(const Array& x, const Cpu& executor) const {
  const Array out = destination(x);
  run(out, x, executor);
  return values_of(out);
}

std::span<const Statement> catalogue() {
  static const std::vector<Statement> statements = [] {
    std::vector<Statement> list;
    for (const auto& part : {maps(), reductions(), checks(), joins(), passes(), updates()}) {
      list.insert(list.end(), part.begin(), part.end());
    }
    return list;
  }();
  return statements;
}

const Statement& statement_named(const std::string& name) {
  const auto found = std::ranges::find(catalogue(), name, &Statement::name);
  if (found == catalogue().end()) throw std::invalid_argument("no statement is named " + name);
  return *found;
}

Values values_of(const Array& array) { return Values(array.read()); }

bool is_untouched(const Array& out) {
  return out.canaries_live() && out.read() == Array(out.type(), out.extents()).read();
}

}  // namespace weft::test
