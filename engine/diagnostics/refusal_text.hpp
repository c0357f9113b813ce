// Why a statement is left to the planner, in words.
#pragma once

#include <string>

#include <weft/engine/nest/refusal.hpp>

namespace weft::detail {

/// The first line of what `explain` says of such a statement.
std::string refusal_text(nest::Refusal refusal);

}  // namespace weft::detail
