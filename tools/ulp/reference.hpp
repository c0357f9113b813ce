// The true value of each function, from MPFR, and how far weft's may be from it.
#pragma once

#include <span>
#include <string_view>

#include <mpfr.h>

namespace weft::ulp {

/// An MPFR number with many more bits than a double.
class Real {
 public:
  explicit Real(double x = 0) {
    mpfr_init2(value_, 120);
    mpfr_set_d(value_, x, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  [[nodiscard]] mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

/// What one function must compute. Just one of `unary` and `binary` is set.
struct Reference {
  std::string_view name;
  double bound;  ///< In ULP.
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  /// Where terms cancel: the unit is never less than that of this size, for the first argument.
  double (*least_size)(double) = [](double) { return 0.0; };
};

/// The reference of every approximated function.
std::span<const Reference> references();

}  // namespace weft::ulp
