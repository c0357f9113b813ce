// Views: elements in memory that something else owns.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

#include <weft/assignment.hpp>
#include <weft/detail/view_iterator.hpp>
#include <weft/kernels/concealed.hpp>

namespace weft {
namespace detail {

/// The offset of one element. `IsDense` says that the last stride is 1.
template <bool IsDense, tree_node N, std::size_t... Axis, extent... Indices>
WEFT_HOST_INLINE index_t offset_of_element([[maybe_unused]] const N& node,
                                           std::index_sequence<Axis...> /*axes*/,
                                           Indices... indices) {
  index_t offset = 0;
  ((offset += checked_index<Axis>(to_index(indices), node.shape) *
              (IsDense && Axis + 1 == sizeof...(Axis) ? 1 : node.strides[Axis])),
   ...);
  return offset;
}

/// `node(subscripts...)` for stored elements: on the host, one of them if each axis has an integer;
/// else a view.
template <bool Writable, bool IsDense, element T, any_shape S, Residence Place, class... Subscripts>
WEFT_HOST_INLINE decltype(auto) index_stored(const Stored<T, S, Place>& node,
                                             const Subscripts&... subscripts) {
  if constexpr (Place == Residence::host && sizeof...(Subscripts) == S::rank &&
                (extent<Subscripts> && ...)) {
    T* const data = node.data;
    const index_t offset =
        offset_of_element<IsDense>(node, std::make_index_sequence<S::rank>{}, subscripts...);
    return static_cast<std::conditional_t<Writable, T, const T>&>(data[offset]);
  } else if constexpr (sizeof...(Subscripts) > S::rank && (extent<Subscripts> && ...)) {
    // An element is what the caller expects, so no second error follows this one.
    static_cast<void>(is_valid_slicing<S, Subscripts...>());
    return *node.data;
  } else {
    return slice_node<Writable>(node, subscripts...);
  }
}

/// The same elements under another type of shape.
template <any_shape S, element T, any_shape From, Residence Place>
Stored<T, S, Place> with_shape_type(const Stored<T, From, Place>& node) {
  return {node.owner, node.data, S(node.shape), node.strides};
}

/// A tensor or a view that a view of the type `V` can be made of.
template <class E, class V>
concept viewable_as = expression<E> && std::constructible_from<V, E&>;

/// All but the name of a `View` or a `DeviceView`.
template <Residence Place, class T, index_t... Extents>
class BasicView : public Expression<BasicView<Place, T, Extents...>, std::remove_const_t<T>,
                                    Shape<Extents...>> {
  using Node = Stored<std::remove_const_t<T>, Shape<Extents...>, Place>;
  template <class E>
  static constexpr bool is_alike = descends_from<std::remove_cvref_t<E>, BasicView>;

 public:
  /// A view of nothing, to `rebind` later. Its dynamic extents are 0; if it has none, reading it is
  /// a `ValueError`.
  BasicView() = default;
  BasicView(const BasicView&) = default;
  ~BasicView() = default;

  /// A view of a tensor or of another view, to which it may add `const` and `dyn`.
  template <expression E>
    requires(
        !std::same_as<std::remove_cvref_t<E>, BasicView> &&
        residence_of<std::remove_cvref_t<E>> == Place &&
        std::convertible_to<decltype(std::declval<E&>().data()), T*> &&
        std::constructible_from<Shape<Extents...>, typename std::remove_cvref_t<E>::shape_type>)
  explicit(!std::convertible_to<typename std::remove_cvref_t<E>::shape_type, Shape<Extents...>>)
      BasicView(E&& other)
      : node_(with_shape_type<Shape<Extents...>>(node_of(other))) {}

  // NOLINTBEGIN(misc-unconventional-assign-operator): these write elements, and rebind nothing.
  /// Writes through a slice, as `assign` does: `t(range(0, 2)) = e`.
  template <value E, class = ThisTarget>
  void operator=(const E& e) && {
    weft::assign(*this, e);
  }

  /// A named view of `const` elements cannot write, so assigning to it is `rebind`.
  template <viewable_as<BasicView> E>
    requires std::is_const_v<T>
  view_t<Place, T, Extents...>& operator=(E&& other) & noexcept(is_alike<E>) {
    rebind(other);
    return static_cast<view_t<Place, T, Extents...>&>(*this);
  }

  // On any other named view `=` could mean rebinding too, and writing through would break
  // `std::swap`.
  template <value E>
  void operator=(const E&) const& = delete;  // weft: use assign(view, e) or view.rebind(other)
  void operator=(const BasicView&) const& =
      delete;  // weft: use assign(view, e) or view.rebind(other)
  // NOLINTEND(misc-unconventional-assign-operator)

  /// Makes this a view of the elements of `other`, and writes none. Throws `ShapeError` if a static
  /// extent differs.
  template <viewable_as<BasicView> E>
  void rebind(E&& other) & {
    if constexpr (is_alike<E>) {
      node_ = static_cast<const BasicView&>(other).node_;
    } else {
      node_ = BasicView(other).node_;
    }
  }

  /// Exchanges what two views show, and no elements.
  void swap(BasicView& other) & noexcept { std::swap(node_, other.node_); }
  friend void swap(view_t<Place, T, Extents...>& a, view_t<Place, T, Extents...>& b) noexcept {
    a.swap(b);
  }

  /// The extents.
  [[nodiscard]] Shape<Extents...> shape() const { return node_.shape; }
  /// The element whose indices are all 0.
  [[nodiscard]] T* data() const { return node_.data; }
  /// For each axis, the distance between neighbours in elements. An axis without neighbours has
  /// one that BLAS accepts.
  [[nodiscard]] std::array<index_t, sizeof...(Extents)> strides() const {
    auto strides = node_.strides;
    settle_free_strides(node_.shape.extents(), strides);
    return strides;
  }
  /// Whether the elements follow one another in row-major order, so that `data()` reaches them all.
  [[nodiscard]] bool is_contiguous() const {
    return is_dense(node_.shape.extents(), node_.strides);
  }
  /// Another view of the same elements.
  [[nodiscard]] view_t<Place, T, Extents...> view() const {
    return wrap_node<!std::is_const_v<T>>(node_);
  }

  /// The element, if every axis has an integer; otherwise a slice. Throws `IndexError`.
  template <class... Subscripts>
  [[nodiscard]] decltype(auto) operator()(const Subscripts&... subscripts) const {
    return index_stored<!std::is_const_v<T>, false>(node(), subscripts...);
  }

 private:
  friend Access;
  BasicView(Access /*key*/, Node node) : node_(std::move(node)) {}

  [[nodiscard]] WEFT_HOST_INLINE const Node& node() const {
    if (is_never_empty<Shape<Extents...>> && node_.data == nullptr) [[unlikely]]
      throw_unbound_view(Shape<Extents...>::static_extents);
    return node_;
  }

  Node node_;
};

}  // namespace detail

/// Strided elements of `T`, read-only if that is const. Copying a view does not copy them. A view
/// of a `Tensor` keeps its buffer alive; one of foreign memory borrows it.
template <class T, index_t... Extents>
class View : public detail::BasicView<detail::Residence::host, T, Extents...> {
  using Base = detail::BasicView<detail::Residence::host, T, Extents...>;

