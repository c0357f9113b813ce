// What engine/parts asks of an executor. A `Runner` does it, and an `Explainer` only takes notes.
#pragma once

#include <concepts>
#include <span>

#include <weft/engine/executors.hpp>
#include <weft/engine/parts/account.hpp>
#include <weft/engine/parts/survey.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The threads for the blocks of a statement whose line passes have this many elements.
inline int threads_for_blocks(const parts::Blocks& blocks, index_t elements, const Cpu& executor) {
  const int threads = threads_for(8 * static_cast<double>(elements), executor.threads);
  return blocks.count() < threads ? static_cast<int>(blocks.count()) : threads;
}

/// If `IsRare`, all statements go to the planner, which is quicker to compile.
template <any_executor X, bool IsRare = false>
struct Runner {
  using Usual = Runner<X>;
  using Rare = Runner<X, true>;
  static constexpr Residence residence = Backend<X>::residence;
  /// A GPU would gain nothing from blocks, which would each be too small to fill it.
  static constexpr bool uses_blocks = std::same_as<X, Cpu>;
  X executor;

  [[nodiscard]] Usual usually() const { return {executor}; }
  [[nodiscard]] Rare rarely() const { return {executor}; }

  template <element T, any_shape S>
  [[nodiscard]] auto allocate(const S& shape) const {
    return new_array<T>(shape, executor);
  }

  template <tree_node Target, tree_node Source>
  void write(const Target& target, const Source& source, bool is_fresh) const {
    const StoreOf<Target, Source> store{target, source};
    if constexpr (!IsRare) {
      run_plain_stores(executor, is_fresh, store);
    } else if constexpr (std::same_as<X, Cpu>) {
      Routes<StoreOf<Target, Source>>::plan(executor, is_fresh, store);
    } else {
      Backend<X>::plan(target, source, executor, is_fresh);
    }
  }

  template <array_pass Pass, tree_node... Arrays>
  void run(const Pass& pass, const Arrays&... arrays) const {
    if constexpr (std::same_as<X, Cpu>) check_thread_count(executor.threads);
    run_pass(pass, executor, arrays...);
  }

  template <class Find, class Visit>
  void each_region(const parts::Region& whole, const Find& find_seam, const Visit& visit) const {
    parts::each_region(whole, find_seam, visit);
  }

  /// Calls `visit(runner, region)` for each block. Threads share the blocks, if there are several.
  template <class Visit>
  void each_block(const parts::Blocks& blocks, index_t elements, const Visit& visit) const {
    check_thread_count(executor.threads);
    const int threads = threads_for_blocks(blocks, elements, executor);
    const Runner own{{blocks.count() == 1 ? executor.threads : 1, executor.check_data}};
    parallel_for(threads, blocks.count(), [&](Pieces& pieces) {
      while (const auto piece = pieces.take()) {
        for (index_t i = piece->first; i != piece->last; ++i) visit(own, blocks[i]);
      }
    });
  }
};

template <any_executor X, bool IsRare = false>
struct Explainer {
  using Usual = Explainer<X>;
  using Rare = Explainer<X, true>;
  static constexpr Residence residence = Runner<X>::residence;
  static constexpr bool uses_blocks = Runner<X>::uses_blocks;
  X executor;
  parts::Account* account;

  [[nodiscard]] Usual usually() const { return {executor, account}; }
  [[nodiscard]] Rare rarely() const { return {executor, account}; }

  /// An array without data.
  template <element T, any_shape S>
  [[nodiscard]] Stored<T, S, residence> allocate(const S& shape) const {
    account->add_scratch(byte_count(shape.extents(), sizeof(T)));
    return {{}, nullptr, shape, dense_strides(shape)};
  }

  template <tree_node Target, tree_node Source>
  void write(const Target& target, const Source& source, bool is_fresh) const {
    if constexpr (!IsRare) {
      account->add(
          plan_of_plain_stores(executor, is_fresh, StoreOf<Target, Source>{target, source}));
    } else {
      const Assignment assignment = assignment_of(target, source, is_fresh);
      account->add(describe(std::span(&assignment, 1), executor));
    }
  }

  template <array_pass Pass, tree_node... Arrays>
  void run(const Pass& pass, const Arrays&... arrays) const {
    account->add(describe_pass(pass, executor, arrays...));
  }

  /// The largest region stands for all.
  template <class Find, class Visit>
  void each_region(const parts::Region& whole, const Find& find_seam, const Visit& visit) const {
    parts::Region largest;
    index_t count = 0;
    parts::each_region(whole, find_seam, [&](const parts::Region& region) {
      if (count++ == 0 || element_count(region.counts) > element_count(largest.counts))
        largest = region;
    });
    visit(largest);
    account->note_regions(count);
  }

  /// So does the first block.
  template <class Visit>
  void each_block(const parts::Blocks& blocks, index_t elements, const Visit& visit) const {
    parts::Account block;
    visit(Explainer{{blocks.count() == 1 ? executor.threads : 1, executor.check_data}, &block},
          blocks[0]);
    account->add_blocks(block, blocks.count(), threads_for_blocks(blocks, elements, executor));
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
