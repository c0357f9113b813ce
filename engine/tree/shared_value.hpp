// A part of a tree that its copies have in common.
#pragma once

#include <utility>

#include <weft/engine/tree/storage.hpp>

namespace weft::detail {

/// A value that all the copies of a node share, so that its address identifies them.
template <class T>
class SharedValue {
 public:
  /// No value.
  SharedValue() = default;
  explicit SharedValue(T value) : owner_(new Held(std::move(value))) {}

  [[nodiscard]] bool has_value() const { return owner_.get() != nullptr; }
  [[nodiscard]] const T& get() const { return static_cast<const Held*>(owner_.get())->value; }

 private:
  struct Held final : Owned {
    explicit Held(T&& original) : value(std::move(original)) {}
    T value;
  };

  Owner owner_;
};

}  // namespace weft::detail
