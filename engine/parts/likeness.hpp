// Whether two subtrees of one type have the same values: one is a copy of the other, or they were
// spelled alike. They are then evaluated once, so that what reads them is alike too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include <weft/engine/nodes/line_mapped.hpp>
#include <weft/engine/nodes/scalar.hpp>
#include <weft/engine/nodes/streamed.hpp>
#include <weft/engine/parts/cuts.hpp>

namespace weft::detail::parts {

/// Whether two objects are one, or else plain data with the same bytes.
template <class T>
bool have_same_bytes(const T& a, const T& b) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): -0 must differ from +0.
    return std::is_empty_v<T> || std::memcmp(&a, &b, sizeof(T)) == 0;
  } else {
    return &a == &b;
  }
}

/// Whether they agree in all but their shapes and children. Nodes of an unknown kind never do.
template <tree_node N>
bool have_same_data(const N& /*a*/, const N& /*b*/) {
  return kind_of<N> == Kind::pointwise || kind_of<N> == Kind::permuted ||
         kind_of<N> == Kind::reduced || gives_lines<N> || is_check<N>;
}

template <element T, any_shape S, Residence Place>
bool have_same_data(const Stored<T, S, Place>& a, const Stored<T, S, Place>& b) {
  return a.data == b.data && a.strides == b.strides;
}

template <element T>
bool have_same_data(const Scalar<T>& a, const Scalar<T>& b) {
  return have_same_bytes(a.value, b.value);
}

template <any_shape S>
bool have_same_data(const Counter<S>& a, const Counter<S>& b) {
  return a.strides == b.strides;
}

template <any_shape S>
bool have_same_data(const Streamed<S>& a, const Streamed<S>& b) {
  return have_same_bytes(a.stream, b.stream);
}

template <element T, class Operation, tree_node... Children>
bool have_same_data([[maybe_unused]] const Map<T, Operation, Children...>& a,
                    [[maybe_unused]] const Map<T, Operation, Children...>& b) {
  if constexpr (std::is_empty_v<Operation>) {
    return true;
  } else {
    return &a.operation.get() == &b.operation.get();
  }
}

template <tree_node Child, any_shape S, Picks How>
bool have_same_data(const Reindexed<Child, S, How>& a, const Reindexed<Child, S, How>& b) {
  return a.map == b.map;
}

template <class Operation, tree_node Child>
bool have_same_data(const LineMapped<Operation, Child>& a, const LineMapped<Operation, Child>& b) {
  return a.parameter == b.parameter;
}

template <std::size_t Slot, any_shape S, tree_node... Sources>
bool have_same_data(const Joined<Slot, S, Sources...>& a, const Joined<Slot, S, Sources...>& b) {
  return a.segments.get() == b.segments.get();
}

template <array_pass Pass, element T, any_shape S, tree_node... Children>
bool have_same_data(const Computed<Pass, T, S, Children...>& a,
                    const Computed<Pass, T, S, Children...>& b) {
  return have_same_bytes(a.pass.get(), b.pass.get());
}

template <tree_node N>
bool are_alike(const N& a, const N& b) {
  if constexpr (is_shared<N>) {
    // Two `let`s may be evaluated before different stores of a `fuse`.
    return &children(a) == &children(b) || (!is_let<N> && are_alike(only_child(a), only_child(b)));
  } else if constexpr (is_array_list<N>) {
    return std::ranges::equal(a.arrays.get(), b.arrays.get(),
                              [](const auto& x, const auto& y) { return are_alike(x, y); });
  } else if constexpr (kind_of<N> == Kind::held || kind_of<N> == Kind::choice) {
    return a.shape == b.shape && a.takes_first == b.takes_first &&
           (a.takes_first ? are_alike(child_at<0>(children(a)), child_at<0>(children(b)))
                          : are_alike(child_at<1>(children(a)), child_at<1>(children(b))));
  } else {
    return a.shape == b.shape && have_same_data(a, b) &&
           hana::unpack(children(a), [&b](const auto&... x) {
             return hana::unpack(children(b),
                                 [&](const auto&... y) { return (are_alike(x, y) && ...); });
           });
  }
}

}  // namespace weft::detail::parts
