// The distinct sites of a statement as a constant table, on which its outline is worked out.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/engine/nest/refusal.hpp>
#include <weft/engine/nest/site.hpp>

namespace weft::detail::nest {

/// The most distinct sites in a nest, and the most children of one.
inline constexpr int most_sites = 120;
inline constexpr int most_children = 12;

/// One site. Its children come before it in the table.
struct Vertex {
  SiteFacts facts;
  int arity = 0;
  int children[most_children]{};
  int twin = 0;  ///< The first site with the same type of node.
};

/// What keeps these sites from being a nest, before any is placed.
constexpr Refusal first_refusal(const Vertex* vertices, int count) {
  if (count > most_sites) return Refusal::too_large;
  const Vertex& root = vertices[count - 1];
  int siblings = 0;
  for (int site = 0; site != count; ++site) {
    const Vertex& vertex = vertices[site];
    // A nest would compute the second only after it has stored what it made of the first.
    if (vertex.facts.is_sibling && ++siblings > 1 && root.arity > 1) return Refusal::siblings;
    if (vertex.arity > most_children) return Refusal::too_large;
    // Read along other axes, a `let` would be computed once more.
    if (vertex.facts.is_let && vertex.twin != site) return Refusal::read_two_ways;
  }
  for (int i = 1; i != root.arity; ++i) {
    if (long_axes(vertices[root.children[i]].facts.binding) !=
        long_axes(vertices[root.children[0]].facts.binding)) {
      return Refusal::unlike_stores;
    }
  }
  return Refusal::none;
}

template <class List, class S>
inline constexpr bool is_listed = false;
template <class... Listed, class S>
inline constexpr bool is_listed<Sites<Listed...>, S> = (__is_same(Listed, S) || ...);

template <class List, class S>
struct Appended;
template <class... Listed, class S>
struct Appended<Sites<Listed...>, S> {
  using type = Sites<Listed..., S>;
};

/// `List` with those of `More`, and of the sites below them, that it lacks.
template <class List, class More>
struct Collected {
  using type = List;
};

template <class List, class S, class... Rest>
  requires is_listed<List, S>
struct Collected<List, Sites<S, Rest...>> : Collected<List, Sites<Rest...>> {};

template <class List, class S, class... Rest>
  requires(!is_listed<List, S>)
struct Collected<List, Sites<S, Rest...>>
    : Collected<typename Appended<typename Collected<List, typename S::Children>::type, S>::type,
                Sites<Rest...>> {};

template <std::size_t I, class S>
struct NumberedSite {
  using type = S;
};

template <class List, class Numbers>
struct NumberedSites;
template <class... S, std::size_t... I>
// NOLINTNEXTLINE(misc-multiple-inheritance): each base is one site.
struct NumberedSites<Sites<S...>, std::index_sequence<I...>> : NumberedSite<I, S>... {};

template <std::size_t I, class S>
NumberedSite<I, S> site_numbered(const NumberedSite<I, S>*);
template <class S, std::size_t I>
constexpr int number_of_site(const NumberedSite<I, S>* /*all*/) {
  return I;
}

template <class List>
struct Graph;

/// The table for these sites, of which the statement is the last.
template <class... S>
struct Graph<Sites<S...>> {
  using Numbered = NumberedSites<Sites<S...>, std::index_sequence_for<S...>>;
  static constexpr int size = sizeof...(S);

  template <int I>
  using site = typename decltype(site_numbered<I>(static_cast<const Numbered*>(nullptr)))::type;

 private:
  /// Only the twins of reductions and of `let`s matter.
  template <class One>
  static constexpr int twin_of() {
    int twin = 0;
    if constexpr (One::facts.rounds || One::facts.is_let) {
      static_cast<void>(((!__is_same(typename One::Node, typename S::Node) && ++twin > 0) && ...));
    }
    return twin;
  }

  template <class One, class... Child>
  static constexpr Vertex vertex_of(Sites<Child...> /*children*/) {
    if constexpr (sizeof...(Child) <= most_children) {
      return {One::facts,
              sizeof...(Child),
              {number_of_site<Child>(static_cast<const Numbered*>(nullptr))...},
              twin_of<One>()};
    } else {
      return {.facts = One::facts, .arity = most_children + 1};
    }
  }

 public:
  static constexpr Vertex vertices[]{vertex_of<S>(typename S::Children{})...};
};

/// The graph of the statement whose site is `Root`.
template <class Root>
using graph_t = Graph<typename Collected<Sites<>, Sites<Root>>::type>;

}  // namespace weft::detail::nest
