// The pass behind `contracted`, which joins products with the sums that read them.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/engine/nodes/shared.hpp>
#include <weft/kernels/ops/arithmetic.hpp>

namespace weft::detail {

/// Whether `N` is a floating product that has not been converted since.
template <class N>
inline constexpr bool is_product = false;
template <floating T, tree_node A, tree_node B>
inline constexpr bool is_product<Map<T, Multiply, A, B>> = true;
template <element T, tree_node Child>
inline constexpr bool is_product<Map<T, Relabel, Child>> = is_product<Child>;

/// Whether `N` adds such a product to something, or subtracts one of them from the other.
template <class N>
inline constexpr bool is_multiply_add = false;
template <element T, class Operation, tree_node A, tree_node B>
  requires std::same_as<Operation, Add> || std::same_as<Operation, Subtract>
inline constexpr bool is_multiply_add<Map<T, Operation, A, B>> = is_product<A> || is_product<B>;

/// Whether `Tree` has a node of type `N` below one that cannot be rewritten, such as a check.
template <tree_node N, tree_node Tree, bool IsBelow = false, class Children = children_t<Tree>>
inline constexpr bool is_fixed_in = false;
template <tree_node N, tree_node Tree, bool IsBelow, tree_node... Children>
inline constexpr bool is_fixed_in<N, Tree, IsBelow, hana::basic_tuple<Children...>> =
    (IsBelow && std::same_as<N, Tree>) ||
    (is_fixed_in<N, Children, IsBelow || !rewritable<Tree>> || ...);

/// Whether contracting `Root` changes anything in its subtree `N`. A shared node that is fixed for
/// one of its readers is fixed for all, or a check would pass other values than those that are
/// used.
template <tree_node N, tree_node Root, class Children = children_t<N>>
inline constexpr bool contracts = false;
template <rewritable N, tree_node Root, tree_node... Children>
inline constexpr bool contracts<N, Root, hana::basic_tuple<Children...>> = [] {
  constexpr bool has_product = is_multiply_add<N> || (contracts<Children, Root> || ...);
  if constexpr (has_product && is_shared<N>) return !is_fixed_in<N, Root>;
  return has_product;
}();

/// Contracts one tree. What is shared in it stays shared.
template <tree_node Root>
class Contraction {
 public:
  template <tree_node N>
  WEFT_HOST_INLINE decltype(auto) operator()(const N& node) {
    if constexpr (!contracts<N, Root>) {
      return node;  // NOLINT(bugprone-return-const-ref-from-parameter): part of the tree.
    } else if constexpr (is_multiply_add<N>) {
      return as_fma(node);
    } else if constexpr (is_shared<N>) {
      return once_below(node);
    } else {
      return below(node);
    }
  }

 private:
  /// A link in the list of the shared nodes that have been contracted.
  struct Done : Owned {
    Done(const void* held, Owner earlier) : original(held), next(std::move(earlier)) {}
    const void* original;
    Owner next;
  };

  template <tree_node N>
  struct DoneAs final : Done {
    DoneAs(const void* held, Owner earlier, N node)
        : Done(held, std::move(earlier)), result(std::move(node)) {}
    N result;
  };

  /// `node` contracted, and then negated if `Negates`, which is exact.
  template <bool Negates, tree_node N>
  WEFT_HOST_INLINE decltype(auto) operand(const N& node) {
    if constexpr (Negates) {
      using Inner = std::remove_cvref_t<decltype((*this)(node))>;
      return Map<typename N::value_type, Negate, Inner>({}, (*this)(node));
    } else {
      return (*this)(node);
    }
  }

  /// The `fma` of `product` and `addend` in place of `sum`. Either of them may be negated.
  template <bool NegatesProduct, bool NegatesAddend, tree_node Sum, tree_node P, tree_node C>
  WEFT_HOST_INLINE auto fused(const Sum& sum, const P& product, const C& addend) {
    if constexpr (std::same_as<decltype(product.operation), Relabel>) {
      return fused<NegatesProduct, NegatesAddend>(sum, only_child(product), addend);
    } else {
      return [&]<tree_node_reference... N>(N&&... operands) WEFT_INLINED {
        return Map<typename Sum::value_type, Fma, std::remove_cvref_t<N>...>(
            sum.shape, {}, static_cast<N&&>(operands)...);
      }(operand<NegatesProduct>(child_at<0>(children(product))),
             (*this)(child_at<1>(children(product))), operand<NegatesAddend>(addend));
    }
  }

  /// `node` as an `fma`. Of two products, the second is the one that is rounded.
  template <element T, class Operation, tree_node A, tree_node B>
  WEFT_HOST_INLINE auto as_fma(const Map<T, Operation, A, B>& node) {
    constexpr bool subtracts = std::same_as<Operation, Subtract>;
    const A& a = child_at<0>(children(node));
    const B& b = child_at<1>(children(node));
    if constexpr (is_product<A>) {
      return fused<false, subtracts>(node, a, b);
    } else {
      return fused<subtracts, false>(node, b, a);
    }
  }

  /// `node` with its children contracted.
  template <tree_node N>
  auto below(const N& node) {
    return hana::unpack(children(node), [&](const auto&... child) {
      return node.with_children((*this)(child)...);
    });
  }

  /// The same, but all the copies of a shared node give copies of one result.
  template <tree_node N>
  auto once_below(const N& node) {
    using Result = decltype(below(node));
    if constexpr (N::is_copied) return below(node);
    if constexpr (!N::is_copied && !Result::is_copied) {
      if (!node.children.has_value()) return Result(node.shape);
    }
    for (const Owner* link = &done_; link->get() != nullptr;) {
      const auto* done = static_cast<const Done*>(link->get());
      if (done->original == &children(node))
        return static_cast<const DoneAs<Result>*>(done)->result;
      link = &done->next;
    }
    Result result = below(node);
    done_ = Owner(new DoneAs<Result>(&children(node), done_, result));
    return result;
  }

  Owner done_;
};

}  // namespace weft::detail
