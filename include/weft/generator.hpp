// The source of random nodes.
#pragma once

#include <cstdint>

#include <weft/kernels/random/stream.hpp>

namespace weft {

/// Hands a new stream of Philox4x32-10 to each random node that is built from it. A copy hands out
/// the same streams again. One thread at a time may use it; its nodes are free of it.
class Generator {
 public:
  /// Generators that differ in either number are independent.
  constexpr explicit Generator(std::uint64_t seed, std::uint64_t sequence = 0)
      : seed_(seed), sequence_(sequence) {}

  [[nodiscard]] constexpr std::uint64_t seed() const { return seed_; }
  [[nodiscard]] constexpr std::uint64_t sequence() const { return sequence_; }

  /// How many streams have been taken. With the other two numbers, this is the whole state.
  [[nodiscard]] constexpr std::uint64_t position() const { return position_; }

  /// Skips streams, as if that many nodes had been built.
  constexpr void discard(std::uint64_t streams) { position_ += streams; }

  /// Whether both will give the same values from now on.
  friend constexpr bool operator==(const Generator&, const Generator&) = default;

 private:
  std::uint64_t seed_;
  std::uint64_t sequence_;
  std::uint64_t position_ = 0;
};

namespace detail {

/// The next stream. Samplers call this after their checks, so one that throws takes none.
inline Stream take_stream(Generator& generator) {
  const auto block =
      philox(generator.seed(), Pack<std::uint64_t, 1>(generator.position()), generator.sequence());
  generator.discard(1);
  return {block.low().part[0], block.high().part[0]};
}

}  // namespace detail
}  // namespace weft
