// How the CPU runs a `Scatter`, whatever its types.
#pragma once

#include <weft/kernels/ir/scatter.hpp>

namespace weft::detail {

/// Runs the last two axes of a scatter from `at`, and says whether all their positions were in
/// range. It takes one that is not for 0.
using ScatterKernel = bool (*)(const Scatter& scatter, ScatterArrays at);

/// A `tally` kernel hashes each position to this many bits.
inline constexpr unsigned scatter_tally_bits = 12;

/// The kernels of one scatter. Values go straight to the destination, or else to *bins*: a copy of
/// some of its lines in a wider type.
struct ScatterKernels {
  ScatterKernel check = nullptr;      ///< It only reads the positions.
  ScatterKernel copy = nullptr;       ///< Between lines of the destination's type.
  ScatterKernel direct = nullptr;     ///< Null, as `copy` is, if there must be bins.
  ScatterKernel into_bins = nullptr;  ///< Null, as the next three are, if no type is wider.
  ScatterKernel load_bins = nullptr;
  ScatterKernel store_bins = nullptr;
  ScatterKernel tally = nullptr;  ///< It counts the positions by their hashes.
  index_t element_bytes = 0;
  index_t bin_bytes = 0;
};

/// Runs a scatter. Threads take different lines, so each element gets its values in order.
class ScatterRun {
 public:
  /// 0 asks for the default number of threads.
  ScatterRun(const Scatter& scatter, const ScatterKernels& kernels, int most_threads, bool checks);

  [[nodiscard]] index_t scratch_bytes() const { return busy_threads() * bytes_for_each_; }

  /// If it checks and a position is out of range, this gives false and changes nothing.
  [[nodiscard]] bool operator()(std::byte* scratch) const;

 private:
  /// Runs of `size` indices along one axis.
  struct Blocks {
    std::size_t slot = 0;
    index_t size = 1;

    [[nodiscard]] index_t count(const Scatter& scatter) const {
      return ceil_div(scatter.axes[slot].extent, size);
    }

    /// Calls `visit(thread, part)` for each.
    template <class Visit>
    void each(const Scatter& scatter, int threads, const Visit& visit) const;
  };

  [[nodiscard]] Blocks blocks_of_lines() const;
  [[nodiscard]] int busy_threads() const;
  [[nodiscard]] bool are_positions_in_range() const;
  bool by_bins(const Scatter& part, std::byte* bins, bool checks) const;
  bool with_backup(std::byte* backup) const;

  Scatter scatter_;
  ScatterKernels kernels_;
  bool checks_;
  int threads_;
  bool uses_bins_;
  Blocks blocks_;
  index_t bytes_for_each_ = 0;  ///< A thread's bins, or the backup of the only line.
};

}  // namespace weft::detail
