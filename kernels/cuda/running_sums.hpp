// Running sums by a whole block, with the very bits that adding one term after another gives.
//
// While a sum stays between two powers of two it is a whole number of one ulp, and a term adds some
// number of those. Only a tie depends on the sum so far, and then only on whether that is even. So
// what a run of terms adds to an even sum and to an odd one can be scanned.
#pragma once

#include <cstdint>

#include <weft/kernels/cuda/team.hpp>
#include <weft/kernels/ir/formula.hpp>

namespace weft::detail::cuda {

/// One thread adds up to this many terms sooner than a block could.
inline constexpr index_t few_sums = 512;

/// The ulps between two powers of two.
inline constexpr Word binade = Word{1} << 52U;

/// The ulps that some terms add, or `binade` if that is not known.
struct Ulps {
  Word to_even = 0;
  Word to_odd = 0;

  [[nodiscard]] WEFT_INLINE Word added_to(Word sum) const {
    return sum % 2 == 0 ? to_even : to_odd;
  }

  /// The terms of `a` and then those of `b`.
  friend WEFT_INLINE Ulps operator+(Ulps a, Ulps b) {
    return {a.to_even + b.added_to(a.to_even), a.to_odd + b.added_to(a.to_odd + 1)};
  }
};

WEFT_INLINE Word word_of_sum(double sum) { return bits_as<Word>(Pack<double, 1>(sum)).part[0]; }

/// What `count` terms add to a sum whose bits are from `base` up to `base + binade`.
WEFT_INLINE Ulps ulps_of(const double* terms, index_t count, Word base) {
  auto even = from_word<double>(base);
  auto odd = from_word<double>(base + 1);
  bool are_weights = even >= 0;
  for (index_t i = 0; i < count; ++i) {
    even += terms[i];
    odd += terms[i];
    are_weights = are_weights && terms[i] >= 0;
  }
  const Ulps ulps{word_of_sum(even) - base, word_of_sum(odd) - (base + 1)};
  return are_weights && (ulps.to_even | ulps.to_odd) < binade ? ulps : Ulps{binade, binade};
}

/// Replaces each of `count` terms by the sum up to it. In a round each thread takes a run of them,
/// as far as the run in which the sum passes a power of two.
template <gpu_thread Thread>
WEFT_INLINE void accumulate_in_order(const Team<Thread>& team, double* terms, index_t count) {
  constexpr index_t run = 8;
  if (!team.is_block || count <= few_sums) {
    double running = 0;
    for (index_t i = 0; team.id() == 0 && i != count; ++i) terms[i] = running += terms[i];
    return;
  }
  Word sum = 0;
  for (index_t done = 0; done < count;) {
    const index_t first = done + team.id() * run;
    const index_t length = count - first < run ? count - first : run;
    const Word base = sum / binade * binade;
    const Ulps own = length > 0 ? ulps_of(terms + first, length, base) : Ulps{};
    const Word offset = sum - base + team.scan(own).before.added_to(sum);
    const bool is_known = offset < binade && length > 0;
    auto running = from_word<double>(base + offset);
    for (index_t i = 0; is_known && i != length; ++i)
      terms[first + i] = running += terms[first + i];
    done += team.scan(is_known ? length : 0).total;
    sum = word_of_sum(terms[done - 1]);
  }
}

}  // namespace weft::detail::cuda
