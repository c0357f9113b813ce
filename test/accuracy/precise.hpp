// Arithmetic in MPFR, with so many digits and so wide a range that plain formulas are right.
#pragma once

#include <vector>

#include <mpfr.h>

namespace weft::test {

/// A number of 192 bits, whose exponent does not overflow.
class Precise {
 public:
  Precise(long double value = 0) {
    mpfr_init2(value_, 192);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  Precise(const Precise& other) : Precise() { *this = other; }
  Precise& operator=(const Precise& other) {
    if (this != &other) mpfr_set(value_, other.value_, MPFR_RNDN);
    return *this;
  }
  ~Precise() { mpfr_clear(value_); }

  [[nodiscard]] long double rounded() const { return mpfr_get_ld(value_, MPFR_RNDN); }

  friend Precise operator+(const Precise& a, const Precise& b) { return of(mpfr_add, a, b); }
  friend Precise operator-(const Precise& a, const Precise& b) { return of(mpfr_sub, a, b); }
  friend Precise operator*(const Precise& a, const Precise& b) { return of(mpfr_mul, a, b); }
  friend Precise operator/(const Precise& a, const Precise& b) { return of(mpfr_div, a, b); }
  friend bool operator<(const Precise& a, const Precise& b) {
    return mpfr_less_p(a.value_, b.value_) != 0;
  }
  friend Precise abs(const Precise& x) { return of(mpfr_abs, x); }
  friend Precise sqrt(const Precise& x) { return of(mpfr_sqrt, x); }
  friend Precise exp(const Precise& x) { return of(mpfr_exp, x); }
  friend Precise log(const Precise& x) { return of(mpfr_log, x); }
  friend Precise log1p(const Precise& x) { return of(mpfr_log1p, x); }
  friend Precise lgamma(const Precise& x) { return of(mpfr_lngamma, x); }
  friend Precise digamma(const Precise& x) { return of(mpfr_digamma, x); }

 private:
  template <class Function, class... Arguments>
  static Precise of(Function* function, const Arguments&... arguments) {
    Precise result;
    function(result.value_, arguments.value_..., MPFR_RNDN);
    return result;
  }

  mpfr_t value_;
};

using PreciseRow = std::vector<Precise>;

/// `f` of each element.
template <class Function>
PreciseRow each(const PreciseRow& row, const Function& f) {
  PreciseRow result;
  result.reserve(row.size());
  for (const Precise& x : row) result.push_back(f(x));
  return result;
}

Precise total(const PreciseRow& row);
Precise total_magnitude(const PreciseRow& row);
Precise largest(const PreciseRow& row);

/// The logarithm of the sum of the exponentials, less the largest element.
Precise log_total(const PreciseRow& logits);

/// The logarithms of their softmax.
PreciseRow log_probabilities(const PreciseRow& logits);

}  // namespace weft::test
