// A costly operation that counts its calls.
#pragma once

#include <atomic>

#include <weft/weft.hpp>

namespace weft::test {

/// `calls(e)` is `10 * e`, and `calls.take()` says how many elements of it have been computed.
class CallCounter {
 public:
  template <expression E>
  auto operator()(const E& e) {
    return elementwise(TimesTen{&count_}, e);
  }

  /// The calls since this was last asked.
  index_t take() { return count_.exchange(0); }

 private:
  struct TimesTen {
    std::atomic<index_t>* count;

    int operator()(int x) const {
      ++*count;
      return 10 * x;
    }
  };

  std::atomic<index_t> count_{0};
};

}  // namespace weft::test
