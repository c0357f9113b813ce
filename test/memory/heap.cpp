#include <atomic>
#include <cstdlib>
#include <new>

#include "heap.hpp"

namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
std::atomic<std::size_t> largest_allowed{no_limit};
std::atomic<std::size_t> total_bytes{0};
std::atomic<std::ptrdiff_t> blocks{0};

}  // namespace

// The sanitizers bring their own form without exceptions, which would not pair with this `delete`.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  void* const memory = bytes <= largest_allowed ? std::malloc(bytes == 0 ? 1 : bytes) : nullptr;
  if (memory != nullptr) {
    total_bytes += bytes;
    ++blocks;
  }
  return memory;
}

void* operator new(std::size_t bytes) {
  void* const memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --blocks;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace weft::test {

HeapWatch::HeapWatch(std::size_t limit) : bytes_before_(total_bytes), blocks_before_(blocks) {
  largest_allowed = limit;
}

HeapWatch::~HeapWatch() { largest_allowed = no_limit; }

std::size_t HeapWatch::bytes() const { return total_bytes - bytes_before_; }

std::ptrdiff_t HeapWatch::live_blocks() const { return blocks - blocks_before_; }

}  // namespace weft::test
