// The site of each kind of node that a nest can compute, but for reductions and statements.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <weft/engine/nest/site.hpp>
#include <weft/engine/nodes/checked.hpp>
#include <weft/engine/nodes/counter.hpp>
#include <weft/engine/nodes/either.hpp>
#include <weft/engine/nodes/lines.hpp>
#include <weft/engine/nodes/scalar.hpp>
#include <weft/engine/nodes/streamed.hpp>
#include <weft/kernels/ops/gather.hpp>

namespace weft::detail::nest {

/// The type of the lanes that hold the values of `N`.
template <class N>
using value_t = canonical_t<computed_t<typename N::value_type>>;

/// The words that hold an origin and a stride for each axis.
constexpr int strided_words(Binding binding) { return 1 + rank_of(binding); }

/// Whether two arrays have the same extents and strides.
template <class A, class B>
WEFT_HOST_INLINE bool have_same_layout(const A& a, const B& b) {
  index_t differences = 0;
  for (std::size_t axis = 0; axis != a.strides.size(); ++axis) {
    differences |=
        (a.shape.extents()[axis] ^ b.shape.extents()[axis]) | (a.strides[axis] ^ b.strides[axis]);
  }
  return differences == 0;
}

template <class T>
WEFT_HOST_INLINE Word address_of(const T* data) {
  return reinterpret_cast<std::uintptr_t>(data);
}

inline namespace WEFT_PACK_NAMESPACE {

template <element T, Binding B>
struct Site<Scalar<T>, B> : BasicSite<Scalar<T>, B> {
  static constexpr SiteFacts facts{
      .kind = SiteKind::constant, .words = 1, .widest = sizeof(computed_t<T>)};

  static WEFT_HOST_INLINE Word word(const Scalar<T>& node) {
    return to_word<computed_t<T>>(node.value);
  }
  static WEFT_HOST_INLINE bool same(const Scalar<T>& a, const Scalar<T>& b) {
    return word(a) == word(b);
  }
};

template <element T, any_shape S, Residence Place, Binding B>
struct Site<Stored<T, S, Place>, B> : BasicSite<Stored<T, S, Place>, B> {
  using Node = Stored<T, S, Place>;
  static constexpr SiteFacts facts{.kind = SiteKind::array,
                                   .binding = B,
                                   .words = strided_words(B),
                                   .widest = sizeof(computed_t<T>),
                                   .narrowest = sizeof(T),
                                   .work = 1,
                                   .may_be_column = may_be_column<S>(B, last_long_axis(B))};

  static WEFT_HOST_INLINE Word origin(const Node& node) { return address_of(node.data); }
  static WEFT_HOST_INLINE AxisArray<S> strides(const Node& node) { return node.strides; }
  static WEFT_HOST_INLINE const Node& memory(const Node& node) {
    return node;  // NOLINT(bugprone-return-const-ref-from-parameter): part of the tree.
  }
  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return a.data == b.data && have_same_layout(a, b);
  }
};

constexpr SiteFacts facts_of_offsets(Binding binding) {
  return {.kind = SiteKind::offsets,
          .binding = binding,
          .words = strided_words(binding),
          .widest = sizeof(index_t),
          .work = 1};
}

template <any_shape S, Binding B>
struct Site<Counter<S>, B> : BasicSite<Counter<S>, B> {
  static constexpr SiteFacts facts = facts_of_offsets(B);

  static WEFT_HOST_INLINE Word origin(const Counter<S>& /*node*/) { return 0; }
  static WEFT_HOST_INLINE AxisArray<S> strides(const Counter<S>& node) { return node.strides; }
  static WEFT_HOST_INLINE bool same(const Counter<S>& a, const Counter<S>& b) {
    return have_same_layout(a, b);
  }
};

/// The key of a stream stands in place of an origin, and its nonce follows the strides.
template <any_shape S, Binding B>
struct Site<Streamed<S>, B> : BasicSite<Streamed<S>, B> {
  using Node = Streamed<S>;
  static constexpr SiteFacts facts{.kind = SiteKind::offsets,
                                   .binding = B,
                                   .words = strided_words(B) + 1,
                                   .narrowest = sizeof(std::uint32_t),
                                   .draws = true};

  static WEFT_HOST_INLINE Word origin(const Node& node) { return node.stream.key; }
  static WEFT_HOST_INLINE AxisArray<S> strides(const Node& node) {
    return only_child(node).strides;
  }
  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return a.stream.key == b.stream.key && a.stream.nonce == b.stream.nonce &&
           have_same_layout(only_child(a), only_child(b));
  }
};

/// The lines that a gather indexes. They are known only if they are in memory.
template <class N, Binding B>
struct LinesSite : Site<N, B> {};

template <std::size_t Slot, element T, any_shape S, Residence Place, Binding B>
struct LinesSite<Lines<Slot, Stored<T, S, Place>>, B>
    : BasicSite<Lines<Slot, Stored<T, S, Place>>, B> {
  using Array = Stored<T, S, Place>;
  using Node = Lines<Slot, Array>;
  static constexpr SiteFacts facts = facts_of_offsets(B);

  static WEFT_HOST_INLINE const Array& memory(const Node& node) { return only_child(node); }
  static WEFT_HOST_INLINE Word origin(const Node& node) { return address_of(memory(node).data); }

  /// In bytes.
  static WEFT_HOST_INLINE AxisArray<S> strides(const Node& node) {
    AxisArray<S> bytes{};
    for (std::size_t axis = 0; axis != bytes.size(); ++axis) {
      if (memory(node).shape.extents()[axis] > 1)
        bytes[axis] = memory(node).strides[axis] * index_t{sizeof(T)};
    }
    return bytes;
  }

  static WEFT_HOST_INLINE index_t stride_along_line(const Node& node) {
    return strides(node)[Slot - first_slot(S::rank)];
  }

  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return Site<Array, 0>::same(memory(a), memory(b));
  }
};

