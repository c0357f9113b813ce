#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include <weft/kernels/cpu/copy.hpp>
#include <weft/kernels/cpu/copy_plane.hpp>
#include <weft/kernels/cpu/cpu_level.hpp>

namespace weft::detail {
namespace {

using Axes = std::span<const Box::Axis>;

// The library is built for any CPU, but `flatten` compiles all that these call for a later one.
#ifdef __x86_64__
template <std::unsigned_integral Unit>
__attribute__((target("avx2"), flatten)) void copy_plane_avx2(Unit* to, const Unit* from,
                                                              Box::Axis rows, Box::Axis columns) {
  copy_plane<32>(to, from, rows, columns);
}

template <std::unsigned_integral Unit>
__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"), flatten)) void copy_plane_avx512(
    Unit* to, const Unit* from, Box::Axis rows, Box::Axis columns) {
  copy_plane<64>(to, from, rows, columns);
}
#endif

template <std::unsigned_integral Unit>
void copy_plane_dispatched(Unit* to, const Unit* from, Box::Axis rows, Box::Axis columns) {
#ifdef __x86_64__
  const CpuLevel level = cpu_level();
  if (level == CpuLevel::avx512) return copy_plane_avx512(to, from, rows, columns);
  if (level == CpuLevel::avx2) return copy_plane_avx2(to, from, rows, columns);
#endif
  copy_plane<16>(to, from, rows, columns);
}

template <std::unsigned_integral Unit>
void copy_planes(Unit* to, const Unit* from, Axes axes) {
  if (axes.size() == 2) return copy_plane_dispatched(to, from, axes[0], axes[1]);
  for (index_t i = 0; i != axes[0].extent; ++i) {
    copy_planes(to + i * axes[0].to, from + i * axes[0].from, axes.subspan(1));
  }
}

void write_offsets(index_t* to, index_t first, Axes axes) {
  if (axes.empty()) {
    write_as(to, first);
    return;
  }
  const Box::Axis axis = axes[0];
  if (axes.size() == 1 && axis.to == 1) {
// NOLINTNEXTLINE(readability-redundant-parentheses): they are in the code that OpenMP generates.
#pragma omp simd linear(first : axis.from)
    for (index_t i = 0; i < axis.extent; ++i) {
      to[i] = first;
      first += axis.from;
    }
  } else {
    for (index_t i = 0; i != axis.extent; ++i) {
      write_offsets(to + i * axis.to, first + i * axis.from, axes.subspan(1));
    }
  }
}

/// Calls `action` with a value of the unsigned integer that has `bytes` bytes.
template <class Action>
void with_unit(int bytes, const Action& action) {
  switch (bytes) {
    case 1:
      return action(std::uint8_t{});
    case 2:
      return action(std::uint16_t{});
    case 4:
      return action(std::uint32_t{});
    default:
      return action(std::uint64_t{});
  }
}

}  // namespace

void Box::copy(std::byte* to, const std::byte* from, int bytes) const {
  const auto copy_in_order = [&](Axes axes) {
    with_unit(bytes, [&]<std::unsigned_integral U>(U /*unit*/) {
      copy_planes(reinterpret_cast<U*>(to), reinterpret_cast<const U*>(from),
                  axes.first(rank_).last(std::max(padding, rank_ - padding)));
    });
  };
  if (rank_ <= padding + 2) {
    copy_in_order(axes_);
    return;
  }
  auto axes = axes_;
  // A source that is consecutive along an outer axis is transposed in the innermost plane.
  for (std::size_t axis = padding; axis + 2 < rank_; ++axis) {
    if (axes[axis].from == 1 && std::abs(axes[rank_ - 1].from) > 1) {
      std::swap(axes[axis], axes[rank_ - 2]);
    }
  }
  copy_in_order(axes);
}

void Box::count(index_t* to, index_t first) const {
  write_offsets(to, first, Axes(axes_).first(rank_));
}

void fill_elements(std::byte* to, const std::byte* from, int bytes, index_t count) {
  with_unit(bytes, [&]<std::unsigned_integral U>(U /*unit*/) {
    copy_plane_dispatched(reinterpret_cast<U*>(to), reinterpret_cast<const U*>(from), {1, 0, 0},
                          {count, 1, 0});
  });
}

}  // namespace weft::detail
