#include <string>

#include <weft/engine/shape/matmul.hpp>

namespace weft::detail::products {
namespace {

[[noreturn]] void throw_unfit(const char* operation, Extents a, Extents b, const std::string& why) {
  throw ShapeError(operation + (": cannot multiply shapes " + shape_text(a)) + " and " +
                   shape_text(b) + ": " + why);
}

}  // namespace

void throw_unequal_terms(const char* operation, Extents a, Extents b, index_t x, index_t y) {
  throw_unfit(
      operation, a, b,
      "the axes that are summed have extents " + std::to_string(x) + " and " + std::to_string(y));
}

void throw_unfit_factors(Extents a, Extents b) {
  if (a.back() != terms_of(b)) throw_unequal_terms("matmul", a, b, a.back(), terms_of(b));
  throw_unfit("matmul", a, b,
              "the batches " + shape_text(batch_of(a)) + " and " + shape_text(batch_of(b)) +
                  " do not broadcast");
}

}  // namespace weft::detail::products
