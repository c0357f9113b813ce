#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include <weft/kernels/cpu/blas.hpp>
#include <weft/kernels/cpu/copy.hpp>
#include <weft/kernels/cpu/matmul.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail::products {
namespace {

/// With fewer multiplications in a product, weft's own kernel beats a call of the BLAS.
constexpr double least_blas_volume = 32 * 32 * 32;

/// OpenBLAS has room for a limited number of callers.
constexpr int most_blas_threads = 48;

/// The BLAS gets copies of at most this many rows, columns and terms at a time.
constexpr index_t copied_side = 512;

/// How each product is cut, so that all threads have work.
struct Tiles {
  index_t rows;
  index_t columns;
  index_t across;  ///< The tiles in one row of them.
  index_t count;
};

Tiles tiles_of(const Block& block, index_t products, index_t threads) {
  const index_t parts = products >= 4 * threads ? 1 : threads / std::gcd(products, threads);
  // A tile reads its rows of one side and its columns of the other, so a square one reads least.
  Tiles best{block.m, block.n, 1, 1};
  for (index_t down = 1; down <= parts && parts != 1; ++down) {
    if (parts % down != 0) continue;
    const index_t rows = std::min(block.m, round_up(ceil_div(block.m, down), 8));
    const index_t columns = std::min(block.n, round_up(ceil_div(block.n, parts / down), 16));
    if (rows + columns > best.rows + best.columns) continue;
    const index_t across = ceil_div(block.n, columns);
    best = {rows, columns, across, across * ceil_div(block.m, rows)};
  }
  return best;
}

/// Calls `visit` with blocks that make up a piece of the tiles of all products.
template <std::invocable<const Block&> Visit>
void each_block_in(const Batch& batch, const Tiles& tiles, Piece piece, const Visit& visit) {
  const Block& first = batch.first;
  for (index_t item = piece.first; item != piece.last;) {
    const index_t product = item / tiles.count;
    const index_t place = product % first.count;
    const index_t count = tiles.count == 1 ? std::min(first.count - place, piece.last - item) : 1;
    const index_t row = item % tiles.count / tiles.across * tiles.rows;
    const index_t column = item % tiles.count % tiles.across * tiles.columns;
    visit(batch.block(product / first.count)
              .products(place, count)
              .rows(row, std::min(tiles.rows, first.m - row))
              .columns(column, std::min(tiles.columns, first.n - column)));
    item += count;
  }
}

/// Shares the batch among threads, each of which calls `visit(block, its number)`.
template <std::invocable<const Block&, int> Visit>
void each_block(const Batch& batch, int threads, const Visit& visit) {
  const index_t products = batch.blocks() * batch.first.count;
  if (products == 1 && threads == 1) {
    visit(batch.first, 0);
    return;
  }
  const Tiles tiles = tiles_of(batch.first, products, threads);
  parallel_for(threads, products * tiles.count, [&](Pieces& pieces) {
    while (const auto piece = pieces.take()) {
      each_block_in(batch, tiles, *piece,
                    [&](const Block& block) { visit(block, pieces.thread()); });
    }
  });
}

int threads_of(const Batch& batch, int most) {
  const Block& block = batch.first;
  const index_t products = batch.blocks() * block.count;
  const auto [m, n, k] = std::array{static_cast<double>(block.m), static_cast<double>(block.n),
                                    static_cast<double>(block.k)};
  const double work = block.volume() / 16 + (m + n) * k + m * n;
  const int threads = threads_for(work * static_cast<double>(products), most);
  if (threads == 1) return 1;
  return static_cast<int>(
      std::min<index_t>(threads, products * tiles_of(block, products, threads).count));
}

Method method_of(const Block& block) {
  if (block.k == 0) return Method::no_terms;
  if (block.volume() < least_blas_volume) return Method::small;
  if (block.is_narrow) return Method::narrow;
  if (!suits_blas(block)) return Method::unsuited;
  if (blas_layout(block.a, block.m, block.k) && blas_layout(block.b, block.k, block.n))
    return Method::blas;
  // A copy that is read only a few times would cost more than it saves.
  return std::min(block.m, block.n) < 32 ? Method::unsuited : Method::blas_on_copies;
}

/// The bytes for the copies of one thread.
index_t copied_bytes(const Block& block) {
  return (std::min(block.m, copied_side) + std::min(block.n, copied_side)) *
         std::min(block.k, copied_side) * block.type.bytes;
}

/// `factor` if the BLAS takes it, and else a copy at `room`.
Factor as_blas_takes(const Factor& factor, index_t rows, index_t columns, int bytes,
                     std::byte* room) {
  if (blas_layout(factor, rows, columns)) return factor;
  Box box;
  box.add({rows, columns, factor.row});
  box.add({columns, 1, factor.column});
  box.copy(room, static_cast<const std::byte*>(factor.data), bytes);
  return {room, columns, 1};
}

void multiply_copies(const BlasLease& blas, const Block& block, std::byte* room) {
  const int bytes = block.type.bytes;
  std::byte* const b_room =
      room + std::min(block.m, copied_side) * std::min(block.k, copied_side) * bytes;
  for (index_t term = 0; term < block.k; term += copied_side) {
    for (index_t column = 0; column < block.n; column += copied_side) {
      Block strip = block.terms(term, std::min(copied_side, block.k - term))
                        .columns(column, std::min(copied_side, block.n - column));
      strip.b = as_blas_takes(strip.b, strip.k, strip.n, bytes, b_room);
      for (index_t row = 0; row < block.m; row += copied_side) {
        Block part = strip.rows(row, std::min(copied_side, block.m - row));
        part.a = as_blas_takes(part.a, part.m, part.k, bytes, room);
        blas.multiply(part, /*adds=*/term != 0);
      }
    }
  }
}

bool uses_blas(Method method) { return method == Method::blas || method == Method::blas_on_copies; }

/// The course of a batch, with the BLAS that it needs.
struct Preparation {
  Preparation(const Batch& batch, int most_threads)
      : course{method_of(batch.first), threads_of(batch, most_threads), 0},
        blas(uses_blas(course.method) ? std::min(course.threads, most_blas_threads) : 0) {
    if (course.method == Method::no_terms) course.threads = 1;
    if (!uses_blas(course.method)) return;
    if (!blas.is_granted()) {
      course.method = Method::no_blas;
      return;
    }
    course.threads = std::min(course.threads, most_blas_threads);
    if (course.method == Method::blas_on_copies)
      course.scratch_bytes = course.threads * copied_bytes(batch.first);
  }

