// Logits along the last axis, with -inf for those that top-k, top-p or min-p sampling drops. All
// are lazy. Nested ones become one pass, which a `Categorical` of them fuses with its draw.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/detail/one_axis.hpp>
#include <weft/engine/diagnostics/bad_cutoff.hpp>
#include <weft/engine/passes/truncation.hpp>
#include <weft/sampling.hpp>
#include <weft/weights.hpp>

namespace weft {
namespace detail {

/// A scalar or an expression of integers.
template <class K>
concept integer_value = value<K> && integer<promoted_t<K>>;

/// `node` without the nodes on top of it that change no value.
template <tree_node N>
const N& bare_node(const N& node) {
  return node;  // NOLINT(bugprone-return-const-ref-from-parameter): it is part of a tree.
}

template <tree_node Child>
const auto& bare_node(const Shared<Child>& node);

template <element T, tree_node Child>
const auto& bare_node(const Map<T, Relabel, Child>& node) {
  return bare_node(only_child(node));
}

template <tree_node Child>
const auto& bare_node(const Shared<Child>& node) {
  return bare_node(only_child(node));
}

/// How many cutoffs `N` applies, if it is the node of a truncation.
template <class N>
inline constexpr int cutoff_count = 0;
template <int Count, element T, any_shape S, tree_node... Children>
inline constexpr int cutoff_count<Computed<Truncate<Count>, T, S, Children...>> = Count;

template <tree_node N>
inline constexpr int cutoffs_in =
    cutoff_count<std::remove_cvref_t<decltype(bare_node(std::declval<N>()))>>;

/// The pass for `cutoffs` and then one more. The last of `arrays` may hold its values.
template <int Count, tree_node Logits, tree_node... Arrays>
auto with_cutoff(Cutoffs cutoffs, Cutoff more, const Logits& logits, const Arrays&... arrays) {
  if (more.array == 0) more.array = int{sizeof...(Arrays)} - 1;
  cutoffs.each[cutoffs.count++] = more;
  return computed_by<typename Logits::value_type>(Truncate<Count + 1>{cutoffs}, logits.shape,
                                                  logits, arrays...);
}

/// `logits` truncated once more. `array` has the cutoff's value for each row, unless it is scalar.
template <tree_node Logits, tree_node... Array>
auto truncated_again(const Logits& logits, const Cutoff& cutoff, const Array&... array) {
  constexpr int count = cutoffs_in<Logits>;
  if constexpr (count == 0 || count == most_cutoffs) {
    return with_cutoff<0>({}, cutoff, logits, array...);
  } else {
    const auto& inner = bare_node(logits);
    return hana::unpack(children(inner), [&](const auto&... operand) {
      return with_cutoff<count>(inner.pass.get().cutoffs, cutoff, operand..., array...);
    });
  }
}

/// A value for each row, with an axis of extent 1 in the place of the categories.
template <any_shape Logits, tree_node N>
auto beside_rows(const N& values) {
  if constexpr (shape_of_t<N>::rank < Logits::rank) {
    return with_new_axis<shape_of_t<N>::rank>(values);
  } else {
    return values;
  }
}

/// `node`, the value of a cutoff, checked.
template <Cutoff::Rule Rule, tree_node N>
auto checked_cutoff(const N& node, const char* operation) {
  if constexpr (Rule == Cutoff::Rule::top_k) {
    return checked_by<TopCountRule>(BadCutoff{operation, true}, node);
  } else {
    return checked_by<ProbabilityRule>(BadCutoff{operation, false}, node);
  }
}

template <Cutoff::Rule Rule, expression E, value V>
auto truncated(const char* operation, const E& z, const V& parameter) {
  if constexpr (!has_categories<typename E::shape_type>()) {
    return stand_in(z);
  } else {
    const auto logits = node_as<floating_t<typename E::value_type>>(z);
    const auto given = parameter_as<double>(parameter);
    if constexpr (scalar<V>) {
      const double value = checked_cutoff<Rule>(given, operation).value;
      return typed_like<typename E::value_type>(
          wrap_node(truncated_again(logits, {Rule, -1, value})));
    } else {
      using Rows = decltype(collapse<last_axis>(z.shape()));
      const auto values = beside_rows<Rows>(checked_cutoff<Rule>(given, operation));
      static_assert(broadcasts_to<shape_of_t<decltype(values)>, Rows>,
                    "weft: k or p must have one value for each row of the logits");
      check_cutoff_shape(parameter.shape().extents(), z.shape().extents(), operation);
      return typed_like<typename E::value_type>(
          wrap_node(truncated_again(logits, {Rule, 0}, values)));
    }
  }
}

/// One category from each row of a truncation, with no array of the logits that it keeps.
template <int Count, element T, any_shape S, tree_node Logits, tree_node... Arrays>
auto draw_truncated(Generator& gen,
                    const Computed<Truncate<Count>, T, S, Logits, Arrays...>& node) {
  return hana::unpack(children(node), [&](const Logits& logits, const Arrays&... arrays) {
    const auto rows = with_last_extent(node.shape, dim<1>);
    // As a `let`, the numbers of all the blocks of rows are drawn together.
    const auto uniforms = let_node(node_of(uniform<double>(gen, rows)));
    const auto checking =
        combine_operands<index_t>(CheckDraw{}, Scalar<bool>{true},
                                  computed_by<index_t>(DrawTruncated{node.pass.get().cutoffs}, rows,
                                                       logits, uniforms, arrays...));
    return wrap_node(Checked(node_of(checking), RowReport<Logits>{logits, {"Categorical", true}}));
  });
}

}  // namespace detail

/// Keeps the `k` largest logits of each row, and all that equal the last of them. `k` is an
/// integer, or one for each row; it is a `ValueError` if it is below 1.
template <expression E, detail::integer_value K>
[[nodiscard]] auto keep_top_k(const E& z, const K& k) {
  return detail::truncated<detail::Cutoff::Rule::top_k>("keep_top_k", z, k);
}

/// Keeps the fewest largest logits of each row whose probability reaches `p`, at least one, and all
/// that equal the last of them. `p` may be one for each row; outside [0, 1] it is a `ValueError`.
template <expression E, detail::value P>
[[nodiscard]] auto keep_top_p(const E& z, const P& p) {
  return detail::truncated<detail::Cutoff::Rule::top_p>("keep_top_p", z, p);
}

/// Keeps the logits whose probability is at least `p` times the largest in their row. `p` may be
/// one for each row; outside [0, 1] it is a `ValueError`.
template <expression E, detail::value P>
[[nodiscard]] auto keep_min_p(const E& z, const P& p) {
  return detail::truncated<detail::Cutoff::Rule::min_p>("keep_min_p", z, p);
}

}  // namespace weft
