// What the headers of all file formats share.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <utility>

#include <weft/engine/io/arrays/loading.hpp>
#include <weft/engine/io/arrays/saving.hpp>
#include <weft/evaluation.hpp>

namespace weft {

/// The type of `allow_rounding`.
struct AllowRounding {
  explicit AllowRounding() = default;
};

/// Lets a file's numbers load as the nearest ones of a floating type that cannot hold them exactly.
inline constexpr AllowRounding allow_rounding{};

namespace detail::io {

/// The last argument of a load: `allow_rounding`, or nothing.
struct RoundingChoice {
  RoundingChoice() = default;
  RoundingChoice(AllowRounding /*tag*/) : is_allowed(true) {}

  bool is_allowed = false;
};

/// The shape of a stored array, which has been checked to fit `S`.
template <any_shape S>
S shape_from(std::span<const index_t> stored) {
  AxisArray<S> extents{};
  std::copy_n(stored.begin(), extents.size(), extents.begin());
  return S(extents);
}

/// The tensor that `load` fills for a request.
template <element T, index_t... Extents, std::invocable<const Request&> Load>
Tensor<T, Extents...> loaded_by(RoundingChoice rounding, const Load& load) {
  using Result = Shape<Extents...>;
  std::optional<Tensor<T, Extents...>> result;
  const auto allocate = [&](std::span<const index_t> stored) {
    return result.emplace(new_tensor<T>(shape_from<Result>(stored))).data();
  };
  load(Request{{element_type_of<T>, rounding.is_allowed}, Result::static_extents, allocate});
  return *std::move(result);
}

template <element T, any_shape S>
DenseArray dense_array_at(const Stored<T, S, Residence::host>& node) {
  const auto& extents = node.shape.extents();
  return {element_type_of<T>, {extents.begin(), extents.end()}, node.owner, node.data};
}

/// The elements of `e` where they lie if they are contiguous, and else evaluated.
template <expression E, class = ThisTarget>
DenseArray dense_array_of(const E& e) {
  static_assert(residence_of<E> != Residence::device,
                "weft: a file is saved from host data; use to_host()");
  if constexpr (residence_of<E> == Residence::device) {
    return {};
  } else {
    if constexpr (is_stored<node_t<E>>) {
      const auto& node = node_of(e);
      if (is_dense(node.shape.extents(), node.strides)) return dense_array_at(node);
    }
    return dense_array_at(node_of(weft::eval(e)));
  }
}

}  // namespace detail::io
}  // namespace weft
