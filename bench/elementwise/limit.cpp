// The machine's memory limit: a triad whose non-temporal stores do not read the destination first.
#ifdef __SSE__

#include <immintrin.h>

#include "elementwise/problems.hpp"
#include "harness/entry.hpp"
#include "harness/parallel.hpp"

namespace bench {
namespace {

/// One cache line of the triad.
void stream_line(const float* b, const float* c, float* out) {
#ifdef __AVX__
  for (index_t i = 0; i < line; i += 8) {
    _mm256_stream_ps(out + i, _mm256_load_ps(b + i) + 3 * _mm256_load_ps(c + i));
  }
#else
  for (index_t i = 0; i < line; i += 4) {
    _mm_stream_ps(out + i, _mm_load_ps(b + i) + 3 * _mm_load_ps(c + i));
  }
#endif
}

auto triad(const Triad& p) {
  return [&p] {
    for_each_share(p.n, line, [b = p.b, c = p.c, out = p.out](index_t first, index_t count) {
      for (index_t i = first; i < first + count; i += line) stream_line(b + i, c + i, out + i);
      _mm_sfence();
    });
  };
}

const Entries entries(Contestant::limit, triad);

}  // namespace
}  // namespace bench

#endif
