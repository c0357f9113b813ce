// Unsigned integers that are in the order of the elements that they stand for.
#pragma once

#include <concepts>
#include <cstring>
#include <limits>

#include <weft/kernels/element.hpp>

namespace weft::detail {

/// What sorting is compiled for. `bool` and signed integers share the code of the unsigned ones.
template <class T>
concept keyed = std::floating_point<T> || std::unsigned_integral<T>;

template <element T>
using keyed_t = std::conditional_t<std::floating_point<T>, T, unsigned_t<sizeof(T)>>;

/// Maps the bits of elements to keys, one to one. Ascending floats run from -inf through -0 and +0
/// to +inf, and then come the NaNs of both signs.
template <keyed T>
class OrderKeys {
 public:
  using Key = unsigned_t<sizeof(T)>;
  static constexpr bool is_floating = std::floating_point<T>;
  static constexpr int width = 8 * sizeof(T);
  static constexpr Key last = std::numeric_limits<Key>::max();
  static constexpr Key sign = last / 2 + 1;
  /// The negative NaNs, which are taken from below -inf by wrapping around.
  static constexpr Key wrapped = is_floating ? last >> (width + 1 - std::numeric_limits<T>::digits)
                                             : 0;

  WEFT_INLINE OrderKeys(ElementType type, bool is_descending)
      : is_signed_(type.kind == ElementType::Kind::signed_int),
        flip_(static_cast<Key>((is_signed_ ? sign : 0) ^ (is_descending ? last : 0))) {}

  /// The bits that are inverted last.
  [[nodiscard]] WEFT_INLINE Key flip() const { return flip_; }

  [[nodiscard]] WEFT_INLINE Key of(Key bits) const {
    if constexpr (is_floating) bits = (bits ^ (spread_sign(bits) | sign)) - wrapped;
    return bits ^ flip_;
  }

  [[nodiscard]] WEFT_INLINE Key bits_for(Key key) const {
    key ^= flip_;
    if constexpr (is_floating) key = (key + wrapped) ^ (spread_sign(~(key + wrapped)) | sign);
    return key;
  }

  [[nodiscard]] WEFT_INLINE bool is_nan(Key key) const {
    return is_floating && (key ^ flip_) >= first_nan;
  }

  [[nodiscard]] WEFT_INLINE bool is_zero(Key key) const {
    return is_floating && static_cast<Key>(zero - (key ^ flip_)) <= 1;
  }

  /// The one key for all that tie with `key`: that of +0 for -0, and the first NaN's for any NaN.
  [[nodiscard]] WEFT_INLINE Key tied(Key key) const {
    if constexpr (is_floating) {
      key ^= flip_;
      key = key < first_nan ? key + (key == zero - 1 ? 1 : 0) : first_nan;
      key ^= flip_;
    }
    return key;
  }

  /// The element of `key`, as a `double`.
  [[nodiscard]] WEFT_INLINE double number_for(Key key) const {
    const Key bits = bits_for(key);
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return is_signed_ ? static_cast<double>(static_cast<signed_t<sizeof(T)>>(bits))
                      : static_cast<double>(value);
  }

 private:
  static constexpr Key zero = sign - wrapped;
  static constexpr Key first_nan = static_cast<Key>(last - 2 * wrapped + 1);

  static WEFT_INLINE Key spread_sign(Key bits) {
    return static_cast<Key>(static_cast<signed_t<sizeof(T)>>(bits) >> (width - 1));
  }

  bool is_signed_;
  Key flip_;
};

}  // namespace weft::detail
