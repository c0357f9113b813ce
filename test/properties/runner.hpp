// The program that generated statements are linked into. It reads cases from its standard input,
// runs each between guard pages, and writes back all of their memory. process.py is the other end.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test {

/// The memory of one side, which host_memory.cpp or cuda_memory.cpp defines.
std::byte* map_buffer(std::size_t bytes, bool ends_at_guard);
void unmap_buffer(std::byte* data, std::size_t bytes);
/// Copies to or from that memory, once all work is done.
void copy_bytes(void* to, const void* from, std::size_t bytes);

/// The arguments of one call, and its results.
class Arguments {
 public:
  /// An array's extents, strides, buffer and offset.
  using Words = std::array<index_t, 2 * detail::max_rank + 2>;

  /// Reads them, and fills the buffers.
  Arguments(std::size_t count, std::size_t buffers, int threads, bool checks_data);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  template <class Executor>
  [[nodiscard]] Executor on() const {
    Executor executor;
    executor.check_data = checks_data_;
    if constexpr (std::is_same_v<Executor, Cpu>) executor.threads = threads_;
    return executor;
  }

  template <class T>
  [[nodiscard]] T get(std::size_t index) const {
    const Words& words = words_[index];
    if constexpr (element<T>) {
      return static_cast<T>(std::bit_cast<double>(words[0]));
    } else if constexpr (std::is_same_v<T, Generator>) {
      return Generator(static_cast<std::uint64_t>(words[0]));
    } else if constexpr (std::is_same_v<T, Range>) {
      return range(words[0], words[1], words[2]);
    } else if constexpr (detail::any_shape<T>) {
      return T(per_axis<T>(words.data()));
    } else {
      return array<T>(words);
    }
  }

  std::atomic<std::int64_t>* counter(std::size_t index) { return &calls_[index]; }

  template <element T, expression Result>
  void reply(const Result& tensor) {
    static_assert(std::is_same_v<T, typename Result::value_type>, "the result has another type");
    keep(tensor.shape().extents(), tensor.data(), sizeof(T));
  }

  /// Writes the result, the counts of calls and the buffers.
  void write_outcome() const;

 private:
  template <class S>
  static detail::AxisArray<S> per_axis(const index_t* words) {
    detail::AxisArray<S> values{};
    for (index_t& value : values) value = *words++;
    return values;
  }

  template <expression E>
  [[nodiscard]] E array(const Words& words) const {
    using S = typename E::shape_type;
    using T = std::remove_pointer_t<decltype(std::declval<E&>().data())>;
    constexpr detail::Residence place = detail::residence_of<E>;
    const S shape(per_axis<S>(words.data()));
    T* const data = static_cast<T*>(address(&words[2 * S::rank], sizeof(T)));
    if constexpr (!requires(E view) { view.rebind(view); }) {
      E tensor = detail::own_node(detail::new_array<T>(shape, detail::executor_for_t<place>{}));
      copy_bytes(tensor.data(), data, static_cast<std::size_t>(shape.size()) * sizeof(T));
      return tensor;
    } else {
      return detail::borrow<place>(data, shape, per_axis<S>(words.data() + S::rank));
    }
  }

  [[nodiscard]] void* address(const index_t* buffer_and_offset, std::size_t element_bytes) const;
  void keep(std::span<const index_t> extents, const void* data, std::size_t element_bytes);

  int threads_;
  bool checks_data_;
  std::vector<Words> words_;
  std::vector<std::atomic<std::int64_t>> calls_;
  std::vector<std::span<std::byte>> buffers_;
  std::vector<index_t> extents_;
  std::vector<std::byte> result_;
};

/// What `explain` has said of the latest statement.
inline std::string description;

using Statement = void(Arguments&);

/// A generated file defines them.
extern Statement* const statements[];

}  // namespace weft::test
