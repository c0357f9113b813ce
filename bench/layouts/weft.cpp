// One addition in many layouts, each held against the contiguous `a + b` with as many results.
#include <cstdint>
#include <limits>

#include "harness/weft.hpp"

namespace bench {
namespace {

struct Contiguous : Problem {
  using Problem::Problem;
  index_t n = length();
  const float* a = input(n);
  const float* b = input(n);
  float* out = output(n, [this](index_t i) { return a[i] + b[i]; });
};

auto contiguous(const Contiguous& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), out = view(p.out, p.n)] { assign(out, a + b); };
}

enum class Operand { row, column };

/// The `Width` of a square.
constexpr index_t square = 0;

/// A matrix plus one row or one column. All extents are dynamic.
template <index_t Width, Operand B>
struct Broadcast : Problem {
  static constexpr bool is_row = B == Operand::row;
  using Problem::Problem;
  index_t width = Width == square ? side() : Width;
  index_t rows = length() / width;
  const float* a = input(rows * width);
  const float* b = input(is_row ? width : rows);
  float* out =
      output(rows * width, [this](index_t i) { return a[i] + b[is_row ? i % width : i / width]; });
};

template <index_t Width>
auto plus_row(const Broadcast<Width, Operand::row>& p) {
  return [a = view(p.a, p.rows, p.width), b = view(p.b, p.width),
          out = view(p.out, p.rows, p.width)] { assign(out, a + b); };
}

template <index_t Width>
auto plus_column(const Broadcast<Width, Operand::column>& p) {
  return [a = view(p.a, p.rows, p.width), b = view(p.b, p.rows, 1),
          out = view(p.out, p.rows, p.width)] { assign(out, a + b); };
}

/// The first 100 elements of rows of 128.
struct ShortRows : Problem {
  static constexpr index_t width = 100;
  static constexpr index_t pitch = 128;
  using Problem::Problem;
  index_t rows = length() / width;
  const float* a = input(rows * pitch);
  const float* b = input(rows * pitch);
  float* out = output(rows * width, [this](index_t i) {
    const index_t source = i / width * pitch + i % width;
    return a[source] + b[source];
  });
};

auto short_rows(const ShortRows& p) {
  const auto kept = range(0, ShortRows::width);
  return [a = view(p.a, p.rows, ShortRows::pitch)(all, kept),
          b = view(p.b, p.rows, ShortRows::pitch)(all, kept),
          out = view(p.out, p.rows, ShortRows::width)] { assign(out, a + b); };
}

struct Strided : Problem {
  using Problem::Problem;
  index_t n = length();
  const float* a = input(n);
  const float* b = input(2 * n);
  float* out = output(n, [this](index_t i) { return a[i] + b[2 * i]; });
};

auto strided(const Strided& p) {
  return [a = view(p.a, p.n), b = view(p.b, 2 * p.n), out = view(p.out, p.n)] {
    assign(out, a + b(range({}, {}, 2)));
  };
}

struct Reversed : Problem {
  using Problem::Problem;
  index_t n = length();
  const float* a = input(n);
  const float* b = input(n);
  float* out = output(n, [this](index_t i) { return a[i] + b[n - 1 - i]; });
};

auto reversed(const Reversed& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), out = view(p.out, p.n)] {
    assign(out, a + b(range({}, {}, -1)));
  };
}

struct Transposed : Problem {
  using Problem::Problem;
  index_t r = side();
  const float* a = input(r * r);
  const float* b = input(r * r);
  float* out = output(r * r, [this](index_t i) { return a[i] + b[i % r * r + i / r]; });
};

auto transposed(const Transposed& p) {
  return [a = view(p.a, p.r, p.r), b = view(p.b, p.r, p.r), out = view(p.out, p.r, p.r)] {
    assign(out, a + transpose(b));
  };
}

/// A copy of an image from interleaved channels to planes.
struct Planes : Problem {
  static constexpr index_t channels = 3;
  using Problem::Problem;
  index_t width = side();
  index_t height = side() / channels;
  index_t area = height * width;
  const float* image = input(area * channels);
  float* out =
      output(channels * area, [this](index_t i) { return image[i % area * channels + i / area]; });
};

auto planes(const Planes& p) {
  return [image = view(p.image, p.height, p.width, Planes::channels),
          out = view(p.out, Planes::channels, p.height, p.width)] {
    assign(out, weft::permute<2, 0, 1>(image));
  };
}

struct Mixed : Problem {
  using Problem::Problem;
  index_t n = length();
  const std::uint8_t* a = byte_input(n);
  const float* b = input(n);
  const double* c = input<double>(n);
  double* out =
      output<double>(n, [this](index_t i) { return static_cast<float>(a[i]) + b[i] + c[i]; });
};

auto mixed(const Mixed& p) {
  return [a = view(p.a, p.n), b = view(p.b, p.n), c = view(p.c, p.n), out = view(p.out, p.n)] {
    assign(out, a + b + c);
  };
}

/// The destination starts one element into a cache line, and the operands at the start of one.
struct Misaligned : Problem {
  using Problem::Problem;
  index_t n = length();
  const float* a = input(n);
  const float* b = input(n);
  float* out = output(n + 1, [this](index_t i) {
    return i == 0 ? std::numeric_limits<float>::quiet_NaN() : a[i - 1] + b[i - 1];
  });
};

auto misaligned(const Misaligned& p) {
  return
      [a = view(p.a, p.n), b = view(p.b, p.n), out = view(p.out + 1, p.n)] { assign(out, a + b); };
}

const Comparison comparisons[] = {
    {"layouts/row", plus_row<square>, contiguous},
    {"layouts/column", plus_column<square>, contiguous},
    {"layouts/inner2_row", plus_row<2>, contiguous},
    {"layouts/inner3_row", plus_row<3>, contiguous},
    {"layouts/inner5_row", plus_row<5>, contiguous},
    {"layouts/inner2_column", plus_column<2>, contiguous},
    {"layouts/inner3_column", plus_column<3>, contiguous},
    {"layouts/inner5_column", plus_column<5>, contiguous},
    {"layouts/rows_of_100", short_rows, contiguous},
    {"layouts/stride2", strided, contiguous},
    {"layouts/reversed", reversed, contiguous},
    {"layouts/transposed", transposed, contiguous},
    {"layouts/hwc_to_chw", planes, contiguous},
    {"layouts/mixed_types", mixed, contiguous},
    {"layouts/misaligned", misaligned, contiguous},
};

}  // namespace
}  // namespace bench
