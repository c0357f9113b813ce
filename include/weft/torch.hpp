// PyTorch's tensors as views, and weft's results as PyTorch's tensors, with no copy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <ATen/DLConvertor.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <weft/detail/exchange.hpp>

namespace weft {
namespace detail::pytorch {

/// Throws `ValueError` unless the tensor's memory holds its values, at its strides.
inline void check_plain(const at::Tensor& tensor, const char* operation) {
  const auto refuse = [&](const std::string& cause) {
    throw ValueError(operation + (": the tensor " + cause));
  };
  if (!tensor.defined()) refuse("is undefined");
  if (tensor.is_nested()) refuse("is nested");
  if (tensor.layout() != at::kStrided) refuse("is not strided; use to_dense()");
  if (tensor.is_quantized()) refuse("is quantized; use int_repr() or dequantize()");
  if (tensor.is_neg()) refuse("is negated lazily; use resolve_neg()");
  if (!tensor.is_cpu() && !tensor.is_cuda()) refuse("is on the device " + tensor.device().str());
  if (tensor._is_zerotensor() || !tensor.has_storage() ||
      tensor.key_set().has(c10::DispatchKey::Functionalize)) {
    refuse("has no memory of its own; use it inside a registered operator");
  }
  const auto needed =
      at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize(),
                                       static_cast<std::size_t>(tensor.storage_offset()));
  if (tensor.storage().nbytes() < needed)
    refuse("lies outside its storage, which was freed or shrunk");
}

template <maybe_const_element T>
dlpack::Offer offer_of(const at::Tensor& tensor) {
  const auto type = at::getDLDataType(tensor);
  // Asking for writable memory ends PyTorch's copy-on-write sharing.
  void* const data =
      std::is_const_v<T> ? const_cast<void*>(tensor.const_data_ptr()) : tensor.mutable_data_ptr();
  return {data,
          {tensor.is_cuda() ? dlpack::DeviceType::cuda : dlpack::DeviceType::cpu,
           static_cast<std::int32_t>(tensor.get_device())},
          static_cast<std::int32_t>(tensor.dim()),
          {dlpack::TypeCode{type.code}, type.bits, type.lanes},
          tensor.sizes().data(),
          tensor.strides().data(),
          0,
          false};
}

template <Residence Place, maybe_const_element T, any_shape S>
auto viewed(const at::Tensor& tensor) {
  check_plain(tensor, dlpack::view_imports.into(Place));
  const dlpack::Offer offer = offer_of<T>(tensor);
  // The storage, since `set_` or `data =` may give the tensor another.
  return dlpack::view_of_offer<Place, T, S>(offer, dlpack::owner_of(tensor.storage()),
                                            dlpack::view_imports);
}

template <element T>
at::ScalarType scalar_type_of() {
  const dlpack::DataType type = dlpack::data_type_of(element_type_of<T>);
  return at::toScalarType({static_cast<std::uint8_t>(type.code), type.bits, type.lanes});
}

template <element T, any_shape S, Residence Place>
at::Tensor tensor_of(const Stored<T, S, Place>& node) {
  AxisArray<S> strides = node.strides;
  settle_free_strides(node.shape.extents(), strides);
  if (std::ranges::any_of(strides, [](index_t stride) { return stride < 0; })) {
    throw ValueError("to_torch: PyTorch has no negative strides; pass eval(view), which is a copy");
  }
  auto [owner, data, place] = dlpack::share(node, true, nullptr);
  const at::Device device = place.type == dlpack::DeviceType::cuda
                                ? at::Device(at::kCUDA, static_cast<at::DeviceIndex>(place.id))
                                : at::Device(at::kCPU);
  return at::from_blob(
      data, node.shape.extents(), strides, [kept = std::move(owner)](void* /*data*/) {},
      at::TensorOptions().dtype(scalar_type_of<T>()).device(device), device);
}

}  // namespace detail::pytorch

/// A view of a tensor on the CPU, which keeps its storage alive. `T` is its very element type, and
/// const unless you write it. Throws `ShapeError` if its shape does not fit `Extents...`, and
/// `ValueError` for all else.
template <detail::maybe_const_element T, index_t... Extents>
[[nodiscard]] View<T, Extents...> view(const at::Tensor& tensor) {
  return detail::pytorch::viewed<detail::Residence::host, T, Shape<Extents...>>(tensor);
}

/// The same on the current GPU; it needs <weft/cuda.cuh>. Evaluate on PyTorch's current stream.
template <detail::maybe_const_element T, index_t... Extents>
[[nodiscard]] DeviceView<T, Extents...> device_view(const at::Tensor& tensor) {
  return detail::pytorch::viewed<detail::Residence::device, T, Shape<Extents...>>(tensor);
}

/// Tells autograd of a write to `tensor`, which it cannot see. A backward pass that needs the old
/// values then fails, where it would have been wrong.
inline void mark_written(const at::Tensor& tensor) { tensor.unsafeGetTensorImpl()->bump_version(); }

inline namespace WEFT_PACK_NAMESPACE {

/// A tensor or a view as PyTorch's, which keeps the buffer alive; a lazy expression is evaluated.
/// For device data this waits for weft's work on it. Throws `ValueError` for a negative stride.
template <expression E>
[[nodiscard]] at::Tensor to_torch(E&& e) {
  if constexpr (detail::dlpack::writable_elements<E>) {
    return detail::pytorch::tensor_of(detail::node_of(e));
  } else {
    static_assert(!detail::is_stored<detail::node_t<E>>,
                  "weft: PyTorch has no read-only tensors; to_torch(eval(t)) makes a copy");
    return detail::pytorch::tensor_of(detail::node_of(weft::eval(e)));
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
