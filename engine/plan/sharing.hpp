// The nodes of an evaluation that are computed only once, however they are read: each `let`, and
// each reduction that rounds, since two loops would add its terms in different orders.
//
// That is learnt while the statements are planned in order. Whenever it makes what has been planned
// so far obsolete, the planner starts again.
#pragma once

#include <utility>

#include <weft/engine/plan/window.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail {

/// One `let`.
struct Let {
  FlatNode node;
  const void* family = nullptr;  ///< See `StageType::family`.
  int statement = 0;     ///< The first that reads it or one of its family, and so computes it.
  bool is_kept = false;  ///< Whether a later statement reads it too.
  int stage = -1;        ///< Its index in the graph of `statement`.
  PerAxis extents{};     ///< Of the result of that stage.
  int scratch = -1;      ///< Where it is kept.
};

class Sharing {
 public:
  /// Notes that `statement` reads the `let` of this node, and returns its index in `lets`.
  int read_let(const FlatNode& node, int statement);

  /// Notes that `window` is read of a node that `statement` computes only once. Returns the window
  /// to compute, which holds all that is read of that node and of its copies.
  Window read_once(const FlatNode& node, int statement, const Window& window);

  /// Whether `read_once` has been called for this very node, and not just for a copy of it.
  [[nodiscard]] bool is_read_once(const FlatNode& node, int statement) const;

  /// Whether to start again; asking resets it.
  bool take_restart() { return std::exchange(is_obsolete_, false); }

  List<Let, 2> lets;

 private:
  struct Reading {
    FlatNode node;
    int statement;
    Window window;
  };

  List<Reading, 4> readings_;
  bool is_obsolete_ = false;
};

}  // namespace weft::detail
