// The tensor that owns its elements.
#pragma once

#include <array>
#include <concepts>
#include <cstring>
#include <type_traits>
#include <utility>

#include <weft/view.hpp>

namespace weft {

/// Owns a row-major buffer that is aligned to 64 bytes. Copies are deep and moves are cheap.
/// Each of `Extents...` is a size or `dyn`.
template <element T, index_t... Extents>
class Tensor : public detail::Expression<Tensor<T, Extents...>, T, Shape<Extents...>> {
  using Node = detail::Stored<T, Shape<Extents...>>;
  /// Whether a tensor without a buffer still has elements by its shape.
  static constexpr bool is_never_empty = ((Extents > 0) && ...);

 public:
  /// Dynamic extents are 0. If there are none, the elements are 0.
  Tensor() {
    if constexpr (is_never_empty) {
      node_ = Node::allocated({});
      std::memset(node_.data, 0, static_cast<std::size_t>(this->size()) * sizeof(T));
    }
  }

  Tensor(const Tensor& other) : Tensor(detail::Access{}, Node{}) { *this = other; }
  Tensor(Tensor&& other) noexcept : node_(std::exchange(other.node_, {})) {}
  ~Tensor() = default;

  /// Evaluates `e`, which has the same rank, converting as `cast` does.
  template <expression E>
  Tensor(const E& e) {
    *this = e;
  }

  /// Takes over the buffer of a tensor whose static extents differ.
  template <index_t... Other>
    requires std::constructible_from<Shape<Extents...>, Shape<Other...>>
  Tensor(Tensor<T, Other...>&& other) {
    *this = std::move(other);
  }

  Tensor& operator=(const Tensor& other) {
    if (this != &other) operator= <Tensor>(other);
    return *this;
  }

  /// Replaces the buffer; earlier views keep the old one.
  Tensor& operator=(Tensor&& other) noexcept {
    node_ = std::exchange(other.node_, {});
    return *this;
  }

  /// The same, for a tensor whose static extents differ. Throws `ShapeError` if it does not fit.
  template <index_t... Other>
    requires std::constructible_from<Shape<Extents...>, Shape<Other...>>
  Tensor& operator=(Tensor<T, Other...>&& other) {
    node_ = detail::with_shape_type<Shape<Extents...>>(other.node());
    other.node_ = {};
    return *this;
  }

  /// Takes the shape and the values of `e`, or fills with a scalar. The buffer is kept if the shape
  /// is unchanged.
  template <detail::value E>
  Tensor& operator=(const E& e) {
    if constexpr (detail::scalar<E>) {
      replace(node_.shape, detail::source_node<T>(e));
    } else if constexpr (!std::constructible_from<Shape<Extents...>, typename E::shape_type>) {
      static_assert(detail::never<Shape<Extents...>, typename E::shape_type>,
                    "weft: a tensor takes the shape of what is assigned to it, so the ranks and "
                    "static extents must agree; to broadcast, use assign(tensor, e)");
    } else {
      replace(Shape<Extents...>(e.shape()), detail::node_of(e));
    }
    return *this;
  }

  /// The extents.
  [[nodiscard]] Shape<Extents...> shape() const { return node_.shape; }
  /// For each axis, the distance between neighbours in elements.
  [[nodiscard]] std::array<index_t, sizeof...(Extents)> strides() const { return node_.strides; }

  /// The first element.
  [[nodiscard]] T* data() { return node_.data; }
  [[nodiscard]] const T* data() const { return node_.data; }

  /// A view of all the elements, which keeps the buffer alive.
  [[nodiscard]] View<T, Extents...> view() { return detail::wrap_node<true>(node()); }
  [[nodiscard]] View<const T, Extents...> view() const { return detail::wrap_node<false>(node()); }

  /// The element, if every axis has an integer; otherwise a view of a slice. Throws `IndexError`.
  template <class... Subscripts>
  decltype(auto) operator()(const Subscripts&... subscripts) {
    return detail::index_stored<true>(node(), subscripts...);
  }
  template <class... Subscripts>
  decltype(auto) operator()(const Subscripts&... subscripts) const {
    return detail::index_stored<false>(node(), subscripts...);
  }

 private:
  friend detail::Access;
  template <element U, index_t... Other>
  friend class Tensor;

  Tensor(detail::Access /*key*/, Node node) : node_(std::move(node)) {}

  [[nodiscard]] const Node& node() const {
    if (is_never_empty && node_.data == nullptr) detail::throw_moved_from(node_.shape.extents());
    return node_;
  }

  template <detail::tree_node Source>
  void replace(const Shape<Extents...>& shape, const Source& source) {
    if (node_.data != nullptr && shape == node_.shape) {
      detail::write_node(node_, source, Cpu{});
    } else {
      Node fresh = Node::allocated(shape);
      detail::write_node(fresh, source, Cpu{}, true);
      node_ = std::move(fresh);
    }
  }

  Node node_;
};

/// `Tensor t = e;` keeps the element type and the static extents of `e`.
template <class E, element T, index_t... Extents>
Tensor(const detail::Expression<E, T, Shape<Extents...>>&) -> Tensor<T, Extents...>;

namespace detail {

/// A tensor whose elements are not initialised.
template <element T, index_t... Extents>
Tensor<T, Extents...> new_tensor(const Shape<Extents...>& shape) {
  return Access::make<Tensor<T, Extents...>>(Stored<T, Shape<Extents...>>::allocated(shape));
}

}  // namespace detail
}  // namespace weft