 public:
  using Base::Base;
  using Base::operator=;
  View() = default;
  View(const View&) = default;
  ~View() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): as for any other expression on the right.
  WEFT_PER_TARGET void operator=(const View& e) && { weft::assign(*this, e); }
  void operator=(const View&) const& = delete;  // weft: use assign(view, e) or view.rebind(other)
  // NOLINTEND(misc-unconventional-assign-operator)

  /// Random-access iterators over all the elements, in row-major order.
  using iterator = detail::ViewIterator<T, sizeof...(Extents)>;
  [[nodiscard]] iterator begin() const { return at_end(false); }
  [[nodiscard]] iterator end() const { return at_end(true); }

 private:
  [[nodiscard]] iterator at_end(bool is_last) const {
    const auto& node = detail::node_of(*this);
    return {node.data, node.shape.extents(), node.strides, is_last};
  }
};

namespace detail {

template <class T>
concept maybe_const_element = element<std::remove_const_t<T>>;

/// One stride for each axis: `{n, 1}`, or another view's `strides()`.
template <std::size_t Rank>
struct StrideList {
  template <extent... E>
  StrideList(E... strides) : values{} {
    static_assert(sizeof...(E) == Rank, "weft: strided_view needs one stride for each axis");
    if constexpr (sizeof...(E) == Rank) values = {static_cast<index_t>(strides)...};
  }
  StrideList(const std::array<index_t, Rank>& strides) : values(strides) {}

