// The CBLAS that the library was configured with. The first product that needs it loads it.
#pragma once

#include <weft/kernels/ir/matmul.hpp>

namespace weft::detail::products {

/// The right to call the BLAS. While any lease lasts it starts no threads, so that weft's own can
/// each call it on a part of the result.
class BlasLease {
 public:
  /// For this many threads at once; with 0, it asks for nothing.
  explicit BlasLease(int callers);
  BlasLease(const BlasLease&) = delete;
  BlasLease& operator=(const BlasLease&) = delete;
  ~BlasLease();

  /// If not, there is no BLAS, or it is not safe to call.
  [[nodiscard]] bool is_granted() const { return callers_ != 0; }

  /// Writes one product to its result, or `adds` it. Both factors have a `blas_layout`.
  void multiply(const Block& block, bool adds) const;

 private:
  int callers_ = 0;
};

}  // namespace weft::detail::products
