// nanobind's arrays as views, and weft's results as arrays of NumPy or PyTorch, with no copy.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <weft/detail/exchange.hpp>

// With these, `nanobind::ndarray<weft::float16>` is a parameter like any other.
template <>
struct nanobind::detail::dtype_traits<weft::float16> {
  static constexpr dlpack::dtype value{static_cast<std::uint8_t>(dlpack::dtype_code::Float), 16, 1};
  static constexpr auto name = const_name("float16");
};

template <>
struct nanobind::detail::dtype_traits<weft::bfloat16> {
  static constexpr dlpack::dtype value{static_cast<std::uint8_t>(dlpack::dtype_code::Bfloat), 16,
                                       1};
  static constexpr auto name = const_name("bfloat16");
};

namespace weft {
namespace detail::python {

template <Residence Place, maybe_const_element T, any_shape S, class... Constraints>
auto viewed(const nanobind::ndarray<Constraints...>& array) {
  constexpr bool is_read_only = std::is_const_v<std::remove_pointer_t<decltype(array.data())>>;
  static_assert(std::is_const_v<T> || !is_read_only,
                "weft: this ndarray may be read-only; ask for const elements");
  if (!array.is_valid()) throw ValueError("view: the array is None");
  const auto type = array.dtype();
  const dlpack::Offer offer{const_cast<void*>(static_cast<const void*>(array.data())),
                            {dlpack::DeviceType{array.device_type()}, array.device_id()},
                            static_cast<std::int32_t>(array.ndim()),
                            {dlpack::TypeCode{type.code}, type.bits, type.lanes},
                            array.shape_ptr(),
                            array.stride_ptr(),
                            0,
                            is_read_only};
  Owner owner = dlpack::owner_of(array);
  if constexpr (Place == Residence::device) owner = dlpack::outlasting_work(std::move(owner));
  return dlpack::view_of_offer<Place, T, S>(offer, std::move(owner), dlpack::view_imports);
}

inline nanobind::capsule capsule_of(Owner owner) {
  auto kept = std::make_unique<Owner>(std::move(owner));
  nanobind::capsule capsule(kept.get(), [](void* p) noexcept { delete static_cast<Owner*>(p); });
  [[maybe_unused]] const Owner* const taken = kept.release();
  return capsule;
}

template <class Framework, bool IsWritable, element T, any_shape S, Residence Place>
auto array_of(const Stored<T, S, Place>& node) {
  static_assert(!(std::same_as<Framework, nanobind::numpy> && std::same_as<T, bfloat16>),
                "weft: NumPy has no bfloat16; use cast<float>, or to_ndarray<nanobind::pytorch>");
  static_assert(IsWritable || !std::same_as<Framework, nanobind::pytorch>,
                "weft: PyTorch has no read-only tensors; to_ndarray(eval(t)) makes a copy");
  AxisArray<S> strides = node.strides;
  settle_free_strides(node.shape.extents(), strides);
  if (std::same_as<Framework, nanobind::pytorch> &&
      std::ranges::any_of(strides, [](index_t stride) { return stride < 0; })) {
    throw ValueError("to_ndarray: PyTorch has no negative strides; pass eval(view), a copy");
  }
  std::array<std::size_t, S::rank> extents{};
  std::ranges::copy(node.shape, extents.begin());
  auto [owner, data, device] = dlpack::share(node, IsWritable, nullptr);
  using Element = std::conditional_t<IsWritable, T, const T>;
  return nanobind::ndarray<Framework, Element, nanobind::ndim<S::rank>>(
      data, S::rank, extents.data(), capsule_of(std::move(owner)), strides.data(),
      nanobind::dtype<T>(), static_cast<int>(device.type), device.id);
}

}  // namespace detail::python

/// A view of an array that the host can read, which it keeps alive. `T` is its very element type.
/// Throws `ShapeError` if its shape does not fit `Extents...`, and `ValueError` for all else.
template <detail::maybe_const_element T, index_t... Extents, class... Constraints>
[[nodiscard]] View<T, Extents...> view(const nanobind::ndarray<Constraints...>& array) {
  return detail::python::viewed<detail::Residence::host, T, Shape<Extents...>>(array);
}

/// The same on the current GPU, by the rules of `device_from_dlpack`; it needs <weft/cuda.cuh>.
template <detail::maybe_const_element T, index_t... Extents, class... Constraints>
[[nodiscard]] DeviceView<T, Extents...> device_view(
    const nanobind::ndarray<Constraints...>& array) {
  return detail::python::viewed<detail::Residence::device, T, Shape<Extents...>>(array);
}

inline namespace WEFT_PACK_NAMESPACE {

/// A tensor or a view as an array of `Framework`, which keeps the buffer alive; a lazy expression
/// is evaluated. The caller holds the GIL.
template <class Framework = nanobind::numpy, expression E>
[[nodiscard]] auto to_ndarray(E&& e) {
  if constexpr (detail::is_stored<detail::node_t<E>>) {
    return detail::python::array_of<Framework, detail::dlpack::writable_elements<E>>(
        detail::node_of(e));
  } else {
    return detail::python::array_of<Framework, true>(detail::node_of(weft::eval(e)));
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
