// The data of a workload, and the results that it must give.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

using index_t = std::int64_t;

/// Whether the operands are far larger than the caches, or fit together in 512 KiB.
enum class Size { large, l2 };

/// How far a result may lie from its reference. Contestants contract, reorder and approximate.
struct Tolerance {
  double absolute = 5e-5;
  double relative = 1e-5;
};

/// A plain computation of the element at a flat index. NaN means that it must not be written.
template <class F>
concept reference = std::is_invocable_r_v<double, F, index_t>;

/// The base of each workload's data. A derived struct declares its buffers as members, through
/// `input`, `output` and `updated`. They are allocated as a tensor's are, so on huge pages, and all
/// contestants work on the same ones.
class Problem {
 public:
  explicit Problem(Size size) : size_(size) {}
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  /// Spoils the outputs and restores what is updated in place.
  void reset() const;
  /// Describes the first wrong element after a reset and one call; empty if there is none.
  [[nodiscard]] std::string mismatch() const;
  /// The traffic of reading each input and writing each output once.
  [[nodiscard]] index_t least_bytes() const { return least_bytes_; }

 protected:
  /// The extent to use at the chosen size.
  [[nodiscard]] index_t sized(index_t large, index_t l2) const {
    return size_ == Size::large ? large : l2;
  }
  /// The usual length of a vector.
  [[nodiscard]] index_t length() const { return sized(1 << 24, 1 << 14); }
  /// The side of a square with as many elements.
  [[nodiscard]] index_t side() const { return sized(1 << 12, 1 << 7); }

  /// Seeded values: `transform` of standard normal ones.
  template <class T = float, std::invocable<float> Transform = std::identity>
  T* input(index_t count, Transform transform = {}) {
    T* values = buffer<T>(count);
    std::generate_n(values, count, [&] { return static_cast<T>(transform(next_normal())); });
    return values;
  }

  /// Seeded bytes.
  const std::uint8_t* byte_input(index_t count);

  /// A destination that must come to hold `expected(i)` at each index.
  template <class T = float, reference Reference>
  T* output(index_t count, const Reference& expected, Tolerance tolerance = {}) {
    T* values = buffer<T>(count);
    expect(values, count, expected, tolerance);
    // All ones is NaN, or -1.
    resets_.emplace_back([=] { std::memset(values, 0xFF, bytes_of<T>(count)); });
    return values;
  }

  /// An input of which one call must change each element to `next(element, i)`.
  template <class T, std::invocable<T, index_t> Next>
  T* updated(T* values, index_t count, Next next) {
    least_bytes_ += count * index_t{sizeof(T)};
    expect(values, count, [&](index_t i) { return next(values[i], i); }, {});
    resets_.emplace_back([values, initial = std::vector<T>(values, values + count)] {
      std::ranges::copy(initial, values);
    });
    return values;
  }

 private:
  template <class T>
  static std::size_t bytes_of(index_t count) {
    return static_cast<std::size_t>(count) * sizeof(T);
  }

  template <class T>
  T* buffer(index_t count) {
    return static_cast<T*>(allocate(count * index_t{sizeof(T)}));
  }

  template <class T, reference Reference>
  void expect(const T* values, index_t count, const Reference& expected, Tolerance tolerance) {
    T* wanted = static_cast<T*>(keep(count * index_t{sizeof(T)}));
    for (index_t i = 0; i < count; ++i) wanted[i] = static_cast<T>(expected(i));
    checks_.emplace_back([=] {
      for (index_t i = 0; i < count; ++i) {
        const auto got = static_cast<double>(values[i]);
        const auto want = static_cast<double>(wanted[i]);
        if (!agree(got, want, tolerance)) return describe_mismatch(i, got, want);
      }
      return std::string();
    });
  }

  static bool agree(double got, double want, Tolerance tolerance) {
    if (std::isnan(want)) return std::isnan(got);
    return std::abs(got - want) <= tolerance.absolute + tolerance.relative * std::abs(want);
  }

  static std::string describe_mismatch(index_t index, double got, double want);
  /// Memory that lasts as long as the problem. `allocate` also counts it as traffic.
  void* keep(index_t bytes);
  void* allocate(index_t bytes);
  std::uint64_t next_bits();
  float next_normal();

  Size size_;
  index_t least_bytes_ = 0;
  std::uint64_t random_state_ = 1;
  std::vector<std::shared_ptr<void>> buffers_;
  std::vector<std::function<void()>> resets_;
  std::vector<std::function<std::string()>> checks_;
};

template <class P>
concept problem = std::derived_from<P, Problem> && std::constructible_from<P, Size>;

}  // namespace bench
