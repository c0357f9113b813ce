// Shapes: a static rank, and extents that are each static or dynamic.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <weft/kernels/element.hpp>
#include <weft/kernels/errors.hpp>

namespace weft {

/// Marks an extent that is known at run time only: `Shape<dyn, 3>`.
inline constexpr index_t dyn = -1;

namespace detail {

/// The extents or the strides of an array of any rank.
using Extents = std::span<const index_t>;

/// The type of `dim<N>`.
template <index_t N>
struct Dim {
  constexpr operator index_t() const { return N; }
};

/// The static extent that an argument of type `E` stands for.
template <class E>
inline constexpr index_t static_extent_of = dyn;
template <index_t N>
inline constexpr index_t static_extent_of<Dim<N>> = N;

/// An integer or a `dim<N>`.
template <class E>
concept extent = integer<E> || static_extent_of<E> != dyn;

/// `value` as an index. A huge unsigned value stays huge: wrapped, it would count from the end.
template <extent E>
constexpr index_t to_index(E value) {
  if constexpr (std::is_unsigned_v<E> && sizeof(E) == sizeof(index_t)) {
    constexpr index_t largest = std::numeric_limits<index_t>::max();
    return value > E{largest} ? largest : static_cast<index_t>(value);
  } else {
    return static_cast<index_t>(value);
  }
}

[[noreturn]] void throw_huge_extent(std::size_t extent);

/// `value` as an extent. Throws `ShapeError` for an unsigned one that `index_t` does not hold.
template <extent E>
constexpr index_t to_extent(E value) {
  const auto result = static_cast<index_t>(value);
  if constexpr (std::is_unsigned_v<E>) {
    if (result < 0) throw_huge_extent(value);
  }
  return result;
}

/// Whether no extent is negative and the product of those that are not 0 fits `index_t`.
constexpr bool are_valid_extents(Extents extents) {
  index_t product = 1;
  for (const index_t n : extents) {
    if (n < 0 || (n > 0 && __builtin_mul_overflow(product, n, &product))) return false;
  }
  return true;
}

/// The product of the extents.
constexpr index_t element_count(Extents extents) {
  index_t product = 1;
  for (const index_t n : extents) product *= n;
  return product;
}

/// `(2, 3)`, `(3)` or `()`.
std::string shape_text(Extents extents);
std::ostream& print_shape(std::ostream& out, Extents extents);

[[noreturn]] void throw_invalid_extents(Extents extents);
[[noreturn]] void throw_static_mismatch(Extents extents, Extents static_extents);
[[noreturn]] void throw_bad_axis(index_t axis, Extents extents);

/// Selects the constructor of `Shape` that checks nothing. It has to be named: `{}` is not one.
struct Trusted {
  explicit Trusted() = default;
};

/// Gives the compile error for extents that no shape has. It is apart from `Shape`, since clang
/// gives up on a class whose own assertion fails, and then reports each use of it.
template <index_t... Static>
constexpr bool diagnose_extents() {
  static_assert(sizeof...(Static) <= max_rank, "weft: the rank is at most 8");
  static_assert(((Static >= dyn) && ...), "weft: an extent is weft::dyn or at least 0");
  return true;
}

}  // namespace detail

/// An extent that is part of the type: `shape(n, dim<3>)`.
template <index_t N>
  requires(N >= 0)
inline constexpr detail::Dim<N> dim{};

/// The extents of a tensor or an expression. Each of `Static...` is a size or `dyn`.
template <index_t... Static>
class Shape {
  static_assert(detail::diagnose_extents<Static...>());
  using Array = std::array<index_t, sizeof...(Static)>;

 public:
  /// The number of axes.
  static constexpr int rank = sizeof...(Static);
  /// For each axis, its extent if that is static, else `dyn`.
  static constexpr Array static_extents{Static...};

  /// Dynamic extents are 0.
  constexpr Shape() = default;

  /// From one extent for each axis. Throws `ShapeError` if one is negative or differs from its
  /// static value, or if the size overflows.
  constexpr explicit Shape(const Array& extents) : extents_(extents) {
    if (!detail::are_valid_extents(extents_)) detail::throw_invalid_extents(extents_);
    for (std::size_t i = 0; i != static_extents.size(); ++i) {
      if (static_extents[i] != dyn && static_extents[i] != extents_[i]) {
        detail::throw_static_mismatch(extents_, static_extents);
      }
    }
  }

  /// The same, from separate arguments.
  template <detail::extent... E>
    requires(sizeof...(E) == rank && rank > 0)
  constexpr explicit Shape(E... extents) : Shape(Array{detail::to_extent(extents)...}) {}

  /// From a shape of the same rank. Explicit where that needs a check at run time.
  template <index_t... Other>
    requires(sizeof...(Other) == rank &&
             ((Static == dyn || Other == dyn || Static == Other) && ...))
  constexpr explicit(((Static != dyn && Other == dyn) || ...)) Shape(const Shape<Other...>& other)
      : Shape(other.extents()) {}

  constexpr Shape(detail::Trusted /*tag*/, const Array& extents) : extents_(extents) {}

