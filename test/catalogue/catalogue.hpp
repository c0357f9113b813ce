// One statement for each kind of kernel and each way of protecting a destination, with the types
// erased. The suites that try them all under some fault or at some limit share one compiled copy.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/values.hpp"

namespace weft::test {

/// A statement that reads one matrix `x` and writes another, `out`.
struct Statement {
  std::string name;
  Type input;
  Type output;
  Indices (*result_extents)(const Array& x);
  void (*run)(const Array& out, const Array& x, const Cpu& executor);
  /// Null for a call that `explain` does not take.
  Plan (*explain)(const Array& out, const Array& x, const Cpu& executor);
  /// Whether it throws if `x` holds `bad_element`.
  bool checks_data = false;
  /// Whether it runs in regions, of which some may be written when memory runs out.
  bool writes_in_pieces = false;
  /// Whether its bits may depend on the thread count, as only those of a product by BLAS do.
  bool rounds_by_threads = false;

  /// Seeded elements that it accepts, between guard pages.
  [[nodiscard]] Array operand(const Indices& extents, const Layout& layout = {}) const;
  /// A destination that holds only canaries.
  [[nodiscard]] Array destination(const Array& x, const Layout& layout = {}) const;
  /// What it leaves in a new destination.
  [[nodiscard]] Values result(const Array& x, const Cpu& executor = {.threads = 1}) const;
};

std::span<const Statement> catalogue();

/// The statement of that name.
const Statement& statement_named(const std::string& name);

/// No probability, weight, scale or deviation, and no index once it is scaled to a row.
inline constexpr float bad_element = -5;

/// The elements of an array.
Values values_of(const Array& array);

/// Whether no byte of a destination has been written.
bool is_untouched(const Array& out);

}  // namespace weft::test