template <element T, class Operation>
constexpr SiteFacts facts_of_operation(Binding binding, int words, bool may_be_column = false) {
  return {.kind = SiteKind::operation,
          .binding = binding,
          .words = words,
          .widest = sizeof(computed_t<T>),
          .narrowest = std::same_as<T, bool> ? 8 : int{sizeof(computed_t<T>)},
          .work = work_of<Operation>,
          .is_costly = Operation::cost == Cost::high,
          .is_slow = Operation::is_slow,
          .holds_function = Operation::holds_function,
          .is_scalar = Operation::is_scalar,
          .may_be_column = may_be_column};
}

/// The site of an operation has `apply(count, words, packs...)`, of whose lanes `count` hold data.
template <element T, class Operation, tree_node... Children, Binding B>
struct Site<Map<T, Operation, Children...>, B>
    : BasicSite<Map<T, Operation, Children...>, B, site_t<Children, B>...> {
  using Node = Map<T, Operation, Children...>;
  using Applied = Operation;
  static constexpr SiteFacts facts = facts_of_operation<T, Operation>(
      B, stateful<Operation>, may_be_column<shape_of_t<Node>>(B, last_long_axis(B)));

  static WEFT_HOST_INLINE Word word(const Node& node) {
    if constexpr (std::is_empty_v<Operation>) {
      return address_of(&node.operation);
    } else {
      return address_of(&node.operation.get());
    }
  }

  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return std::is_empty_v<Operation> || word(a) == word(b);
  }

  template <std::copyable... V>
  static WEFT_HOST_INLINE auto apply([[maybe_unused]] int count, [[maybe_unused]] const Word* words,
                                     V... x) {
    if constexpr (stateful<Operation>) {
      return (*pointer_at<const Operation>(static_cast<index_t>(*words)))(count, x...);
    } else if constexpr (Operation::counts_lanes) {
      return Operation{}(count, x...);
    } else {
      return Operation{}(x...);
    }
  }
};

template <tree_node N, Binding B>
using lines_site_t = LinesSite<typename Unwrapped<N, B>::Node, Unwrapped<N, B>::binding>;

/// The scalar of a gather only holds a place for the stride along its lines.
template <element T, element Held, tree_node L, tree_node I, Binding B>
struct Site<Map<T, Gather<Held>, Scalar<index_t>, L, I>, B>
    : BasicSite<Map<T, Gather<Held>, Scalar<index_t>, L, I>, B, lines_site_t<L, B>, site_t<I, B>> {
  using Node = Map<T, Gather<Held>, Scalar<index_t>, L, I>;
  using Applied = Gather<Held>;
  static constexpr SiteFacts facts = facts_of_operation<T, Gather<Held>>(B, 1);

  template <std::size_t Child>
  static WEFT_HOST_INLINE const auto& child(const Node& node) {
    return child_at<Child + 1>(children(node));
  }

  static WEFT_HOST_INLINE Word word(const Node& node) {
    using Source = lines_site_t<L, B>;
    return to_word(Source::stride_along_line(child_node<Site, Source, 0>(node)));
  }

  template <integer_lanes V>
  static WEFT_HOST_INLINE auto apply(int count, const Word* words, V line, V index) {
    return Gather<Held>{}(count, V(from_word<index_t>(*words)), line, index);
  }
};

/// The values of a `let` are those of the moment at which it is first read, so two are the same
/// only if they are one.
template <tree_node Child, Binding B>
struct Site<Shared<Child, true>, B> : BasicSite<Shared<Child, true>, B, site_t<Child, B>> {
  static constexpr SiteFacts facts{.binding = B, .is_let = true};

  static WEFT_HOST_INLINE bool same(const Shared<Child, true>& a, const Shared<Child, true>& b) {
    return &children(a) == &children(b);
  }
};

template <tree_node Value, class Report, Binding B>
struct Site<Checked<Value, Report>, B> : BasicSite<Checked<Value, Report>, B, site_t<Value, B>> {
  static constexpr SiteFacts facts{.binding = B, .is_check = true};
};

/// Its child is broadcast as any operand is.
template <tree_node Child, any_shape S, Binding B>
struct Site<Reindexed<Child, S, Picks::by_broadcast>, B>
    : BasicSite<Reindexed<Child, S, Picks::by_broadcast>, B, site_t<Child, B>> {
  using Node = Reindexed<Child, S, Picks::by_broadcast>;
  static constexpr SiteFacts facts{.binding = B, .repeats = true};

  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) { return a.shape == b.shape; }
};

/// A nest has only the first of the two.
template <tree_node First, tree_node Second, Choice Why, Binding B>
struct Site<Either<First, Second, Why>, B>
    : BasicSite<Either<First, Second, Why>, B, site_t<First, B>> {
  using Node = Either<First, Second, Why>;
  static constexpr SiteFacts facts{.binding = B};

  static WEFT_HOST_INLINE bool applies(const Node& node) {
    return Why == Choice::of_plan || node.takes_first;
  }
  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return applies(a) && applies(b);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail::nest
