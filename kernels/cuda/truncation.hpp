// Truncates rows of logits, or draws from them, with a block for each row. A threshold is found a
// byte at a time, by histograms of counts or masses. Those are integers, so it is the CPU's.
#pragma once

#include <concepts>
#include <cstdint>

#include <weft/kernels/cuda/running_sums.hpp>
#include <weft/kernels/ops/inversion.hpp>
#include <weft/kernels/ops/truncation.hpp>

namespace weft::detail::cuda {

/// What a block keeps in shared memory.
template <std::floating_point T>
struct TruncationMemory {
  static constexpr int bins = 256;
  std::byte exchange[largest_block / warp_size * exchange_bytes];
  unsigned long long histogram[bins];
  T weights[long_inversion_block];
  index_t wanted;  ///< Within the bin that has been found.
  index_t found;
};

/// The logits of one row, which all the threads of a block search together.
template <std::floating_point T, gpu_thread Thread>
class BlockRow {
  using V = Pack<T, 1>;
  using Key = unsigned_t<sizeof(T)>;
  using Memory = TruncationMemory<T>;

 public:
  WEFT_INLINE BlockRow(const Thread& thread, const T* logits, index_t length)
      : thread_(thread), logits_(logits), length_(length), largest_(find_largest()) {}

  [[nodiscard]] WEFT_INLINE T largest() const { return largest_; }

  [[nodiscard]] WEFT_INLINE T least_of_top_k(index_t k, T least) const {
    return search(
        least, [](T /*logit*/) { return index_t{1}; }, [k](index_t /*all*/) { return k; });
  }

  [[nodiscard]] WEFT_INLINE T least_of_top_p(double p, T least) const {
    const Masses<T> masses = Masses<T>::of(largest_, length_);
    return search(
        least, [&](T logit) { return masses.from(V(logit), V(logit)).part[0]; },
        [p](index_t total) { return Masses<T>::share(total, p); });
  }

  WEFT_INLINE void write(T* to, T least) const {
    for (index_t i = thread_.id(); i < length_; i += thread_.threads())
      to[i] = logits_[i] < least ? -math::infinity<T> : logits_[i];
  }

  /// Writes the draw of a `Categorical` of the truncated row. `sums` has one for each long block.
  WEFT_INLINE void draw(T least, double uniform, double* sums, index_t* drawn) const {
    const index_t blocks = ceil_div(length_, long_inversion_block);
    const bool is_short = inversion_block(length_, 1) == 1;
    if (!is_short) write_block_sums(least, sums, blocks);
    if (is_short && thread_.id() == 0) {
      sums[0] = 0;
      for (index_t i = 0; i != length_; ++i) sums[0] += static_cast<double>(weight(i, least));
    }
    thread_.barrier();
    accumulate_in_order(Team<Thread>{thread_, true}, sums, blocks);
    thread_.barrier();
    const index_t category = FindCategory<T>::in_one_row(
        sums, blocks, uniform, [&](index_t block) { return shared_weights(block, least); });
    if (thread_.id() == 0) *drawn = category;
    thread_.barrier();
  }

 private:
  static constexpr int key_bits = 8 * sizeof(T);
  static constexpr Key sign = Key{1} << (key_bits - 1);

  /// An integer in the order of the logits. Both zeros have the same.
  static WEFT_INLINE Key key_of(T logit) {
    const Key bits = math::word_of(V(logit)).part[0];
    return (bits & sign) != 0 ? Key{0} - bits : bits | sign;
  }

  static WEFT_INLINE T logit_of(Key key) {
    return bits_as<T>(Pack<Key, 1>((key & sign) != 0 ? key ^ sign : Key{0} - key)).part[0];
  }

  [[nodiscard]] WEFT_INLINE Memory& memory() const {
    return *reinterpret_cast<Memory*>(thread_.shared());
  }

  [[nodiscard]] WEFT_INLINE T find_largest() const {
    const auto merge = [](T a, T b) { return a < b || any_lane(is_nan(V(b))) ? b : a; };
    T own = -math::infinity<T>;
    for (index_t i = thread_.id(); i < length_; i += thread_.threads())
      own = merge(own, logits_[i]);
    return combined(thread_, {0, thread_.threads()}, own, true, merge);
  }

  WEFT_INLINE void add_to_bin(int bin, index_t amount) const {
    if (amount == 0) return;
#ifdef __CUDA_ARCH__
    atomicAdd(memory().histogram + bin, static_cast<unsigned long long>(amount));
#else
    memory().histogram[bin] += static_cast<unsigned long long>(amount);
#endif
  }

