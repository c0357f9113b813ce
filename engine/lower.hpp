// Lowering: the pass that cuts a tree into stages. Each stage becomes a formula, which is a type,
// and a flat list of terms and constants, which is data. To its consumer a stage is one more input.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <boost/hana/unpack.hpp>

#include <weft/engine/nodes.hpp>
#include <weft/engine/term.hpp>
#include <weft/kernels/cpu/map_kernel.hpp>

namespace weft::detail {

/// Where a node stands in its stage.
enum class Position : std::uint8_t {
  top,    ///< It gives the stage's result, so it is part of it however costly it is.
  inner,  ///< If it is costly, it starts a stage of its own.
  uncut,  ///< The whole tree is one formula, as for a GPU thread.
};

/// For each kind of node: its `formula`, how many `terms` it has, whether it `is_costly` as a
/// stage, and `flatten`.
template <tree_node N, Position Where>
struct Lower;

/// The stage that computes `N` and converts it to `Out`.
template <tree_node N, element Out, Position Where = Position::top>
struct StageOf {
  using Body = Lower<N, Where>;
  using formula =
      std::conditional_t<std::same_as<Out, canonical_t<typename N::value_type>>,
                         typename Body::formula, Apply<Out, Cast<Out>, typename Body::formula>>;

  static void flatten(const void* node, TermWriter& writer) {
    Body::flatten(*static_cast<const N*>(node), writer);
  }

  static constexpr StageType type{&flatten, Body::terms, &map_kernel<formula>, Body::is_costly};
};

/// The term for an array of `T`.
template <element T, any_shape S>
WEFT_HOST_INLINE Term array_term(Term::Kind kind, const S& shape, const void* data,
                                 const index_t* strides, const StageType* stage = nullptr) {
  return {kind, element_type_of<T>, S::rank, 0, data, shape.extents().data(), strides, stage};
}

/// The term for stored elements.
template <element T, any_shape S>
WEFT_HOST_INLINE Term memory_term(const Stored<T, S>& node) {
  return array_term<T>(Term::Kind::memory, node.shape, node.data, node.strides.data());
}

/// The term for the values of `node` as `Out`. It points into `node`.
template <element Out, tree_node N>
WEFT_HOST_INLINE Term stage_term(const N& node, Term::Kind kind = Term::Kind::stage) {
  return array_term<Out>(kind, node.shape, &node, nullptr, &StageOf<N, canonical_t<Out>>::type);
}

/// The base for a node that is one input of its consumer's formula.
template <element T>
struct LowerToInput {
  using formula = Input<canonical_t<T>>;
  static constexpr int terms = 1;
  static constexpr bool is_costly = false;
};

template <element T, any_shape S, Position Where>
struct Lower<Stored<T, S>, Where> : LowerToInput<T> {
  static WEFT_HOST_INLINE void flatten(const Stored<T, S>& node, TermWriter& writer) {
    *writer.terms++ = memory_term(node);
  }
};

template <any_shape S, Position Where>
struct Lower<Counter<S>, Where> : LowerToInput<index_t> {
  static WEFT_HOST_INLINE void flatten(const Counter<S>& node, TermWriter& writer) {
    *writer.terms++ =
        array_term<index_t>(Term::Kind::counter, node.shape, nullptr, node.strides.data());
  }
};

template <element T, Position Where>
struct Lower<Scalar<T>, Where> {
  using formula = Constant<canonical_t<T>>;
  static constexpr int terms = 0;
  static constexpr bool is_costly = false;

  static WEFT_HOST_INLINE void flatten(const Scalar<T>& node, TermWriter& writer) {
    *writer.constants++ = to_word(node.value);
  }
};

template <element T, class Operation, tree_node... Children, Position Where>
struct Lower<Map<T, Operation, Children...>, Where> {
  static constexpr Position below = Where == Position::uncut ? Where : Position::inner;
  using formula = Apply<canonical_t<T>, Operation, typename Lower<Children, below>::formula...>;
  static constexpr int terms = (Lower<Children, below>::terms + ...);
  static constexpr bool is_costly = Operation::cost == Cost::high;

  static WEFT_HOST_INLINE void flatten(const Map<T, Operation, Children...>& node,
                                       TermWriter& writer) {
    if constexpr (stateful<Operation>) *writer.constants++ = to_word(&node.operation);
    hana::unpack(node.children, [&writer](const Children&... children) {
      (Lower<Children, below>::flatten(children, writer), ...);
    });
  }
};

template <element T, class Operation, tree_node... Children>
  requires(Operation::cost == Cost::high)
struct Lower<Map<T, Operation, Children...>, Position::inner> : LowerToInput<T> {
  static WEFT_HOST_INLINE void flatten(const Map<T, Operation, Children...>& node,
                                       TermWriter& writer) {
    *writer.terms++ = stage_term<T>(node);
  }
};

template <tree_node Child, any_shape S, Position Where>
struct Lower<Reindexed<Child, S>, Where> : Lower<Child, Where> {
  static constexpr int terms = 1 + Lower<Child, Where>::terms;

  static WEFT_HOST_INLINE void flatten(const Reindexed<Child, S>& node, TermWriter& writer) {
    *writer.terms++ = {Term::Kind::reindex, {}, 0, terms - 1, &node.map, nullptr, nullptr, nullptr};
    Lower<Child, Where>::flatten(node.child, writer);
  }
};

template <tree_node Child, Position Where>
struct Lower<Shared<Child>, Where> : LowerToInput<typename Child::value_type> {
  static WEFT_HOST_INLINE void flatten(const Shared<Child>& node, TermWriter& writer) {
    *writer.terms++ = stage_term<typename Child::value_type>(node.child(), Term::Kind::shared);
  }
};

template <tree_node Child>
struct Lower<Shared<Child>, Position::uncut> : Lower<Child, Position::uncut> {
  static WEFT_HOST_INLINE void flatten(const Shared<Child>& node, TermWriter& writer) {
    Lower<Child, Position::uncut>::flatten(node.child(), writer);
  }
};

/// The statement that writes `source` to `destination`. It points into both.
template <element T, any_shape S, tree_node N>
Assignment assignment_of(const Stored<T, S>& destination, const N& source) {
  return {memory_term(destination), stage_term<T>(source)};
}

}  // namespace weft::detail