  std::array<index_t, Rank> values;
};

/// Whether `check_borrowed` has nothing to find: the pointer is aligned, and no product is large.
template <element T, any_shape S>
WEFT_HOST_INLINE bool is_plainly_valid(const T* data, const S& shape, const AxisArray<S>& strides) {
  std::size_t bits = 0;
  for (std::size_t axis = 0; axis != strides.size(); ++axis)
    bits |= static_cast<std::size_t>(shape.extents()[axis] | strides[axis]);
  // The compiler would take the pointer to be aligned.
  const auto address = concealed(reinterpret_cast<std::uintptr_t>(data));
  return address != 0 && address % sizeof(T) == 0 && bits >> 28U == 0;
}

/// A view of a caller's memory in `Place`.
template <Residence Place, maybe_const_element T, any_shape S>
auto borrow(T* data, const S& shape, const AxisArray<S>& strides) {
  using Element = std::remove_const_t<T>;
  if (!is_plainly_valid<Element>(data, shape, strides)) [[unlikely]] {
    check_borrowed(data, S(shape).extents(), AxisArray<S>(strides), sizeof(T));
  }
  // The type of the view keeps const data from being written.
  return wrap_node<!std::is_const_v<T>>(
      Stored<Element, S, Place>{{}, const_cast<Element*>(data), shape, strides});
}

/// Something that holds elements one after another.
template <class C>
concept container = !expression<C> && requires(C& elements) {
  std::size(elements);
  requires maybe_const_element<std::remove_pointer_t<decltype(std::data(elements))>>;
};

/// An array of several axes whose `data()` may not be in the order of its rows. Those of xtensor
/// and Boost have strides, and iterate over plain memory if it is; Eigen's tensors have a `Layout`.
template <class C>
concept in_another_order =
    (requires(C& c) { c.strides(); } &&
     !requires(C& c) { requires std::contiguous_iterator<decltype(c.begin())>; }) ||
    requires { requires int{C::Layout} == 0 && C::NumIndices > 1; };

/// A container's size as an extent, which is static if the container's type fixes it.
template <container C>
auto container_extent(C& elements) {
  if constexpr (requires { std::span(elements); }) {
    constexpr std::size_t size = decltype(std::span(elements))::extent;
    if constexpr (size != std::dynamic_extent) {
      return dim<size>;
    } else {
      return std::size(elements);
    }
  } else {
    return std::size(elements);
  }
}

}  // namespace detail

/// Borrows memory with one stride for each axis, in elements. Negative and zero strides are
/// allowed.
template <detail::maybe_const_element T, index_t... Extents>
[[nodiscard]] View<T, Extents...> strided_view(
    T* data, const Shape<Extents...>& shape,
    const std::type_identity_t<detail::StrideList<sizeof...(Extents)>>& strides) {
  return detail::borrow<detail::Residence::host>(data, shape, strides.values);
}

/// Borrows row-major memory. `extents` are integers and `dim<N>`s, or one `Shape`.
template <class Pointer, class... Arguments>
  requires(std::is_pointer_v<Pointer> &&
           detail::maybe_const_element<std::remove_pointer_t<Pointer>> &&
           detail::shape_arguments<Arguments...>)
[[nodiscard]] auto view(const Pointer& data, const Arguments&... extents) {
  static_assert(sizeof...(Arguments) > 0,
                "weft: a view of a pointer needs extents: view(pointer, n)");
  const auto shape = detail::to_shape(extents...);
  return strided_view(data, shape, detail::dense_strides(shape));
}

/// Borrows a contiguous container in the order of its memory, as one axis or with the extents
/// given. Throws `ShapeError` if their size is not the container's.
template <detail::container C, class... Arguments>
  requires detail::shape_arguments<Arguments...>
[[nodiscard]] auto view(C&& elements, const Arguments&... extents) {
  static_assert(
      std::is_lvalue_reference_v<C> || std::ranges::enable_borrowed_range<std::remove_cvref_t<C>>,
      "weft: a view of a temporary container would dangle; name the container first");
  static_assert(!detail::in_another_order<std::remove_cvref_t<C>>,
                "weft: this container may be column-major or have gaps; pass its data(), shape and "
                "strides to strided_view");
  if constexpr (sizeof...(Arguments) == 0) {
    return weft::view(std::data(elements), detail::container_extent(elements));
  } else {
    const auto shape = detail::to_shape(extents...);
    detail::check_container_size(static_cast<index_t>(std::size(elements)), shape.extents());
    return weft::view(std::data(elements), shape);
  }
}

/// `t.view()`, for generic code.
template <expression E>
  requires requires(E& t) { t.view(); }
[[nodiscard]] auto view(E&& t) {
  return t.view();
}

}  // namespace weft
