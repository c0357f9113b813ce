#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

/// The extents of up to three operands.
using Pattern = std::array<Indices, 3>;

Pattern same_shape(const Indices& extents) { return {extents, extents, extents}; }

std::vector<Pattern> patterns() {
  std::vector<Pattern> list{
      {{{1, 5, 37}, {1, 1, 37}, {1, 5, 1}}},    // a short row
      {{{1, 1, 131}, {1, 3, 131}, {1, 1, 1}}},  // a long row, on the left
      {{{1, 3, 131}, {1, 3, 1}, {1, 1, 131}}},  // a column
      {{{1, 7, 1}, {1, 7, 19}, {1, 7, 19}}},    // a column, on the left
      {{{1, 9, 1}, {1, 1, 33}, {2, 1, 1}}},     // an outer product
      {{{2, 50, 3}, {1, 1, 3}, {2, 1, 3}}},     // channels
      {{{3, 1, 5}, {1, 4, 1}, {3, 4, 5}}},      // alternate axes
      {{{1, 1, 70}, {1, 1, 1}, {1, 1, 70}}},    // one element
      {{{1, 1, 1}, {1, 1, 70}, {1, 1, 1}}},     // one element, on the left
      {{{1, 0, 4}, {1, 1, 4}, {1, 1, 1}}},      // 1 stretches to 0
  };
  // Around each width of a register and of a step.
  for (const index_t n : {0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 257}) {
    list.push_back(same_shape({1, 1, n}));
  }
  return list;
}

/// Runs one instance, and remembers its first disagreement with the model.
class Checker {
 public:
  Checker(const Model& model, const Instance& instance) : model_(model), instance_(instance) {
    std::vector<Type> types;
    for (const OperandKind& kind : instance.operands) types.push_back(kind.type);
    working_ = model.working_type(types);
    if (instance.result != model.result_type(working_)) {
      fault_ = std::string("the result is ") + instance.result.name();
    }
  }

  /// Each tensor has its edge values along an axis of its own; a scalar takes each in turn.
  void try_edges(std::vector<Array> operands = {}) {
    const std::size_t next = operands.size();
    if (next == instance_.operands.size()) {
      run(operands, {});
      return;
    }
    const auto [type, is_scalar] = instance_.operands[next];
    const std::vector<Real> edges = edge_values(type);
    Indices extents{1, 1, 1};
    if (!is_scalar) extents[2 - next] = std::ssize(edges);
    operands.emplace_back(type, extents);
    for (std::size_t i = 0; i != (is_scalar ? edges.size() : 1); ++i) {
      operands.back().write(is_scalar ? std::vector{edges[i]} : edges);
      try_edges(operands);
    }
  }

  void try_pattern(const Pattern& pattern, bool is_strided = false) {
    const auto layout = [&] { return is_strided ? random_layout(random_, 3) : Layout{}; };
    std::vector<Array> operands;
    for (const auto [type, is_scalar] : instance_.operands) {
      const Indices extents = is_scalar ? Indices{1, 1, 1} : pattern[operands.size()];
      const Array& array = operands.emplace_back(type, extents, layout());
      array.write(random_values(random_, type, array.size()));
    }
    run(operands, layout());
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  void run(const std::vector<Array>& operands, const Layout& layout) {
    if (!fault_.empty()) return;
    Indices extents{1, 1, 1};
    for (const Array& array : operands) extents = broadcast_extents(extents, array.extents());
    const Array out(instance_.result, extents, layout);
    instance_.run(out, operands.data());
    if (!out.canaries_live()) fault_ = "wrote outside " + text(out);
    compare(operands, out);
  }

  void compare(const std::vector<Array>& operands, const Array& out) {
    std::vector<std::vector<Real>> in;
    in.reserve(operands.size());
    for (const Array& array : operands) in.push_back(array.read(out.extents()));
    const std::vector<Real> actual = out.read();
    for (std::size_t i = 0; i != actual.size(); ++i) {
      Arguments x{};
      for (std::size_t operand = 0; operand != in.size(); ++operand) x[operand] = in[operand][i];
      const Real expected = model_.result(x, working_);
      if (model_.accepts(actual[i], expected, out.type())) continue;
      fault_ = "element " + std::to_string(i) + " of " + text(out) + ": " +
               text(Values{x[0], x[1], x[2]}) + " gives " + text(Values{actual[i]}) + ", not " +
               text(Values{expected});
      return;
    }
  }

  const Model& model_;
  const Instance& instance_;
  std::optional<Type> working_;
  Random random_{1};
  std::string fault_;
};

std::string signature(const char* name, const Instance& instance) {
  std::string result = std::string(name) + " on";
  for (const auto [type, is_scalar] : instance.operands) {
    result += (is_scalar ? " scalar " : " ") + std::string(type.name());
  }
  return result;
}

}  // namespace

void check_instances(const char* name, const Model& model, std::initializer_list<Instance> list) {
  for (const Instance& instance : list) {
    Checker checker(model, instance);
    checker.try_edges();
    for (const Pattern& pattern : patterns()) checker.try_pattern(pattern);
    checker.try_pattern(same_shape({2, 17, 19}), true);
    if (&instance == list.begin()) {
      set_threads(2);
      checker.try_pattern({{{1, 271, 647}, {1, 1, 647}, {1, 271, 1}}});
      set_threads(0);
    }
    INFO(signature(name, instance));
    CHECK(checker.fault() == "");
  }
}

}  // namespace weft::test
