// Division by a number that is known before a launch. A GPU has no instruction to divide integers.
#pragma once

#include <bit>
#include <cstdint>

#include <weft/kernels/config.hpp>

namespace weft::detail::cuda {

__extension__ using DoubleWord = unsigned __int128;

/// Divides by multiplying, after Granlund and Montgomery: in 32 bits where both numbers are below
/// 2^31, and else in 64.
class Divider {
 public:
  Divider() = default;

  /// `divisor` is positive.
  explicit Divider(index_t divisor) : divisor_(divisor) {
    const auto wide = static_cast<std::uint64_t>(divisor);
    shift_ = static_cast<std::uint32_t>(std::bit_width(wide - 1));
    const DoubleWord fraction = (((DoubleWord{1} << shift_) - wide) << 64U) / wide;
    wide_factor_ = static_cast<std::uint64_t>(fraction) + 1;
    narrow_factor_ = static_cast<std::uint32_t>(fraction >> 32U) + 1;
  }

  [[nodiscard]] WEFT_INLINE index_t divisor() const { return divisor_; }

  /// `number / divisor()`, for a number that is not negative.
  [[nodiscard]] WEFT_INLINE index_t quotient(index_t number) const {
    if ((number | divisor_) >> 31 == 0) {
      const auto n = static_cast<std::uint32_t>(number);
      return (static_cast<std::uint32_t>(std::uint64_t{n} * narrow_factor_ >> 32U) + n) >> shift_;
    }
    const auto n = static_cast<std::uint64_t>(number);
    const auto high = static_cast<std::uint64_t>(DoubleWord{n} * wide_factor_ >> 64U);
    return static_cast<index_t>((high + n) >> shift_);
  }

 private:
  index_t divisor_ = 1;
  std::uint64_t wide_factor_ = 1;
  std::uint32_t narrow_factor_ = 1;
  std::uint32_t shift_ = 0;
};

/// The same where both numbers are known to be below 2^31.
class SmallDivider {
 public:
  SmallDivider() = default;

  explicit SmallDivider(int divisor) : divisor_(divisor) {
    const auto wide = static_cast<std::uint64_t>(divisor);
    shift_ = static_cast<std::uint32_t>(std::bit_width(wide - 1));
    factor_ = static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - wide) << 32U) / wide) + 1;
  }

  [[nodiscard]] WEFT_INLINE int divisor() const { return divisor_; }

  [[nodiscard]] WEFT_INLINE int quotient(int number) const {
    const auto n = static_cast<std::uint32_t>(number);
#ifdef __CUDA_ARCH__
    const std::uint32_t high = __umulhi(n, factor_);
#else
    const auto high = static_cast<std::uint32_t>(std::uint64_t{n} * factor_ >> 32U);
#endif
    return static_cast<int>((high + n) >> shift_);
  }

  /// Divides `number`, and gives the remainder.
  WEFT_INLINE int take_digit(int& number) const {
    const int whole = number;
    number = quotient(whole);
    return whole - number * divisor_;
  }

 private:
  int divisor_ = 1;
  std::uint32_t factor_ = 1;
  std::uint32_t shift_ = 0;
};

}  // namespace weft::detail::cuda
