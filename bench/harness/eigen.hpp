// Eigen's arrays over a problem's buffers.
#pragma once

#include <type_traits>

#include <Eigen/Core>

#include "harness/parallel.hpp"

namespace bench {

/// `count` elements from `data` as an Eigen array, read-only if they are const.
template <class T>
auto array(T* data, index_t count) {
  using Array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Array, Array>>(data, count);
}

}  // namespace bench
