// Arrays whose element type and layout are data, so that one plain loop can check any kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iosfwd>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test {

/// Holds any element exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

using Type = detail::ElementType;
template <element T>
inline constexpr Type type_of = detail::element_type_of<T>;

using Indices = std::vector<index_t>;
using Random = std::mt19937_64;

/// A number from 0 up to `count`, the same with every standard library.
index_t pick(Random& random, index_t count);

template <class T>
const T& pick_from(Random& random, const std::vector<T>& choices) {
  return choices[static_cast<std::size_t>(pick(random, std::ssize(choices)))];
}

/// How an array lies in its memory. What is left empty is as in a row-major array.
struct Layout {
  // NOLINTBEGIN(readability-redundant-member-init): without them, g++ warns of each one left out.
  Indices order = {};    ///< The axes from the outermost to the innermost.
  Indices steps = {};    ///< For each axis, as in a slice of a larger array.
  Indices padding = {};  ///< For each axis, unused elements after its end.
  // NOLINTEND(readability-redundant-member-init)
  bool at_end = true;  ///< Whether it touches the guard page after it, or else the one before.
};

Layout random_layout(Random& random, std::size_t rank);

/// Strided elements. Copies share them.
class Array {
 public:
  /// New memory between two guard pages, with a canary in every byte.
  Array(Type type, const Indices& extents, const Layout& layout = {});
  /// Borrows memory.
  Array(Type type, const void* data, std::span<const index_t> extents,
        std::span<const index_t> strides);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const Indices& extents() const { return extents_; }
  [[nodiscard]] index_t size() const;

  /// The elements in row-major order, broadcast to `extents`.
  [[nodiscard]] std::vector<Real> read(const Indices& extents) const;
  [[nodiscard]] std::vector<Real> read() const { return read(extents_); }

  /// Sets the elements in row-major order, to values that their type holds.
  void write(const std::vector<Real>& values) const;

  /// Whether every byte around and between the elements still has its canary.
  [[nodiscard]] bool canaries_live() const;

  /// The elements as weft sees them, with leading axes of extent 1 up to `Rank`.
  template <element T, std::size_t Rank>
  [[nodiscard]] auto view() const {
    return view_with<T>(std::make_index_sequence<Rank>{});
  }

  friend std::ostream& operator<<(std::ostream& out, const Array& array);

 private:
  class Pages;

  template <element T, std::size_t... Axis>
  [[nodiscard, gnu::noinline]] auto view_with(std::index_sequence<Axis...> /*axes*/) const {
    std::array<index_t, sizeof...(Axis)> extents{};
    std::array<index_t, sizeof...(Axis)> strides{};
    extents.fill(1);
    std::copy(extents_.rbegin(), extents_.rend(), extents.rbegin());
    std::copy(strides_.rbegin(), strides_.rend(), strides.rbegin());
    return strided_view(reinterpret_cast<T*>(data_), shape(extents[Axis]...), strides);
  }

  [[nodiscard]] Indices byte_offsets(const Indices& extents) const;

  Type type_;
  Indices extents_;
  Indices strides_;
  std::byte* data_ = nullptr;
  std::shared_ptr<Pages> pages_;
};

/// The extents that two lists of equal length broadcast to.
Indices broadcast_extents(const Indices& a, const Indices& b);

}  // namespace weft::test
