// The data of a workload, and the results that it must give.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace bench {

using index_t = std::int64_t;

/// Whether the operands are far larger than the caches, fit together in 512 KiB, or make ten times
/// the work of the large ones.
enum class Size { large, l2, huge };

inline constexpr std::array<std::string_view, 3> size_names{"large", "l2", "huge"};

constexpr std::string_view name_of(Size size) { return size_names[static_cast<std::size_t>(size)]; }

/// One buffer of a problem, as another process needs to know it.
struct Block {
  enum class Role { input, output, updated };
  Role role;
  /// The element type as NumPy spells it.
  std::string type;
  void* data;
  index_t bytes;
};

using Shapes = std::vector<std::vector<index_t>>;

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
  [[nodiscard]] virtual std::string mismatch() const;
  /// The same for a contestant with a generator of its own, whose draws can only be plausible.
  [[nodiscard]] virtual std::string implausibility() const { return mismatch(); }
  /// The traffic of reading each input and writing each output once.
  [[nodiscard]] index_t least_bytes() const { return least_bytes_; }

  /// The buffers in the order of their declaration, and their shapes if Python's peers need them.
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] virtual Shapes shapes() const { return {}; }
  /// How many random values one call draws.
  [[nodiscard]] virtual index_t draws() const { return 0; }

 protected:
  /// An extent that is no greater at the huge size than at the large one.
  [[nodiscard]] index_t sized(index_t large, index_t l2) const {
    return size_ == Size::l2 ? l2 : large;
  }
  /// The extent that makes the huge size ten times the work.
  [[nodiscard]] index_t leading(index_t large, index_t l2) const {
    return size_ == Size::huge ? 10 * large : sized(large, l2);
  }
  /// The same for an extent whose square is the work. It stays a multiple of 16.
  [[nodiscard]] index_t squared(index_t large, index_t l2) const {
    const double lines = static_cast<double>(large) * std::sqrt(10) / 16;
    return size_ == Size::huge ? 16 * std::lround(lines) : sized(large, l2);
  }
  /// The usual length of a vector.
  [[nodiscard]] index_t length() const { return leading(1 << 24, 1 << 14); }
  /// The side of a square with as many elements.
  [[nodiscard]] index_t side() const { return squared(1 << 12, 1 << 7); }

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
    T* values = buffer<T>(count, Block::Role::output);
    expect(values, count, expected, tolerance);
    // All ones is NaN, or -1.
    resets_.emplace_back([=] { std::memset(values, 0xFF, bytes_of<T>(count)); });
    return values;
  }

  /// An input of which one call must change each element to `next(element, i)`.
  template <class T, std::invocable<T, index_t> Next>
  T* updated(T* values, index_t count, Next next) {
    least_bytes_ += count * index_t{sizeof(T)};
    std::ranges::find(blocks_, values, &Block::data)->role = Block::Role::updated;
    expect(values, count, [&](index_t i) { return next(values[i], i); }, {});
    resets_.emplace_back([values, initial = std::vector<T>(values, values + count)] {
      std::ranges::copy(initial, values);
    });
    return values;
  }

  /// Describes a statistic that lies more than five standard deviations from its mean.
  static std::string outlier(const char* statistic, double got, double mean, double variance);
  static bool agree(double got, double want, Tolerance tolerance) {
    if (std::isnan(want)) return std::isnan(got);
    return std::abs(got - want) <= tolerance.absolute + tolerance.relative * std::abs(want);
  }
  static std::string describe_mismatch(index_t index, double got, double want);

 private:
  template <class T>
  static std::size_t bytes_of(index_t count) {
    return static_cast<std::size_t>(count) * sizeof(T);
  }

  template <class T>
  T* buffer(index_t count, Block::Role role = Block::Role::input) {
    const char kind = !std::integral<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    const index_t bytes = count * index_t{sizeof(T)};
    blocks_.push_back({role, kind + std::to_string(sizeof(T)), allocate(bytes), bytes});
    return static_cast<T*>(blocks_.back().data);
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

  /// Memory that lasts as long as the problem. `allocate` also counts it as traffic.
  void* keep(index_t bytes);
  void* allocate(index_t bytes);
  std::uint64_t next_bits();
  float next_normal();

  Size size_;
  index_t least_bytes_ = 0;
  std::uint64_t random_state_ = 1;
  std::vector<Block> blocks_;
  std::vector<std::shared_ptr<void>> buffers_;
  std::vector<std::function<void()>> resets_;
  std::vector<std::function<std::string()>> checks_;
};

template <class P>
concept problem = std::derived_from<P, Problem> && std::constructible_from<P, Size>;

}  // namespace bench
