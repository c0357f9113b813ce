// The site of a reduction.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/engine/nest/sites.hpp>
#include <weft/kernels/ops/terms.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// The children of a fold by `Reducer` over `Operand`, and how it takes in their values.
template <class Reducer, tree_node Operand>
struct Terms {
  using Taken = PlainTerms<Reducer>;
  template <class N, Binding B, Binding All>
  using Base = BasicSite<N, B, site_t<Operand, All>>;

  template <std::size_t I>
  static WEFT_HOST_INLINE const Operand& child(const Operand& operand) {
    return operand;  // NOLINT(bugprone-return-const-ref-from-parameter): part of the tree.
  }
};

/// A sum of products takes their factors, so that each term is one fused multiply-add.
template <class Reducer, std::floating_point T, class Operation, tree_node... Factors>
  requires((std::same_as<Reducer, SumOf<T>> || std::same_as<Reducer, DoubleSum<true>>) &&
           std::same_as<typename Operation::fuses_with_sum, Operation>)
struct Terms<Reducer, Map<T, Operation, Factors...>> {
  using Taken = ProductTerms<Operation>;
  template <class N, Binding B, Binding All>
  using Base = BasicSite<N, B, site_t<Factors, All>...>;

  template <std::size_t I>
  static WEFT_HOST_INLINE const auto& child(const Map<T, Operation, Factors...>& product) {
    return child_at<I>(children(product));
  }
};

/// `R` over `Slots` of `Operand`, as the elements of `N`, which is that reduction or a cast of it.
template <tree_node N, Binding B, class R, unsigned Slots, tree_node Operand,
          Binding Folded = folded_axes(B, static_slots<shape_of_t<Operand>>(), Slots)>
struct FoldSite : Terms<R, Operand>::template Base<N, B, B | Folded> {
  using Reducer = R;
  using Taken = typename Terms<R, Operand>::Taken;
  static constexpr int bytes = sizeof(typename R::partial_t);
  static constexpr SiteFacts facts{.kind = SiteKind::fold,
                                   .binding = B,
                                   .folded = Folded,
                                   .widest = bytes,
                                   .narrowest = bytes,
                                   .work = R::has_extra && !R::adds_floats ? 4 : 1,
                                   .is_costly = true,
                                   .rounds = !is_exact_reducer<R>,
                                   .is_sum = !is_exact_reducer<R> && !R::selects,
                                   .may_repeat = R::can_lose_range,
                                   .has_positions = R::has_positions};

  static WEFT_HOST_INLINE const Operand& operand(const N& node) {
    return only_child(unwrapped<Reduced<R, Slots, Operand>>(node));
  }

  template <std::size_t I>
  static WEFT_HOST_INLINE const auto& child(const N& node) {
    return Terms<R, Operand>::template child<I>(operand(node));
  }
};

template <class Reducer, unsigned Slots, tree_node Operand, Binding B>
struct Site<Reduced<Reducer, Slots, Operand>, B>
    : FoldSite<Reduced<Reducer, Slots, Operand>, B, Reducer, Slots, Operand> {};

/// With the cast as part of the fold, a short sum of floats need not pass through `double`.
template <element T, class Reducer, unsigned Slots, tree_node Operand, Binding B>
  requires(!half<T>)
struct Site<Map<T, Cast<T>, Reduced<Reducer, Slots, Operand>>, B>
    : FoldSite<Map<T, Cast<T>, Reduced<Reducer, Slots, Operand>>, B, Reducer, Slots, Operand> {};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
