// The sites of the nodes that only gradients have.
#pragma once

#include <cstddef>

#include <weft/engine/nest/site.hpp>
#include <weft/engine/nodes/sibling.hpp>
#include <weft/engine/nodes/unstretched.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

template <tree_node Child, std::size_t Place, Residence Side, Binding B>
struct Site<Sibling<Child, Place, Side>, B>
    : BasicSite<Sibling<Child, Place, Side>, B, site_t<Child, B>> {
  static constexpr SiteFacts facts{.binding = B, .is_sibling = true};
};

/// A nest has only the case that nothing was stretched.
template <tree_node Child, any_shape S, Binding B>
struct Site<Unstretched<Child, S>, B> : BasicSite<Unstretched<Child, S>, B, site_t<Child, B>> {
  using Node = Unstretched<Child, S>;
  static constexpr SiteFacts facts{.binding = B};

  static WEFT_HOST_INLINE bool applies(const Node& node) { return !node.rare.has_value(); }
  static WEFT_HOST_INLINE bool same(const Node& a, const Node& b) {
    return applies(a) && applies(b);
  }
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
