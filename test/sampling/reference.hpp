// The layout of docs/sampling.md in plain scalar code, which shares nothing with the library.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace weft::test {

__extension__ typedef unsigned __int128 U128;  // NOLINT(modernize-use-using)
using Block = std::array<std::uint32_t, 4>;

inline std::uint32_t lower(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
inline std::uint32_t upper(std::uint64_t x) { return lower(x >> 32U); }
inline std::uint64_t joined(std::uint64_t low, std::uint64_t high) { return high << 32U | low; }

inline Block plain_philox(std::uint64_t key, std::uint64_t low, std::uint64_t high) {
  Block x{lower(low), upper(low), lower(high), upper(high)};
  for (std::uint32_t round = 0; round != 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xd2511f53} * x[0];
    const std::uint64_t b = std::uint64_t{0xcd9e8d57} * x[2];
    x = {upper(b) ^ x[1] ^ (lower(key) + round * 0x9e3779b9U), lower(b),
         upper(a) ^ x[3] ^ (upper(key) + round * 0xbb67ae85U), lower(a)};
  }
  return x;
}

/// The `z` below which the standard normal distribution has `tail`, which is at most 1/2.
inline long double normal_quantile(long double tail) {
  constexpr long double root_two = std::numbers::sqrt2_v<long double>;
  long double z = 0;
  for (long double change = 1; std::abs(change) > 1e-11L * std::abs(z); z -= change) {
    // Near the centre, only erf keeps the relative precision of a small z.
    const long double excess = tail > 0.25 ? std::erf(z / root_two) / 2 - (tail - 0.5L)
                                           : std::erfc(-z / root_two) / 2 - tail;
    change = excess * root_two * std::exp(z * z / 2) / std::numbers::inv_sqrtpi_v<long double>;
  }
  return z;
}

/// A number in (0, 1), with its distance from 1 to full precision.
struct Fraction {
  long double u;
  long double complement;

  /// The middle of the part that the leading bits of `bits`, as many as `T` has, stand for.
  template <class T>
  static Fraction of(std::uint64_t bits) {
    constexpr int width = 8 * sizeof(T);
    const auto middle = [](std::uint64_t x) {
      return std::ldexp(static_cast<long double>(x >> (64 - width)) + 0.5L, -width);
    };
    return {middle(bits), middle(~bits)};
  }

  [[nodiscard]] long double normal() const {
    return u < complement ? normal_quantile(u) : -normal_quantile(complement);
  }
  [[nodiscard]] long double exponential() const {
    return u < complement ? -std::log1p(-u) : -std::log(complement);
  }
  [[nodiscard]] long double gumbel() const {
    return -std::log(Fraction{complement, u}.exponential());
  }
};

/// The draws of node number `position` of a generator.
class PlainStream {
 public:
  explicit PlainStream(std::uint64_t seed, std::uint64_t sequence = 0, std::uint64_t position = 0)
      : identity_(plain_philox(seed, position, sequence)) {}

  [[nodiscard]] std::uint32_t word(std::int64_t i, unsigned plane) const {
    const auto index = static_cast<std::uint64_t>(i);
    return plain_philox(joined(identity_[0], identity_[1]), index / 4,
                        joined(identity_[2], identity_[3]) + plane)[index % 4];
  }

  /// A block that element `i` has to itself.
  [[nodiscard]] Block own_block(std::int64_t i, unsigned plane) const {
    return plain_philox(joined(identity_[0], identity_[1]), static_cast<std::uint64_t>(i),
                        joined(identity_[2], identity_[3]) + plane);
  }

  [[nodiscard]] std::uint64_t bits(std::int64_t i) const { return joined(word(i, 1), word(i, 0)); }

  [[nodiscard]] float uniform_float(std::int64_t i) const {
    return static_cast<float>(bits(i) >> 40U) * 0x1p-24F;
  }
  [[nodiscard]] double uniform_double(std::int64_t i) const {
    return static_cast<double>(bits(i) >> 11U) * 0x1p-53;
  }
  [[nodiscard]] bool bernoulli(std::int64_t i, long double p) const {
    return bits(i) < static_cast<U128>(std::ldexp(p, 64));
  }
  /// An integer in [0, count).
  [[nodiscard]] std::uint64_t integer(std::int64_t i, U128 count) const {
    return static_cast<std::uint64_t>((bits(i) * count + (word(i, 2) * count >> 32U)) >> 64U);
  }

 private:
  Block identity_;
};

/// `a * b`, rounded before any sum that the compiler might fuse it with.
inline float rounded_product(float a, float b) {
  const volatile float product = a * b;
  return product;
}

/// How many elements of the dense tensor `t` differ from `expected(flat index)`.
template <class Dense, class Expected>
std::int64_t mismatches(const Dense& t, const Expected& expected) {
  std::int64_t count = 0;
  for (std::int64_t i = 0; i != t.size(); ++i) count += t.data()[i] == expected(i) ? 0 : 1;
  return count;
}

}  // namespace weft::test
