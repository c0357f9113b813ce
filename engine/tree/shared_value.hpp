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
  explicit SharedValue(T value) : SharedValue(std::in_place, std::move(value)) {}
  template <class... Arguments>
  WEFT_HOST_INLINE SharedValue(std::in_place_t /*tag*/, Arguments&&... arguments)
      : owner_(new Held(static_cast<Arguments&&>(arguments)...)) {}

  [[nodiscard]] bool has_value() const { return owner_.get() != nullptr; }
  [[nodiscard]] WEFT_HOST_INLINE const T& get() const {
    return static_cast<const Held*>(owner_.get())->value;
  }

 private:
  struct Held final : Owned {
    template <class... Arguments>
    WEFT_HOST_INLINE explicit Held(Arguments&&... arguments)
        : value(static_cast<Arguments&&>(arguments)...) {}
    T value;
  };

  Owner owner_;
};

}  // namespace weft::detail
