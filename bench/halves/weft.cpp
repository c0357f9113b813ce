// Statements on 16-bit floats, each held against the same statement on floats.
#include <limits>

#include "harness/weft.hpp"

namespace bench {
namespace {

using weft::bfloat16;
using weft::float16;

/// A result that lies near a tie may be rounded to either side.
template <class T>
constexpr Tolerance last_place{.relative =
                                   Tolerance{}.relative + std::numeric_limits<T>::epsilon()};

/// The least arithmetic for its memory traffic.
template <class T>
struct TriadOf : Problem {
  using Problem::Problem;
  index_t n = length();
  const T* b = input<T>(n);
  const T* c = input<T>(n);
  T* out = output<T>(n, [this](index_t i) { return b[i] + 3.0 * c[i]; }, last_place<T>);
};

/// Eight operations on four operands.
template <class T>
struct ChainOf : Problem {
  using Problem::Problem;
  index_t n = length();
  const T* a = input<T>(n);
  const T* b = input<T>(n);
  const T* c = input<T>(n);
  const T* d = input<T>(n);
  T* out = output<T>(
      n,
      [this](index_t i) {
        return (double{a[i]} * b[i] + c[i]) * (double{a[i]} - d[i]) + 0.5 * b[i] * b[i] - c[i];
      },
      last_place<T>);
};

template <class T>
auto triad(const TriadOf<T>& p) {
  return
      [b = view(p.b, p.n), c = view(p.c, p.n), out = view(p.out, p.n)] { assign(out, b + 3 * c); };
}

template <class T>
auto chain(const ChainOf<T>& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), c = view(p.c, p.n), d = view(p.d, p.n),
          out = view(p.out, p.n)] { assign(out, (a * b + c) * (a - d) + 0.5 * b * b - c); };
}

const Comparison comparisons[] = {
    {"halves/triad_bfloat16", triad<bfloat16>, triad<float>},
    {"halves/triad_float16", triad<float16>, triad<float>},
    {"halves/chain_bfloat16", chain<bfloat16>, chain<float>},
    {"halves/chain_float16", chain<float16>, chain<float>},
};

}  // namespace
}  // namespace bench
