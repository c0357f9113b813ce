#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

#include <weft/engine/cuda/runtime/allocation.cuh>
#include <weft/engine/cuda/runtime/per_thread.hpp>

/// The address of the `Registry`. Shared libraries that each contain weft share this one symbol, so
/// that work on a tensor stays ordered when it passes between them. The number in its name, which
/// cuda.cmake repeats, must change with the layout of `Registry` or of anything in it.
extern "C" {
#if defined(__clang__) && defined(__linux__)
// g++ makes an inline variable unique even among plugins that are loaded apart, but clang does not.
__attribute__((visibility("default"))) extern void* weft_cuda_registry_2;
asm(R"(.pushsection .bss
       .balign 8
       .type weft_cuda_registry_2, %gnu_unique_object
       .size weft_cuda_registry_2, 8
       weft_cuda_registry_2: .zero 8
       .popsection)");
#else
__attribute__((visibility("default"))) inline void* weft_cuda_registry_2 = nullptr;
#endif
}

namespace weft::detail::cuda {
namespace {

/// Each stream that reads a buffer adds a `Touch` to it. Once there are this many, those whose work
/// has ended are dropped.
constexpr std::size_t many_touches = 16;

/// Memory that no tensor has any more, and the work that may still be using it.
struct Released {
  std::byte* data;
  int device;
  Touches touches;
};

/// The allocations of the whole process.
struct Registry {
  std::mutex mutex;
  std::map<const std::byte*, std::weak_ptr<Allocation>> allocations;
  std::atomic<std::uint64_t> made{1};  ///< It grows with each new allocation.
  Allocation borrowed;
  std::vector<Released> held_up;  ///< A capture was in the way of their frees.
  std::map<int, cudaStream_t> side_streams;
};

/// It is never destroyed, since static tensors may outlive it.
Registry& registry() {
  static auto* const instance = [] {
    auto made = std::make_unique<Registry>();
    void* found = nullptr;
    const bool is_first =
        std::atomic_ref(weft_cuda_registry_2).compare_exchange_strong(found, made.get());
    return is_first ? made.release() : static_cast<Registry*>(found);
  }();
  return *instance;
}

/// By default a pool gives all its free memory back at each synchronisation, and the next statement
/// would have to map it again. The release threshold counts memory in use as well, so only the
/// largest value always keeps the free memory. A threshold that the program has set is left alone.
void keep_free_memory(int device) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t threshold = 0;
  check(cudaDeviceGetMemPool(&pool, device), "cudaDeviceGetMemPool");
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "cudaMemPoolGetAttribute");
  if (threshold != 0) return;
  threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "cudaMemPoolSetAttribute");
}

/// The current device's stream for what must not hold up, or be captured with, the user's work.
/// Its first use sets the device up.
cudaStream_t side_stream() {
  const int device = current_device();
  const std::scoped_lock lock(registry().mutex);
  cudaStream_t& stream = registry().side_streams[device];
  if (stream == nullptr) {
    const OutsideCapture outside;
    keep_free_memory(device);
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  }
  watch_for_exit();
  return stream;
}

/// Whether all of `touches` are on this thread's default stream, and that can take more work.
bool are_on_default_stream(const Touches& touches) {
  if (is_capturing(cudaStreamPerThread)) return false;
  return std::ranges::all_of(touches, [id = id_of(cudaStreamPerThread)](const Touch& touch) {
    return touch.mark->stream_id() == id;
  });
}

void free_in_order(const Released& memory) {
  const OnDevice owner(memory.device);
  const OutsideCapture outside;

  // On the stream that used it, the memory can serve the very next allocation.
  if (are_on_default_stream(memory.touches)) {
    check(cudaFreeAsync(memory.data, cudaStreamPerThread), "cudaFreeAsync");
    return;
  }
  for (const Touch& touch : memory.touches) {
    if (cudaEvent_t event = touch.mark->event())
      check(cudaStreamWaitEvent(side_stream(), event), "cudaStreamWaitEvent");
  }
  check(cudaFreeAsync(memory.data, side_stream()), "cudaFreeAsync");
}

/// Frees `memory`, or else leaves it for a later allocation or free to try again.
void release(Released memory) {
  try {
    free_in_order(memory);
  } catch (const std::exception&) {
    const std::scoped_lock lock(registry().mutex);
    registry().held_up.push_back(std::move(memory));
  }
}

void release_held_up() {
  std::vector<Released> list;
  {
    const std::scoped_lock lock(registry().mutex);
    list.swap(registry().held_up);
  }
  for (Released& memory : list) release(std::move(memory));
}

