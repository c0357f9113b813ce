#include <algorithm>

#include <weft/engine/plan/flattened.hpp>
#include <weft/engine/plan/sharing.hpp>

namespace weft::detail {

int Sharing::read_let(const FlatNode& node, int statement) {
  const void* const family =
      node.stage->family == nullptr ? nullptr : node.stage->family(node.data);
  const auto is_own = [&](const Let& let) { return let.node.data == node.data; };
  const auto is_kin = [&](const Let& let) {
    return is_own(let) || (family != nullptr && let.family == family);
  };
  const auto number = static_cast<int>(std::ranges::find_if(lets, is_own) - lets.begin());
  if (number == lets.count()) lets.push_back({node, family, statement});
  int first = statement;
  for (const Let& let : lets) first = is_kin(let) ? std::min(first, let.statement) : first;
  for (Let& let : lets) {
    if (!is_kin(let)) continue;
    const bool moves = std::exchange(let.statement, first) != first;
    const bool is_read_later = is_own(let) && statement != first;
    if (moves || (is_read_later && !let.is_kept)) let.is_kept = is_obsolete_ = true;
  }
  return number;
}

Window Sharing::read_once(const FlatNode& node, int statement, const Window& window) {
  for (Reading& reading : readings_) {
    if (reading.statement != statement || !are_same_nodes(reading.node, node)) continue;
    if (reading.window.include(window)) is_obsolete_ = true;
    return reading.window;
  }
  readings_.push_back({node, statement, window});
  return window;
}

bool Sharing::is_read_once(const FlatNode& node, int statement) const {
  return std::ranges::any_of(readings_, [&](const Reading& reading) {
    return reading.statement == statement && reading.node.data == node.data;
  });
}

}  // namespace weft::detail
