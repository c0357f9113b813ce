// The node for a check of data.
#pragma once

#include <concepts>
#include <utility>

#include <weft/engine/lower/lower.hpp>

namespace weft::detail {

/// `Value` is a `Map` of a `CheckingOp`. If that finds bad data, `report()` throws the error.
template <tree_node Value, std::invocable Report>
struct Checked {
  using value_type = typename Value::value_type;
  static constexpr Residence residence = Value::residence;
  shape_of_t<Value> shape;
  children_of_t<Value> children;
  Report report;

  Checked(Value checking, Report reporter)
      : shape(checking.shape), children(std::move(checking)), report(std::move(reporter)) {}
};

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Value, class Report>
struct Producer<Checked<Value, Report>>
    : LowerStage<Checked<Value, Report>, MapWork<typename Lower<Value, Position::top>::formula>,
                 LowerChildren<Lower<Value, Position::top>>> {
  using Node = Checked<Value, Report>;

  static void report(const void* node) { static_cast<const Node*>(node)->report(); }

  static constexpr StageType type = [] {
    StageType stage = Producer::basic_type();
    stage.report = &report;
    return stage;
  }();

  static FlatNode flat_node(const Node& node) {
    return flat_array<typename Value::value_type>(FlatNode::Kind::stage, node.shape, &node, nullptr,
                                                  &type);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