/// What a thread has found out lately.
struct Recent {
  struct Answer {
    const void* address = nullptr;
    std::weak_ptr<Allocation> allocation;
    std::uint64_t borrowed_at = 0;  ///< If no allocation held it, `Registry::made` at that time.
  };

  Answer& answer_for(const void* address) {
    auto* const found = std::ranges::find(answers, address, &Answer::address);
    return found != answers.end() ? *found : answers[next++ % answers.size()] = {address, {}, 0};
  }

  std::array<Answer, 32> answers;
  std::size_t next = 0;
  std::weak_ptr<Mark> borrowed_mark;
};

}  // namespace

std::byte* allocate_in_order(index_t bytes, cudaStream_t stream) {
  thread_local int prepared = -1;
  if (const int device = current_device(); device != prepared) {
    side_stream();
    prepared = device;
  }
  const OutsideCapture outside;
  void* data = nullptr;
  check(cudaMallocAsync(&data, static_cast<std::size_t>(std::max<index_t>(bytes, 1)), stream),
        "cudaMallocAsync");
  return static_cast<std::byte*>(data);
}

std::shared_ptr<Allocation> Allocation::make(index_t bytes, cudaStream_t stream) {
  release_held_up();
  auto allocation = std::make_shared<Allocation>();
  allocation->device_ = current_device();
  const OutsideCapture outside;
  if (is_capturing(stream)) stream = side_stream();
  std::byte* const data = allocate_in_order(bytes, stream);
  try {
    allocation->touches_ = {{Mark::after(stream, id_of(stream)), true}};
  } catch (const std::exception&) {
    // Without a mark, no other stream can free it: earlier work on this one may still be using it.
    succeeded(cudaFreeAsync(data, stream));
    throw;
  }
  allocation->data_ = data;
  allocation->bytes_ = bytes;
  const std::scoped_lock lock(registry().mutex);
  registry().allocations[allocation->data_] = allocation;
  ++registry().made;
  return allocation;
}

std::shared_ptr<Allocation> Allocation::holding(const void* address) {
  auto* const recent = per_thread<Recent>();
  Recent::Answer unkept;
  Recent::Answer& answer = recent != nullptr ? recent->answer_for(address) : unkept;
  // This is declared before the lock, so that it is destroyed after it: if it is the last owner,
  // the allocation's destructor takes the same lock.
  std::shared_ptr<Allocation> found = answer.allocation.lock();
  if (found || answer.borrowed_at == registry().made) return found;

  const auto* byte = static_cast<const std::byte*>(address);
  const std::scoped_lock lock(registry().mutex);
  const auto after = registry().allocations.upper_bound(byte);
  if (after != registry().allocations.begin()) found = std::prev(after)->second.lock();
  if (found && std::less<>{}(byte, found->data_ + found->bytes_)) {
    answer.allocation = found;
    return found;
  }
  answer.borrowed_at = registry().made;
  return nullptr;
}

Allocation& Allocation::borrowed() { return registry().borrowed; }

void Allocation::note_borrowed(const std::shared_ptr<Mark>& mark) {
  auto* const recent = per_thread<Recent>();
  if (recent != nullptr && recent->borrowed_mark.lock() == mark) return;
  // It is noted as a read even if it writes, so that it replaces only this stream's last mark, and
  // leaves those of other streams.
  borrowed().note({mark, /*writes=*/false}, {});
  if (recent != nullptr) recent->borrowed_mark = mark;
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  {
    const std::scoped_lock lock(registry().mutex);
    registry().allocations.erase(data_);
  }
  if (is_exiting()) return;
  try {
    release_held_up();
    release({data_, device_, std::move(touches_)});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The host is out of memory.
  }
}

Touches Allocation::touches_before(bool writes, std::optional<StreamId> stream) const {
  Touches touches;
  const std::scoped_lock lock(mutex_);
  std::ranges::copy_if(touches_, std::back_inserter(touches), [&](const Touch& touch) {
    return (writes || touch.writes) && touch.mark->stream_id() != stream;
  });
  return touches;
}

void Allocation::note(const Touch& touch, const Touches& awaited) {
  const std::scoped_lock lock(mutex_);
  // Drops the touches that end before the new one does, since waiting for it covers them too.
  std::erase_if(touches_, [&](const Touch& earlier) {
    if (earlier.mark->stream_id() == touch.mark->stream_id())
      return touch.writes || !earlier.writes;
    return touch.writes && std::ranges::count(awaited, earlier) != 0;
  });
  if (touches_.size() >= many_touches) {
    const OutsideCapture outside;
    std::erase_if(touches_, [](const Touch& earlier) { return earlier.mark->is_reached(); });
  }
  touches_.push_back(touch);
}

}  // namespace weft::detail::cuda
