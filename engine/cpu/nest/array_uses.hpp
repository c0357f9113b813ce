// Where the record of an elementwise nest has its arrays, so that compaction.cpp can replace them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <weft/engine/cpu/nest/driver.hpp>
#include <weft/engine/cpu/nest/layout.hpp>
#include <weft/engine/nest/graph.hpp>
#include <weft/engine/nest/outline.hpp>
#include <weft/engine/nest/statement_site.hpp>

namespace weft::detail::nest {

constexpr bool is_array_use(const Use& use, const SiteFacts& facts) {
  return use.stage == 0 && (facts.kind == SiteKind::array || facts.kind == SiteKind::store);
}

/// The uses of arrays in a nest; 0 if it cannot run on copies of them. It cannot if it counts
/// indices, may stop at a check, or must leave elements unwritten.
constexpr std::size_t count_array_uses(const Outline& outline, const Vertex* vertices) {
  if (!outline.is_flat() || outline.has_checks) return 0;
  std::size_t count = 0;
  for (int number = 0; number != outline.use_count; ++number) {
    const Use& use = outline.uses[number];
    const Vertex& vertex = vertices[use.site];
    const SiteFacts& facts = vertex.facts;
    if (facts.kind == SiteKind::offsets) return 0;
    if (!is_array_use(use, facts)) continue;
    const bool is_masked = vertex.arity > 1;
    if (is_masked || width_of(facts.binding) != 1 ||
        list_axes(facts.binding, outline.lane_axis(use.loop)).is_crossed) {
      return 0;
    }
    ++count;
  }
  return count;
}

template <std::size_t Count>
constexpr std::array<ArrayUse, Count> list_array_uses(const Outline& outline,
                                                      const Vertex* vertices) {
  std::array<ArrayUse, Count> found{};
  std::size_t count = 0;
  for (const Use* use = outline.uses; count != Count; ++use) {
    const SiteFacts& facts = vertices[use->site].facts;
    if (!is_array_use(*use, facts)) continue;
    const Stage& stage = outline.stages[use->consumer];
    const int lane = list_axes(facts.binding, outline.lane_axis(use->loop)).lane;
    found[count++] = {.table = stage.table,
                      .words = stage.words,
                      .origin = use->offset,
                      .stride = use->offset + 1 + lane,
                      .bytes = static_cast<std::uint8_t>(facts.narrowest),
                      .is_single = stage.capacity == 1,
                      .has_lanes = lane >= 0,
                      .is_stored = facts.kind == SiteKind::store};
  }
  return found;
}

template <class Nest>
inline constexpr auto array_uses_of =
    list_array_uses<is_small_and_flat<typename Nest::Statement>
                        ? 0
                        : count_array_uses(Nest::outline, Nest::Table::vertices)>(
        Nest::outline, Nest::Table::vertices);

/// Whether a nest can run on arrays with gaps.
template <class Nest>
inline constexpr bool can_compact = !array_uses_of<Nest>.empty();

}  // namespace weft::detail::nest
