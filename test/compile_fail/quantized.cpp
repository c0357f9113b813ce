// Quantized tensors that cannot be right, whatever their values.
#include <cstdint>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

void not_a_code_type(const Tensor<float, 3>& x) {
#ifdef FAIL_NOT_A_CODE_TYPE
  // error: codes are uint8_t, int8_t or int32_t
  (void)dequantize(quantize<std::int16_t>(x, 0.5, 0));
#else
  (void)dequantize(quantize<std::int8_t>(x, 0.5, 0));
#endif
}

void arguments_swapped(const Tensor<std::uint8_t, 3>& codes) {
#ifdef FAIL_ARGUMENTS_SWAPPED
  // error: a zero point is an integer
  (void)quantized(codes, 128, 0.5);
#else
  (void)quantized(codes, 0.5, 128);
#endif
}

void scale_too_wide(const Tensor<std::uint8_t, 3, 1>& codes, const Tensor<float, 3>& scale) {
#ifdef FAIL_SCALE_TOO_WIDE
  // error: cannot broadcast
  // shows: Shape<3, 1>
  (void)quantized(codes, scale, 0);
#else
  (void)quantized(codes, scale(all, newaxis), 0);
#endif
}

void operands_clash(const Tensor<std::uint8_t, 3>& a, const Tensor<std::uint8_t, 4>& b) {
#ifdef FAIL_OPERANDS_CLASH
  // error: cannot broadcast
  // shows: Shape<4>
  (void)qmul(quantized(a, 1, 0), quantized(b, 1, 0), 1, 0);
#else
  (void)qmul(quantized(a, 1, 0), quantized(b(all, newaxis), 1, 0), 1, 0);
#endif
}

void operator_on_codes(const Tensor<std::uint8_t, 3>& codes, const Tensor<float, 3>& bias) {
  const auto q = quantized(codes, 0.5, 128);
#ifdef FAIL_OPERATOR_ON_CODES
  // error: use qadd, qsub, qmul or dequantize
  (void)relu(q + bias);
#else
  (void)relu(dequantize(q) + bias);
#endif
}

}  // namespace
}  // namespace weft::test
