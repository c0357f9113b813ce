// The leaf for a C++ scalar.
#pragma once

#include <weft/engine/lower/lower.hpp>

namespace weft::detail {

/// One value.
template <element T>
struct Scalar {
  using value_type = T;
  static constexpr Residence residence = Residence::anywhere;
  T value;
  static constexpr Shape<> shape{};
};

template <element T>
inline constexpr Origin origin_of<Scalar<T>> = Origin::scalars;

inline namespace WEFT_PACK_NAMESPACE {

template <element T, Position Where>
struct Lower<Scalar<T>, Where> : LowerChildren<> {
  using formula = Constant<canonical_t<computed_t<T>>>;

  static WEFT_HOST_INLINE void flatten(const Scalar<T>& node, FlatWriter& writer) {
    *writer.constants++ = to_word<computed_t<T>>(node.value);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