  Course course;
  BlasLease blas;
};

void multiply_by_blas(const Batch& batch, const Course& course, const BlasLease& blas) {
  std::unique_ptr<std::byte[]> scratch;
  if (course.method == Method::blas_on_copies) {
    scratch =
        std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(course.scratch_bytes));
  }
  each_block(batch, course.threads, [&](const Block& block, int thread) {
    for (index_t i = 0; i != block.count; ++i) {
      if (scratch) {
        multiply_copies(blas, block.products(i, 1),
                        scratch.get() + thread * copied_bytes(batch.first));
      } else {
        blas.multiply(block.products(i, 1), /*adds=*/false);
      }
    }
  });
}

}  // namespace

Course course_of(const Batch& batch, int most_threads) {
  return Preparation(batch, most_threads).course;
}

void multiply(const Batch& batch, OwnKernel kernel, int most_threads) {
  const Preparation prepared(batch, most_threads);
  const Course& course = prepared.course;
  if (course.method == Method::no_terms) {
    const Block& first = batch.first;
    const index_t bytes = batch.blocks() * first.count * first.c_next * first.type.bytes;
    std::memset(first.c, 0, static_cast<std::size_t>(bytes));
  } else if (uses_blas(course.method)) {
    multiply_by_blas(batch, course, prepared.blas);
  } else {
    each_block(batch, course.threads, [&](const Block& block, int) { kernel(block); });
  }
}

}  // namespace weft::detail::products
