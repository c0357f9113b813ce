// Statements whose vector loops tools/check_assembly.py reads. Above each are instructions that
// some loop must have on whole registers. The file is only compiled.
#include <cstdint>

#include <weft/weft.hpp>

namespace weft::test {

template <element T>
using Row = Tensor<T, dyn>;

// NOLINTBEGIN(misc-use-internal-linkage): the compiler would drop a local function.

// AVX-512: vsqrtps vfmadd...ps vrndscaleps vdivps
// NEON: fsqrt fmla frintm fdiv
void arithmetic(Row<float>& x, const Row<float>& y) { x = fma(sqrt(x), floor(y), x / y); }

// AVX-512: vfmadd...pd
// NEON: fmla
void exponential(Row<double>& x) { x = exp(x); }

// AVX-512: vmaxps
// NEON: fcmgt
void activation(Row<float>& x) { x = gelu(x); }

// AVX-512: vpmovzxbd vcvtdq2ps
// NEON: uxtl2 scvtf
void from_bytes(Row<float>& x, const Row<std::uint8_t>& bytes) { x = bytes / 255.0F; }

// AVX-512: vcmp.*ps vpmovsxbd
// NEON: bsl|bit|bif
void choice(Row<float>& x, const Row<bool>& mask) { x = where(mask && x > 0, x, -x); }

// AVX-512: vcvtqq2pd vcvttpd2qq vcvtps2pd
// NEON: scvtf fcvtzs fcvtl
void to_integers(Row<std::int64_t>& n, const Row<float>& x) {
  n = cast<std::int64_t>(cast<double>(n) * x);
}

// AVX-512: vinserti64x4
// NEON: fcvtn2
void to_floats(Row<float>& x, const Row<double>& y) { x = cast<float>(y); }

// AVX-512: vcvtdq2pd vcvttpd2dq
// NEON: fcvtzs uzp1
void quotient(Row<int>& n, const Row<int>& divisor) { n = n / divisor; }

// AVX-512: vpackuswb
// NEON: sqxtun2
void compare(Row<bool>& mask, const Row<float>& x) { mask = x < 1; }

// AVX-512: vpmovdb
// NEON: xtn
void compare(Row<bool>& mask, const Row<double>& x, const Row<std::uint8_t>& bytes) {
  mask = x < bytes;
}

// AVX-512: vpaddb vpmovzxbw
// NEON: uxtl
void shorts(Row<std::int16_t>& n, const Row<std::uint8_t>& bytes) { n = n * (bytes + bytes); }

// AVX-512: vaddps
// NEON: fadd
float dot(const Row<float>& x, const Row<float>& y) { return sum(x * y).item(); }

// AVX-512: vpaddd
// NEON: add
std::uint64_t total(const Row<std::uint8_t>& bytes) { return sum(bytes).item(); }

// AVX-512: vpmuludq
// NEON: umull
void draw(Row<float>& x, Generator& generator) { x = uniform(generator, x.shape()); }

// AVX-512: vcvttpd2dq
// NEON: fcvtzs
void draw_with_retries(Row<float>& x, Generator& generator) {
  x = gamma(generator, 2.5, x.shape());
  x = poisson<float>(generator, 30, x.shape());
}

// AVX-512: vcvtps2dq vpackuswb
// NEON: fcvtns sqxtun2
void to_codes(Row<std::uint8_t>& codes, const Row<float>& x) {
  codes = quantize<std::uint8_t>(x, 0.02F, 120).codes();
}

// AVX-512: vcvtph2ps vcvtps2ph
// NEON: fcvtl2 fcvtn2
void halves(Row<float16>& x) { x = x * x; }

// AVX-512: vpunpckhwd vpackssdw
// NEON: shll2 uzp2
void short_floats(Row<bfloat16>& x) { x = x * x; }

// NOLINTEND(misc-use-internal-linkage)

}  // namespace weft::test
