// DLPack: tensors shared with NumPy, PyTorch and others, with no copy.
#pragma once

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "weft: <weft/dlpack.hpp> needs <dlpack/dlpack.h> of DLPack 1.x on the include path"
#else

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/detail/exchange.hpp>

namespace weft {
namespace detail::dlpack {

static_assert(DeviceType{kDLCPU} == DeviceType::cpu && DeviceType{kDLCUDA} == DeviceType::cuda &&
              DeviceType{kDLCUDAHost} == DeviceType::cuda_host &&
              DeviceType{kDLROCMHost} == DeviceType::rocm_host &&
              DeviceType{kDLCUDAManaged} == DeviceType::cuda_managed);
static_assert(TypeCode{kDLInt} == TypeCode::signed_int &&
              TypeCode{kDLUInt} == TypeCode::unsigned_int &&
              TypeCode{kDLFloat} == TypeCode::floating &&
              TypeCode{kDLBfloat} == TypeCode::brain_floating &&
              TypeCode{kDLComplex} == TypeCode::complex && TypeCode{kDLBool} == TypeCode::boolean);

template <class Managed>
concept versioned = std::same_as<Managed, DLManagedTensorVersioned>;

/// One of DLPack's two structures that own a tensor.
template <class Managed>
concept managed_tensor = versioned<Managed> || std::same_as<Managed, DLManagedTensor>;

template <managed_tensor Managed>
void release(void* object) {
  auto* managed = static_cast<Managed*>(object);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

inline Offer offer_of(const DLTensor& tensor, bool is_read_only) {
  return {tensor.data,
          {static_cast<DeviceType>(tensor.device.device_type), tensor.device.device_id},
          tensor.ndim,
          {TypeCode{tensor.dtype.code}, tensor.dtype.bits, tensor.dtype.lanes},
          tensor.shape,
          tensor.strides,
          tensor.byte_offset,
          is_read_only};
}

template <Residence Place, maybe_const_element T, any_shape S, managed_tensor Managed>
auto imported(Managed* managed) {
  if (managed == nullptr) throw_null(Place);
  Owner owner = adopt(managed, &release<Managed>);
  bool is_read_only = false;
  if constexpr (versioned<Managed>) {
    // Under another major version, only the deleter is sure to be where it is expected.
    const DLPackVersion version = managed->version;
    if (version.major != DLPACK_MAJOR_VERSION) throw_version(Place, version.major, version.minor);
    is_read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  }
  if constexpr (Place == Residence::device) owner = outlasting_work(std::move(owner));
  return view_of_offer<Place, T, S>(offer_of(managed->dl_tensor, is_read_only), std::move(owner),
                                    dlpack_imports);
}

/// An exported tensor, with all that it points to.
template <managed_tensor Managed>
struct Export {
  Owner owner;
  PerAxis extents{};
  PerAxis strides{};
  Managed managed{};

  static void destroy(Managed* self) { delete static_cast<Export*>(self->manager_ctx); }
};

template <managed_tensor Managed, element T, any_shape S, Residence Place>
Managed* exported(const Stored<T, S, Place>& node, bool is_writable, const Cuda* consumer) {
  const DataType type = data_type_of(element_type_of<T>);
  auto [owner, data, device] = share(node, is_writable, consumer);
  auto* whole = new Export<Managed>{std::move(owner)};
  for (std::size_t axis = 0; axis != node.strides.size(); ++axis) {
    whole->extents[axis] = node.shape.extents()[axis];
    whole->strides[axis] = node.strides[axis];
  }
  Managed& managed = whole->managed;
  managed.manager_ctx = whole;
  managed.deleter = &Export<Managed>::destroy;
  managed.dl_tensor = {data,
                       {static_cast<DLDeviceType>(device.type), device.id},
                       S::rank,
                       {static_cast<std::uint8_t>(type.code), type.bits, type.lanes},
                       whole->extents.data(),
                       whole->strides.data(),
                       0};
  if constexpr (versioned<Managed>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = is_writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  }
  return &managed;
}

template <managed_tensor Managed, expression E>
Managed* export_stored(E& t, const Cuda* consumer) {
  static_assert(is_stored<node_t<E>>, "weft: to_dlpack needs a tensor or a view; eval it first");
  if constexpr (is_stored<node_t<E>>) {
    constexpr bool is_writable = writable_elements<E>;
    static_assert(is_writable || versioned<Managed>,
                  "weft: a DLManagedTensor cannot be marked read-only; export eval(t) instead");
    return exported<Managed>(node_of(t), is_writable, consumer);
  } else {
    return nullptr;
  }
}

}  // namespace detail::dlpack

/// Shares a tensor or a view, as read-only if its elements are const. The result keeps the buffer
/// alive until its `deleter` is called, which its receiver must do once. For device data this waits
/// for weft's work on the buffer. `to_dlpack<DLManagedTensor>(t)` gives the older structure.
template <detail::dlpack::managed_tensor Managed = DLManagedTensorVersioned, expression E>
[[nodiscard]] Managed* to_dlpack(E&& t) {
  return detail::dlpack::export_stored<Managed>(t, nullptr);
}

/// The same for device data, but it is the receiver's stream that waits, and not the host.
template <detail::dlpack::managed_tensor Managed = DLManagedTensorVersioned, expression E>
[[nodiscard]] Managed* to_dlpack(E&& t, const Cuda& receiver) {
  static_assert(detail::residence_of<E> != detail::Residence::host,
                "weft: host data has no stream; use to_dlpack(t)");
  return detail::dlpack::export_stored<Managed>(t, &receiver);
}

/// A view of another library's tensor in memory that the host can read. `T` is its very element
/// type, and const if it is read-only. This takes `managed` over even if it throws: the deleter
/// runs once, then or when the last view or expression of the tensor goes. Throws `ShapeError` if
/// its shape does not fit `Extents...`, and `ValueError` for all else.
template <detail::maybe_const_element T, index_t... Extents, detail::dlpack::managed_tensor Managed>
[[nodiscard]] View<T, Extents...> from_dlpack(Managed* managed) {
  return detail::dlpack::imported<detail::Residence::host, T, Shape<Extents...>>(managed);
}

/// The same for memory that the current GPU can use; it needs <weft/cuda.cuh>. The data must be
/// ready on the streams that use it. The deleter runs after the GPU has ended its work.
template <detail::maybe_const_element T, index_t... Extents, detail::dlpack::managed_tensor Managed>
[[nodiscard]] DeviceView<T, Extents...> device_from_dlpack(Managed* managed) {
  return detail::dlpack::imported<detail::Residence::device, T, Shape<Extents...>>(managed);
}

}  // namespace weft

#endif