  /// Measures the logits whose keys start with `prefix`, by their byte at `shift`. The largest come
  /// first. A thread adds up a run in one bin by itself, since the first byte has few values.
  template <std::invocable<T> Measure>
  WEFT_INLINE void fill_histogram(T least, Key prefix, int shift, const Measure& measure) const {
    for (int i = thread_.id(); i < Memory::bins; i += thread_.threads()) memory().histogram[i] = 0;
    thread_.barrier();
    int bin = 0;
    index_t amount = 0;
    for (index_t i = thread_.id(); i < length_; i += thread_.threads()) {
      const T logit = logits_[i];
      const Key digits = key_of(logit) >> shift;
      if (logit < least || digits >> 8U != prefix) continue;
      if (const auto own = static_cast<int>(~digits & 0xffU); own != bin) {
        add_to_bin(bin, amount);
        bin = own;
        amount = 0;
      }
      amount += measure(logit);
    }
    add_to_bin(bin, amount);
    thread_.barrier();
  }

  /// The largest logit from which up the measure is `wanted_of(total)`, or else `least`.
  template <std::invocable<T> Measure, std::invocable<index_t> Wanted>
  [[nodiscard]] WEFT_INLINE T search(T least, const Measure& measure,
                                     const Wanted& wanted_of) const {
    const int each = (Memory::bins + thread_.threads() - 1) / thread_.threads();
    const int first = cuda::least(thread_.id() * each, Memory::bins);
    const int last = cuda::least(first + each, Memory::bins);
    const auto in_bin = [&](int bin) { return static_cast<index_t>(memory().histogram[bin]); };
    Key prefix = 0;
    index_t wanted = 0;
    WEFT_NO_UNROLL
    for (int shift = key_bits - 8; shift >= 0; shift -= 8) {
      fill_histogram(least, prefix, shift, measure);
      index_t own = 0;
      for (int bin = first; bin != last; ++bin) own += in_bin(bin);
      const Scanned<index_t> scanned = Team<Thread>{thread_, true}.scan(own);
      if (wanted == 0) wanted = wanted_of(scanned.total);
      if (scanned.total < wanted) return least;
      index_t rest = wanted - scanned.before;
      for (int bin = first; bin != last && rest > 0; rest -= in_bin(bin++)) {
        if (rest > in_bin(bin)) continue;
        memory().found = bin;
        memory().wanted = rest;
      }
      thread_.barrier();
      prefix = prefix << 8U | static_cast<Key>(Memory::bins - 1 - memory().found);
      wanted = memory().wanted;
    }
    return logit_of(prefix);
  }

  [[nodiscard]] WEFT_INLINE T weight(index_t i, T least) const {
    if (i >= length_ || logits_[i] < least) return 0;
    return kept_weights(V(logits_[i]), V(least), V(largest_)).part[0];
  }

  /// `RunningSums::block_sum` of each long block, with a thread for each of its partial sums.
  WEFT_INLINE void write_block_sums(T least, double* sums, index_t blocks) const {
    constexpr int ways = RunningSums<T>::ways;
    for (index_t round = 0; round < blocks; round += thread_.threads() / ways) {
      const index_t block = round + thread_.id() / ways;
      double sum = 0;
      for (int i = thread_.id() % ways; i < long_inversion_block; i += ways)
        sum += static_cast<double>(weight(block * long_inversion_block + i, least));
      for (int half = ways / 2; half != 0; half /= 2) sum += shuffled(thread_, sum, half);
      if (block < blocks && thread_.id() % ways == 0) sums[block] = sum;
    }
  }

  [[nodiscard]] WEFT_INLINE StridedLine<T> shared_weights(index_t block, T least) const {
    const index_t first = block * long_inversion_block;
    const index_t rest = length_ - first;
    const index_t count = rest < long_inversion_block ? rest : long_inversion_block;
    for (index_t i = thread_.id(); i < count; i += thread_.threads())
      memory().weights[i] = weight(first + i, least);
    thread_.barrier();
    // One thread's answer is enough, so the others scan one weight.
    return {reinterpret_cast<std::intptr_t>(memory().weights), sizeof(T),
            thread_.id() == 0 ? count : 1};
  }

  const Thread& thread_;
  const T* logits_;
  index_t length_;
  T largest_;
};

template <std::floating_point T>
struct TruncationBody {
  struct Arguments {
    Truncation<T> work;
    double* sums = nullptr;  ///< For a draw: one for each long block of each row.
  };
  static constexpr int most_threads = largest_block;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    const Truncation<T>& work = arguments.work;
    for (index_t number = thread.block(); number < work.rows; number += thread.blocks()) {
      BlockRow<T, Thread> row(thread, work.logits + number * work.length, work.length);
      const T least = threshold_of(work, number, row);
      if (work.kept != nullptr) {
        row.write(work.kept + number * work.length, least);
      } else if (is_drawable(row.largest())) {
        row.draw(least, work.uniforms[number],
                 arguments.sums + number * ceil_div(work.length, long_inversion_block),
                 work.drawn + number);
      } else if (thread.id() == 0) {
        work.drawn[number] = -1;
      }
    }
  }
};

}  // namespace weft::detail::cuda