  /// The extent of `axis`; a negative one counts from the end. Throws `IndexError` if there is
  /// none.
  constexpr index_t operator[](index_t axis) const {
    if (axis < -rank || axis >= rank) detail::throw_bad_axis(axis, extents_);
    return extents_[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)];
  }

  /// The number of elements.
  [[nodiscard]] constexpr index_t size() const { return detail::element_count(extents_); }

  /// All the extents, static ones too.
  [[nodiscard]] constexpr const Array& extents() const& { return extents_; }
  /// A copy for a temporary shape, so that `for (auto n : e.shape().extents())` does not dangle.
  [[nodiscard]] constexpr Array extents() const&& { return extents_; }

  /// As a range it has its extents. `std::ranges::size` is then the rank, unlike `size()`.
  [[nodiscard]] constexpr const index_t* begin() const { return extents_.data(); }
  [[nodiscard]] constexpr const index_t* end() const { return begin() + rank; }

  /// For structured bindings: `auto [rows, columns] = e.shape();`.
  template <std::size_t Axis>
  [[nodiscard]] constexpr index_t get() const {
    return std::get<Axis>(extents_);
  }

  /// Whether the ranks and the extents are equal, whichever of them are static.
  template <index_t... Other>
  constexpr bool operator==(const Shape<Other...>& other) const {
    if constexpr (sizeof...(Other) != rank) {
      return false;
    } else {
      for (std::size_t i = 0; i != extents_.size(); ++i) {
        if (extents_[i] != other.extents()[i]) return false;
      }
      return true;
    }
  }

  /// Prints `(2, 3)`, `(3)` or `()`.
  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return detail::print_shape(out, shape.extents_);
  }

 private:
  Array extents_{(Static == dyn ? 0 : Static)...};
};

/// The shape with these extents: an integer is dynamic and a `dim<N>` static.
template <detail::extent... E>
constexpr Shape<detail::static_extent_of<E>...> shape(E... extents) {
  return Shape<detail::static_extent_of<E>...>(extents...);
}

namespace detail {

template <class S>
inline constexpr bool is_shape = false;
template <index_t... Static>
inline constexpr bool is_shape<Shape<Static...>> = true;

/// Any `Shape`.
template <class S>
concept any_shape = is_shape<S>;

/// Whether a shape has elements whatever its dynamic extents are, since it has none.
template <class S>
inline constexpr bool is_never_empty = false;
template <index_t... Static>
inline constexpr bool is_never_empty<Shape<Static...>> = ((Static > 0) && ...);

/// Whether the type of a shape gives all its extents.
template <class S>
inline constexpr bool is_static = false;
template <index_t... Static>
inline constexpr bool is_static<Shape<Static...>> = ((Static != dyn) && ...);

/// The most elements that a static shape has if it counts as small.
inline constexpr index_t most_small_elements = 64;

/// The elements of a small static shape; 0 for any other.
template <any_shape S>
inline constexpr index_t small_size = [] {
  index_t size = 1;
  for (const index_t extent : S::static_extents) {
    if (extent == dyn || extent > most_small_elements) return index_t{0};
    size *= extent;
  }
  return size <= most_small_elements ? size : 0;
}();

/// Arguments that give a shape: extents, or one `Shape`.
template <class... Arguments>
concept shape_arguments =
    (extent<Arguments> && ...) || (sizeof...(Arguments) == 1 && (any_shape<Arguments> && ...));

/// The shape that the arguments give.
template <class... Arguments>
  requires shape_arguments<Arguments...>
constexpr auto to_shape(const Arguments&... arguments) {
  if constexpr ((extent<Arguments> && ...)) {
    return weft::shape(arguments...);
  } else {
    return (arguments, ...);
  }
}

/// Static extents while they are being worked out. Here the axes are the first `rank` entries.
struct StaticExtents {
  PerAxis extents{};
  std::size_t rank = 0;

  constexpr void push_back(index_t extent) { extents[rank++] = extent; }
};

template <class Rule, class = std::make_index_sequence<Rule::value.rank>>
struct ShapeFrom;
template <class Rule, std::size_t... I>
struct ShapeFrom<Rule, std::index_sequence<I...>> {
  using type = Shape<Rule::value.extents[I]...>;
};

/// The `Shape` whose static extents are `Rule::value`.
template <class Rule>
using shape_from_t = typename ShapeFrom<Rule>::type;

/// One number for each axis of the shape `S`.
template <any_shape S>
using AxisArray = std::array<index_t, S::rank>;

}  // namespace detail
}  // namespace weft

template <weft::index_t... Static>
inline constexpr bool std::ranges::disable_sized_range<weft::Shape<Static...>> = true;

template <weft::index_t... Static>
struct std::tuple_size<weft::Shape<Static...>>
    : std::integral_constant<std::size_t, sizeof...(Static)> {};

template <std::size_t Axis, weft::index_t... Static>
struct std::tuple_element<Axis, weft::Shape<Static...>> : std::type_identity<weft::index_t> {};
