// The tensor that owns its elements.
#pragma once

#include <array>
#include <concepts>
#include <cstring>
#include <type_traits>
#include <utility>

#include <weft/view.hpp>

namespace weft {

template <element T, index_t... Extents>
class DeviceTensor;

namespace detail {

/// Arguments that could be either the extents or the elements of a tensor.
template <class... Arguments>
concept bare_numbers = shape_arguments<Arguments...> || (scalar<Arguments> && ...);

/// Whether storing an `E` as `T` would make floats whole.
template <class E, class T>
concept drops_fractions = floating<typename E::value_type> && !floating<T>;

/// All but the name of a `Tensor` or a `DeviceTensor`, which is `Self`.
template <template <class, index_t...> class Self, Residence Place, element T, index_t... Extents>
class BasicTensor
    : public Expression<BasicTensor<Self, Place, T, Extents...>, T, Shape<Extents...>> {
  using Node = Stored<T, Shape<Extents...>, Place>;
  using Derived = Self<T, Extents...>;
  using Executor = executor_for_t<Place>;
  /// Whether a tensor without a buffer still has elements by its shape.
  static constexpr bool is_never_empty = detail::is_never_empty<Shape<Extents...>>;

 public:
  /// Dynamic extents are 0. If there are none, the elements are 0.
  WEFT_PER_TARGET BasicTensor() {
    if constexpr (is_never_empty && Place == Residence::host) {
      node_ = new_array<T>(Shape<Extents...>{}, Executor{});
      std::memset(static_cast<void*>(node_.data), 0,
                  static_cast<std::size_t>(this->size()) * sizeof(T));
    } else if constexpr (is_never_empty) {
      take(T{});
    }
  }

  WEFT_PER_TARGET BasicTensor(const BasicTensor& other) : BasicTensor(Access{}, Node{}) {
    take(other);
  }
  BasicTensor(BasicTensor&& other) noexcept : node_(std::exchange(other.node_, {})) {}
  ~BasicTensor() = default;

  /// Evaluates `e`, which has the same rank, converting as `cast` does. That is explicit from
  /// floats to integers.
  template <expression E, class = ThisTarget>
  explicit(drops_fractions<E, T>) BasicTensor(const E& e) {
    take(e);
  }

  /// Does not compile, since the numbers could be extents or elements.
  template <class First, class... Rest>
    requires bare_numbers<First, Rest...>
  explicit BasicTensor(const First& /*first*/, const Rest&... /*rest*/) {
    static_assert(never<First>,
                  "weft: make a tensor from extents with zeros<T>(2, 3) or empty<T>(2, 3), and "
                  "from elements with tensor<T>({2, 3})");
  }

  /// Takes over the buffer of a tensor whose static extents differ.
  template <index_t... Other>
    requires std::constructible_from<Shape<Extents...>, Shape<Other...>>
  BasicTensor(Self<T, Other...>&& other) {
    take_buffer(other);
  }

  WEFT_PER_TARGET BasicTensor& operator=(const BasicTensor& other) {
    if (this != &other) take(other);
    return *this;
  }

  /// Replaces the buffer; earlier views keep the old one.
  BasicTensor& operator=(BasicTensor&& other) noexcept {
    node_ = std::exchange(other.node_, {});
    return *this;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator): they return the class that users name.

  /// The same, for a tensor whose static extents differ. Throws `ShapeError` if it does not fit.
  template <index_t... Other>
    requires std::constructible_from<Shape<Extents...>, Shape<Other...>>
  Derived& operator=(Self<T, Other...>&& other) {
    take_buffer(other);
    return static_cast<Derived&>(*this);
  }

  /// Takes the shape and the values of `e`, or fills with a scalar. The buffer is kept if the shape
  /// is unchanged.
  template <value E, class = ThisTarget>
  Derived& operator=(const E& e) {
    take(e);
    return static_cast<Derived&>(*this);
  }

  // NOLINTEND(misc-unconventional-assign-operator)

  /// The extents.
  [[nodiscard]] Shape<Extents...> shape() const { return node_.shape; }
  /// For each axis, the distance between neighbours in elements.
  [[nodiscard]] std::array<index_t, sizeof...(Extents)> strides() const { return node_.strides; }

  /// The first element.
  [[nodiscard]] T* data() { return node_.data; }
  [[nodiscard]] const T* data() const { return node_.data; }

  /// Always true; a view may have gaps.
  [[nodiscard]] static constexpr bool is_contiguous() { return true; }

  /// A view of all the elements, which keeps the buffer alive.
  [[nodiscard]] view_t<Place, T, Extents...> view() { return wrap_node<true>(node()); }
  [[nodiscard]] view_t<Place, const T, Extents...> view() const { return wrap_node<false>(node()); }

  /// The element, if every axis has an integer; otherwise a view of a slice. Throws `IndexError`.
  template <class... Subscripts>
  [[nodiscard]] decltype(auto) operator()(const Subscripts&... subscripts) {
    return index_stored<true, true>(node(), subscripts...);
  }
  template <class... Subscripts>
  [[nodiscard]] decltype(auto) operator()(const Subscripts&... subscripts) const {
    return index_stored<false, true>(node(), subscripts...);
  }

 private:
  friend Access;
  template <template <class, index_t...> class, Residence, element, index_t...>
  friend class BasicTensor;

  BasicTensor(Access /*key*/, Node node) : node_(std::move(node)) {}

  [[nodiscard]] const Node& node() const {
    if (is_never_empty && node_.data == nullptr)
      throw_moved_from(Shape<Extents...>::static_extents);
    return node_;
  }

  template <index_t... Other>
  void take_buffer(BasicTensor<Self, Place, T, Other...>& other) {
    node_ = with_shape_type<Shape<Extents...>>(other.node());
    other.node_ = {};
  }

  template <value E, class = ThisTarget>
  WEFT_HOST_INLINE void take(const E& e) {
    if constexpr (scalar<E>) {
      replace(node_.shape, source_node<T>(e));
    } else if constexpr (!std::constructible_from<Shape<Extents...>, typename E::shape_type>) {
      static_assert(
          never<Shape<Extents...>, typename E::shape_type>,
          "weft: a tensor takes the shape of what is assigned to it, so the ranks and "
          "static extents must agree; `Tensor t = e` deduces them, and assign(t, e) broadcasts");
    } else {
      replace(Shape<Extents...>(e.shape()), node_of(e));
    }
  }

  template <tree_node Source, class = ThisTarget>
  void replace(const Shape<Extents...>& shape, const Source& source) {
    if (node_.data != nullptr && shape == node_.shape) {
      write_node(node_, source, Executor{});
    } else {
      Node fresh = new_array<T>(shape, Executor{});
      write_node(fresh, source, Executor{}, true);
      node_ = std::move(fresh);
    }
  }

  Node node_;
};

}  // namespace detail

/// Owns a row-major buffer that is aligned to 64 bytes. Copies are deep and moves are cheap.
/// Each of `Extents...` is a size or `dyn`.
template <element T, index_t... Extents>
class [[nodiscard]] Tensor
    : public detail::BasicTensor<Tensor, detail::Residence::host, T, Extents...> {
  using Base = detail::BasicTensor<weft::Tensor, detail::Residence::host, T, Extents...>;

 public:
  using Base::Base;
  using Base::operator=;

  // If these two were inherited, g++ would leave the user's line out of their errors.
  template <expression E, class = detail::ThisTarget>
  explicit(detail::drops_fractions<E, T>) Tensor(const E& e) : Base(e) {}
  template <class First, class... Rest>
    requires detail::bare_numbers<First, Rest...>
  explicit Tensor(const First& first, const Rest&... rest) : Base(first, rest...) {}

  WEFT_PER_TARGET Tensor() = default;
  WEFT_PER_TARGET Tensor(const Tensor&) = default;
  Tensor(Tensor&&) = default;
  WEFT_PER_TARGET Tensor& operator=(const Tensor&) = default;
  Tensor& operator=(Tensor&&) = default;
  ~Tensor() = default;

  /// Pointers to all the elements, in row-major order.
  using iterator = T*;
  using const_iterator = const T*;
  [[nodiscard]] T* begin() { return detail::node_of(*this).data; }
  [[nodiscard]] T* end() { return begin() + this->size(); }
  [[nodiscard]] const T* begin() const { return detail::node_of(*this).data; }
  [[nodiscard]] const T* end() const { return begin() + this->size(); }
};

/// `Tensor t = e;` keeps the element type and the static extents of `e`.
template <class E, element T, index_t... Extents>
Tensor(const detail::Expression<E, T, Shape<Extents...>>&) -> Tensor<T, Extents...>;

namespace detail {

/// The tensor that owns a new row-major array.
template <element T, index_t... Extents, Residence Place>
auto own_node(Stored<T, Shape<Extents...>, Place> node) {
  using Result = std::conditional_t<Place == Residence::device, DeviceTensor<T, Extents...>,
                                    Tensor<T, Extents...>>;
  return Access::make<Result>(std::move(node));
}

/// A tensor whose elements are not initialised.
template <element T, index_t... Extents>
Tensor<T, Extents...> new_tensor(const Shape<Extents...>& shape) {
  return own_node(new_array<T>(shape, Cpu{}));
}

}  // namespace detail
}  // namespace weft
