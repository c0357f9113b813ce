// The kinds of node that a tree is made of. They are plain data: what they mean is in lower.hpp.
#pragma once

#include <concepts>
#include <utility>

#include <boost/hana/basic_tuple.hpp>

#include <weft/engine/broadcast.hpp>
#include <weft/engine/index_map.hpp>
#include <weft/engine/storage.hpp>

namespace weft::detail {

/// Any node of a tree.
template <class N>
concept tree_node = element<typename N::value_type> && any_shape<decltype(N::shape)>;

/// The `Shape` type of a node.
template <tree_node N>
using shape_of_t = decltype(N::shape);

/// Elements in memory. `owner` is empty where the memory is borrowed.
template <element T, any_shape S>
struct Stored {
  using value_type = T;
  Owner owner;
  T* data = nullptr;
  S shape;
  AxisArray<S> strides{};

  /// A new row-major array whose elements are not initialised.
  static Stored allocated(const S& shape) {
    Buffer buffer = allocate(byte_count(shape.extents(), sizeof(T)));
    return {std::move(buffer.owner), reinterpret_cast<T*>(buffer.data), shape,
            dense_strides(shape)};
  }
};

template <class N>
inline constexpr bool is_stored = false;
template <element T, any_shape S>
inline constexpr bool is_stored<Stored<T, S>> = true;

/// One value.
template <element T>
struct Scalar {
  using value_type = T;
  T value;
  [[no_unique_address]] Shape<> shape{};
};

/// The row-major index of each element: an array that takes no memory.
template <any_shape S>
struct Counter {
  using value_type = index_t;
  S shape;
  AxisArray<S> strides = dense_strides(shape);
};

/// `Operation` on the broadcast elements of its children, giving `T`.
template <element T, class Operation, tree_node... Children>
struct Map {
  using value_type = T;
  broadcast_t<shape_of_t<Children>...> shape;
  [[no_unique_address]] Operation operation;
  hana::basic_tuple<Children...> children;

  explicit Map(const Operation& op, const Children&... operands)
      : shape(broadcast_shapes(Operation::name, operands.shape...)),
        operation(op),
        children(operands...) {}
};

/// A slice, permutation or broadcast of a lazy node.
template <tree_node Child, any_shape S>
struct Reindexed {
  using value_type = typename Child::value_type;
  S shape;
  IndexMap map;
  Child child;
};

/// A node that is computed once, however many copies of this one a tree holds.
template <tree_node Child>
struct Shared {
  using value_type = typename Child::value_type;
  shape_of_t<Child> shape;
  Owner owner;

  explicit Shared(const Child& node) : shape(node.shape), owner(new Held(node)) {}

  [[nodiscard]] const Child& child() const { return static_cast<const Held*>(owner.get())->node; }

 private:
  struct Held final : Owned {
    explicit Held(const Child& original) : node(original) {}  // NOLINT(modernize-pass-by-value)
    Child node;
  };
};

/// `source` as `how` indexes it: a `Stored` with other strides, or else a `Reindexed`.
template <any_shape S, tree_node N>
auto reindex_node(const N& source, const Reindexing& how) {
  const S shape(Trusted{}, from_slots<S::rank>(how.extents));
  if constexpr (is_stored<N>) {
    const Layout layout = layout_under(how.map, source.shape.extents(), source.strides);
    return Stored<typename N::value_type, S>{source.owner, source.data + layout.offset, shape,
                                             from_slots<S::rank>(layout.strides)};
  } else {
    return Reindexed<N, S>{shape, how.map, source};
  }
}

}  // namespace weft::detail
