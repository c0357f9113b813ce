// The two directions of an exchange with another library.
#pragma once

#include <type_traits>
#include <utility>

#include <weft/engine/io/dlpack.hpp>
#include <weft/evaluation.hpp>

namespace weft::detail::dlpack {

/// Another library's tensor as a view that `owner` keeps alive, if it passes every check.
template <Residence Place, maybe_const_element T, any_shape S>
auto view_of_offer(const Offer& offer, Owner owner, ImportNames names) {
  using Element = std::remove_const_t<T>;
  const Request request{names, Place, element_type_of<Element>, S::static_extents,
                        !std::is_const_v<T>};
  AxisArray<S> extents{};
  AxisArray<S> strides{};
  auto* data = static_cast<Element*>(accept(offer, request, extents, strides));
  if constexpr (Place == Residence::device) check_reachable(offer.device, data, names.device);
  return wrap_node<!std::is_const_v<T>>(
      Stored<Element, S, Place>{std::move(owner), data, S(extents), strides});
}

/// An owner of a copy of another library's counted reference.
template <std::copy_constructible Handle>
Owner owner_of(const Handle& handle) {
  return adopt(new Handle(handle), [](void* copy) { delete static_cast<Handle*>(copy); });
}

/// Elements that another library may now use.
struct Shared {
  Owner owner;
  void* data;  ///< Null if there are none.
  Device device;
};

/// Makes `node` ready for another library. For device data, `consumer` waits as in `hand_over`.
template <element T, any_shape S, Residence Place>
Shared share(const Stored<T, S, Place>& node, bool is_writable, const Cuda* consumer) {
  T* const data = node.shape.size() == 0 ? nullptr : node.data;
  if constexpr (Place == Residence::device) {
    const Device device = device_holding(data);
    hand_over(data, is_writable, consumer);
    return {outlasting_work(node.owner), data, device};
  } else {
    return {node.owner, data, {}};
  }
}

/// A tensor or a view whose elements may be written.
template <class E>
concept writable_elements =
    requires(E& t) { requires !std::is_const_v<std::remove_pointer_t<decltype(t.data())>>; };

}  // namespace weft::detail::dlpack
