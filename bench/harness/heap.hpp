// Measuring the heap. `operator new` ends in `malloc`, so one meter sees every library.
#pragma once

#include <cstdint>

namespace bench {

/// Follows the allocations of all threads while it lives. Only one may live at a time.
class HeapMeter {
 public:
  /// Whether allocations can be seen, which takes glibc.
#ifdef __GLIBC__
  static constexpr bool is_available = true;
#else
  static constexpr bool is_available = false;
#endif

  HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;
  ~HeapMeter();

  /// The most by which the heap has grown since the meter was made, in bytes.
  [[nodiscard]] std::int64_t peak() const;
};

/// Has the allocator keep freed blocks of up to 32 MiB, so that reusing one costs no page faults.
void keep_freed_memory();

}  // namespace bench
