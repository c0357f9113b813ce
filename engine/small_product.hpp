// A shorter route for a statement that only multiplies two small arrays. A nest would unroll all
// their axes, and so have none left to fill its lanes.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/engine/executors.hpp>
#include <weft/engine/nodes/matmul.hpp>
#include <weft/kernels/cpu/unrolled_product.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// A static matrix or vector of `T` on the host.
template <class N, class T>
concept static_factor = std::same_as<N, Stored<T, shape_of_t<N>>> && is_static<shape_of_t<N>> &&
                        small_size<shape_of_t<N>> != 0 && shape_of_t<N>::rank <= 2;

/// Whether writing `Source` to `Target` is such a statement.
template <class Target, class Source>
inline constexpr bool is_lone_product = false;
template <element T, any_shape S, static_factor<T> A, static_factor<T> B, tree_node Tree>
inline constexpr bool is_lone_product<Stored<T, S>, Composed<SmallProduct<A, B, Tree>>> =
    std::same_as<S, shape_of_t<Tree>> && small_size<S> != 0;

template <class Store>
  requires is_lone_product<std::remove_cvref_t<decltype(Store::target)>,
                           std::remove_cvref_t<decltype(Store::source)>>
struct RoutesAt<std::index_sequence<0>, Store> {
  static WEFT_HOST_INLINE void run(const Cpu& executor, bool /*is_fresh*/, const Store& store) {
    check_thread_count(executor.threads);
    const auto& a = factor<0>(store.source);
    const auto& b = factor<1>(store.source);
    const auto& c = store.target;
    if (is_row_major(a) && is_row_major(b) && is_row_major(c)) [[likely]] {
      Code::on_dense(a.data, b.data, c.data);
    } else {
      on_strided({a.data, a.strides[0], a.strides[1]}, {b.data, b.strides[1], b.strides[2]},
                 {c.data, c.strides.front(), c.strides.back()});
    }
  }

  static nest::Verdict verdict(const Cpu& executor, bool /*is_fresh*/, const Store& store) {
    check_thread_count(executor.threads);
    check_distinct_elements(store.target.shape.extents(), store.target.strides);
    return {.lanes = Code::lanes, .threads = 1, .pack = pack_name, .instructions = instruction_set};
  }

  static void plan(const Cpu& executor, bool is_fresh, const Store& store) {
    run(executor, is_fresh, store);
  }

 private:
  using Source = std::remove_cvref_t<decltype(Store::source)>;
  using T = typename Source::value_type;

  /// One side's array in the tree. It has the axes of rows, terms and columns.
  template <std::size_t Side, tree_node N>
  static WEFT_HOST_INLINE const auto& factor(const N& node) {
    if constexpr (requires { child_at<1>(children(node)); }) {
      return child_at<Side>(children(node));
    } else {
      return factor<Side>(only_child(node));
    }
  }

  template <std::size_t Side>
  static constexpr auto extents_of = shape_of_t<
      std::remove_cvref_t<decltype(factor<Side>(std::declval<Source>()))>>::static_extents;
  using Code = products::Unrolled<T, extents_of<0>[0], extents_of<1>[2], extents_of<1>[1]>;

  template <index_t... Extent>
  static WEFT_HOST_INLINE bool is_row_major(const Stored<T, Shape<Extent...>>& array) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) WEFT_INLINED {
      constexpr auto dense = dense_strides(Shape<Extent...>{});
      return ((Extent == 1 || array.strides[Axis] == dense[Axis]) && ...);
    }(std::make_index_sequence<sizeof...(Extent)>{});
  }

  __attribute__((noinline)) static void on_strided(products::Strided<T> a, products::Strided<T> b,
                                                   products::Strided<T> c) {
    using S = shape_of_t<Source>;
    const index_t strides[]{c.row, c.column};
    check_distinct_elements(S::static_extents, Extents(strides).first(S::rank));
    Code::on_strided(a, b, c);
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
