// Loops over the iterators of a view, each held against the same loop over a pointer.
#include <algorithm>
#include <cstdint>
#include <numeric>

#include "harness/weft.hpp"

namespace bench {
namespace {

/// A square whose elements are updated in place.
struct Update : Problem {
  using Problem::Problem;
  index_t r = side();
  float* x = updated(input(r * r), r* r, [](float v, index_t /*i*/) { return 1 - v; });
};

auto update_by_pointer(const Update& p) {
  return [x = p.x, n = p.r * p.r] {
    for (float* v = x; v != x + n; ++v) *v = 1 - *v;
  };
}

auto update_vector(const Update& p) {
  return [x = view(p.x, p.r * p.r)] {
    for (float& v : x) v = 1 - v;
  };
}

auto update_matrix(const Update& p) {
  return [x = view(p.x, p.r, p.r)] {
    for (float& v : x) v = 1 - v;
  };
}

/// The sum of a cube of bytes.
struct Total : Problem {
  static constexpr index_t depth = 4;
  using Problem::Problem;
  index_t r = side();
  index_t n = depth * r * r;
  const std::uint8_t* x = byte_input(n);
  std::int64_t* out = output<std::int64_t>(
      1, [this](index_t /*i*/) { return std::accumulate(x, x + n, 0.0); }, {0, 0});
};

auto total_by_pointer(const Total& p) {
  return [x = p.x, n = p.n, out = p.out] { *out = std::accumulate(x, x + n, std::int64_t{0}); };
}

auto total(const Total& p) {
  return [x = view(p.x, p.r, p.r, Total::depth), out = p.out] {
    *out = std::accumulate(x.begin(), x.end(), std::int64_t{0});
  };
}

/// One square from another.
struct Transform : Problem {
  using Problem::Problem;
  index_t r = side();
  const float* x = input(r * r);
  float* out = output(r * r, [this](index_t i) { return 2.0 * x[i]; });
};

constexpr auto twice = [](float v) { return 2 * v; };

auto transform_by_pointer(const Transform& p) {
  return [x = p.x, n = p.r * p.r, out = p.out] { std::transform(x, x + n, out, twice); };
}

auto transform(const Transform& p) {
  return [x = view(p.x, p.r, p.r), out = view(p.out, p.r, p.r)] {
    std::ranges::transform(x, out.begin(), twice);
  };
}

const Comparison comparisons[] = {
    {"ranges/for_vector", update_vector, update_by_pointer},
    {"ranges/for_matrix", update_matrix, update_by_pointer},
    {"ranges/accumulate", total, total_by_pointer},
    {"ranges/transform", transform, transform_by_pointer},
};

}  // namespace
}  // namespace bench
